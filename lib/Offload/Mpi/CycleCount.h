//===- CycleCount.h - A region's estimated time ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_MPI_CYCLECOUNT_H
#define WEFT_LIB_OFFLOAD_MPI_CYCLECOUNT_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

/// In integers, since the program's floating-point flags must not change.
class CycleCount {
public:
  /// \p R must have been scheduled.
  explicit CycleCount(const Region &R);

  /// On one thread, and times \p Factor.
  llvm::Value *emit(Emitter &E, double Factor = 1) const;
  /// The iterations of the first \p Loops loops of the deepest tasklet.
  llvm::Value *emitTrips(Emitter &E, unsigned Loops) const;

  /// Whether the count is enough to ask the runtime for ranks.
  static llvm::Value *isEnough(Emitter &E, llvm::Value *Cycles);

private:
  struct Term {
    double Cycles;
    std::vector<Interval> Box;
  };
  std::vector<Term> Terms;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_MPI_CYCLECOUNT_H
