//===- WorkEstimate.h - What a run would cost on host and device ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_WORKESTIMATE_H
#define WEFT_LIB_OFFLOAD_WORKESTIMATE_H

#include "weft/CodeGen/Extremes.h"

namespace weft {

class WorkEstimate {
public:
  /// Does all the solving, and emits nothing.
  explicit WorkEstimate(const Region &R);

  /// As a double.
  llvm::Value *emitHostCycles(Emitter &E) const;
  /// Returns a pointer to a WeftWork. A scan gives two doubles that correct it:
  /// the true work over the estimate, and the true chain of steps.
  llvm::Value *emit(Emitter &E, llvm::Value *Scale = nullptr,
                    llvm::Value *SerialSteps = nullptr) const;

private:
  /// A share of one field of WeftWork: Factor, times the tasklet's extents in
  /// the dimensions Dims (as bits).
  struct Share {
    size_t Field;
    unsigned Task, Dims;
    double Factor;
  };
  void addKernel(const Region &R, const Scope &Kernel);
  void addOpaque(const Region &R, const Tasklet &T, double Cycles);
  llvm::Value *emitLongestWalk(Emitter &E) const;
  llvm::Value *emitField(Emitter &E, size_t Field) const;

  /// By tasklet.
  std::vector<std::vector<Interval>> Boxes;
  std::vector<Share> Shares;
  /// What an opaque tasklet's memlets touch, and whether the rows divide that.
  std::vector<std::pair<StridedRange, bool>> Walks;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_WORKESTIMATE_H
