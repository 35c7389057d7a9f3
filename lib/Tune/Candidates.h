//===- Candidates.h - The schedules to try for one region -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two sources take turns. The compiler searches again with a step forbidden or
// its costs shaken, which changes the structure. Sizes in the best schedule so
// far are doubled and halved.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TUNE_CANDIDATES_H
#define WEFT_LIB_TUNE_CANDIDATES_H

#include "weft/Schedules/ScheduleFile.h"

#include <set>

namespace weft::tune {

class Candidates {
public:
  explicit Candidates(const RegionSchedule &Default);

  /// Nothing once all is tried.
  std::optional<RegionSchedule> next(const RegionSchedule &Best);
  /// Whether the compiler has not come up with \p Taken before.
  bool isNew(const RegionSchedule &Taken);

private:
  std::optional<RegionSchedule> resize(const RegionSchedule &Best);

  std::set<std::string> Asked, Seen;
  int Searches = 0;
  bool ResizesNext = false;
};

} // namespace weft::tune

#endif // WEFT_LIB_TUNE_CANDIDATES_H
