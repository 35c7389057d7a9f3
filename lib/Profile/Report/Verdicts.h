//===- Verdicts.h - What Weft says of one file's nests --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_REPORT_VERDICTS_H
#define WEFT_LIB_PROFILE_REPORT_VERDICTS_H

#include "Binary/Binary.h"
#include "weft/Profile/Profile.h"

#include <deque>

namespace weft::profile {

/// A nest as the notes describe it.
struct Verdict {
  /// Without the figures of a run.
  Nest Facts;
  /// The symbol of the function that it was judged in.
  std::string Function;
  struct Place {
    SourceRange Range;
    /// The line of that function at which it was inlined, or zero.
    unsigned CallLine;
  };
  /// Several if neighbours were fused, and none without debug information.
  std::vector<Place> Places;
  /// Whether its code tells the runtime how the guard fares.
  bool IsCounted = false;
};

class Verdicts {
public:
  explicit Verdicts(Binary &File);

  bool empty() const { return All.empty(); }
  /// Set if some notes cannot be read.
  std::string Problem;

  /// The nest for which Weft generated \p Code.
  const Verdict *generatorOf(const Symbol &Code) const;
  /// The nest around a loop of the user's, by the frames of its test.
  const Verdict *nestAround(llvm::ArrayRef<SourceFrame> Frames) const;
  /// Without debug information, the most that can be said of a loop.
  const Verdict *nestSomewhereIn(const Symbol &Function) const;

private:
  struct Origin {
    std::string Unit;
    const Verdict *Nest;
  };
  void readUnit(llvm::StringRef Line);

  std::deque<Verdict> All;
  /// By function and places.
  std::map<std::string, Verdict *> ByKey;
  std::multimap<std::string, Origin, std::less<>> ByCode, ByFunction;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_REPORT_VERDICTS_H
