//===- RowSum.h - An inner loop that several threads can share ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_ROWSUM_H
#define WEFT_LIB_OFFLOAD_ROWSUM_H

#include "BodySlice.h"

namespace weft {

/// The threads that share a row, whatever the size of a wavefront.
inline constexpr int64_t RowLanes = 32;

/// The one inner loop of an opaque body. It only folds terms into one value, in
/// an order that may change.
struct RowSum {
  const llvm::Loop *Inner;
  /// The old value, as an operand of the instruction that updates it.
  const llvm::Use *Old;
  /// How two partial results are joined.
  llvm::Instruction::BinaryOps Join;
  /// The inner loop's counters, with their steps.
  llvm::SmallVector<std::pair<llvm::PHINode *, int64_t>, 2> Counters;
  /// The one that the exit test compares, and how.
  const llvm::PHINode *Tested;
  bool IsSigned;
  /// What the terms need.
  BodySlice Terms;
  /// The irregular accesses for each term.
  int64_t Accesses;

  llvm::Instruction &update() const {
    return *llvm::cast<llvm::Instruction>(Old->getUser());
  }
};

std::optional<RowSum> matchRowSum(const BodyFlow &Flow);

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_ROWSUM_H
