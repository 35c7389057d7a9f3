//===- BodyFlow.h - Control and memory flow within one iteration ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_BODYFLOW_H
#define WEFT_LIB_OFFLOAD_BODYFLOW_H

#include "weft/Graph/Region.h"

#include "llvm/ADT/BitVector.h"

namespace weft {

/// What one iteration of an opaque tasklet does, and in which order.
class BodyFlow {
public:
  explicit BodyFlow(const Region &R);

  const Region &R;
  const Tasklet &T;
  const OpaqueBody &Body;

  /// Whether \p V is a constant, or the region has it as an input.
  bool isFixed(const llvm::Value *V) const;
  /// The input that stands for the fixed value \p V.
  llvm::Value *inputFor(llvm::Value *V) const;

  // At most one of these three holds of a load or store.
  const Memlet *memletOf(const llvm::Instruction &I) const;
  const IrregularAccess *irregularOf(const llvm::Instruction &I) const;
  bool isLocal(const llvm::Instruction &I) const;

  /// The blocks whose branches decide whether \p BB runs.
  llvm::ArrayRef<llvm::BasicBlock *>
  controllersOf(const llvm::BasicBlock &BB) const {
    return Controllers[Numbers.at(&BB)];
  }
  /// Where all ways from \p BB first meet; null if that is the iteration's end.
  llvm::BasicBlock *joinOf(const llvm::BasicBlock &BB) const;
  /// Whether each iteration performs \p I just once.
  bool runsOnce(const llvm::Instruction &I) const;
  /// Whether \p Second can follow \p First within an iteration.
  bool reaches(const llvm::Instruction &First,
               const llvm::Instruction &Second) const;
  /// Whether the iteration may have stored to \p Data before \p I.
  bool followsStoreTo(const Container &Data, const llvm::Instruction &I) const;

private:
  llvm::SmallVector<unsigned, 2> successorsOf(unsigned Block) const;
  void solve();

  /// Of blocks. The end of the iteration has the next number.
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Numbers;
  std::vector<llvm::BitVector> PostDominators, Followers;
  std::vector<llvm::SmallVector<llvm::BasicBlock *, 2>> Controllers;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_BODYFLOW_H
