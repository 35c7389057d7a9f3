//===- LocalObjects.h - Memory that one function keeps to itself ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A stack array or a heap block whose address goes nowhere can be touched only
// by the instructions that are listed here.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_LOCALOBJECTS_H
#define WEFT_ANALYSIS_LOCALOBJECTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace llvm {
class BasicBlock;
class DominatorTree;
class Instruction;
class Value;
} // namespace llvm

namespace weft {

/// Whether \p I calls malloc, calloc, an aligned form, or operator new.
bool isHeapAllocation(const llvm::Instruction &I);
/// Whether \p I calls free or operator delete, on its first operand.
bool isHeapRelease(const llvm::Instruction &I);

struct LocalObject {
  /// The object that \p Pointer is sure to point into unless it is null.
  static std::optional<LocalObject> behind(const llvm::Value &Pointer,
                                           const llvm::DominatorTree &DT);

  using Blocks = llvm::SmallPtrSet<const llvm::BasicBlock *, 32>;
  /// What can run from \p Starts on, before the object is allocated anew.
  Blocks blocksFrom(llvm::ArrayRef<llvm::BasicBlock *> Starts) const;
  bool isReadIn(const Blocks &Where) const;

  llvm::Instruction *Allocation = nullptr;
  /// All that may point into it.
  llvm::SmallPtrSet<const llvm::Value *, 16> Pointers = {};
  /// All that may touch it. Through a choice of pointers, they may miss it.
  llvm::SmallVector<llvm::Instruction *> Reads = {}, Writes = {}, Releases = {};
};

} // namespace weft

#endif // WEFT_ANALYSIS_LOCALOBJECTS_H
