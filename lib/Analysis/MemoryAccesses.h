//===- MemoryAccesses.h - Groups loads and stores into containers ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_MEMORYACCESSES_H
#define WEFT_LIB_ANALYSIS_MEMORYACCESSES_H

#include "ControlFlow.h"

#include "llvm/ADT/MapVector.h"

namespace weft {

/// The loads and stores of a nest that have affine addresses.
class MemoryAccesses {
public:
  MemoryAccesses(Region &R, ControlFlow &Flow) : R(R), Flow(Flow) {}

  /// Records a load or store, and returns false if its address is not affine.
  bool add(llvm::Instruction &I);
  /// Gives each container its shape and its twins. Call once, after add().
  llvm::Error finish();

  Container *containerOf(const llvm::Instruction &I) const;
  /// Adds the memlet for \p I to \p T.
  Memlet &connect(Tasklet &T, const llvm::Instruction &I);
  /// Whether an access to \p A and one to \p B can touch the same memory.
  bool mayOverlap(const Container &A, const Container &B) const;

private:
  struct Access {
    Container *Data;
    Polynomial Offset;
    std::vector<Polynomial> Subscripts;
  };

  std::vector<const llvm::Instruction *> accessesTo(const Container &C) const;
  bool areTwins(const Container &A, const Container &B) const;

  Region &R;
  ControlFlow &Flow;
  llvm::MapVector<const llvm::Instruction *, Access> Accesses;
};

/// The array that \p Access touches, in words for a remark.
std::string describeArrayOf(const llvm::Instruction &Access);

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_MEMORYACCESSES_H
