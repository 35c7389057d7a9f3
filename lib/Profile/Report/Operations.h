//===- Operations.h - Floating-point operations a second ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_REPORT_OPERATIONS_H
#define WEFT_LIB_PROFILE_REPORT_OPERATIONS_H

#include "Attribution.h"
#include "Run/BlockCounter.h"

namespace weft::profile {

/// How often the blocks that do arithmetic ran, by whichever means there is.
class Operations {
public:
  /// Starts with the hardware's samples of instructions, if there are any.
  Operations(const std::map<Location, double> &Retired, CodeIndex &Code);

  /// Has \p Counter watch every block that rateOf() needs.
  static void watch(const Attribution &Time, BlockCounter &Counter);
  void useCounts(const Attribution &Time, const BlockCounter &Counter);
  void noteFailure(const std::string &Why);

  /// In GFLOP/s, with the loops inside \p L.
  Figure rateOf(const MachineLoop &L, const LoopTime &Time) const;

private:
  std::map<const Block *, double> Runs;
  bool IsCounted = false;
  std::string WhyAbsent;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_REPORT_OPERATIONS_H
