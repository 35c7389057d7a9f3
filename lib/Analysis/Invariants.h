//===- Invariants.h - Values that a nest does not change ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_INVARIANTS_H
#define WEFT_LIB_ANALYSIS_INVARIANTS_H

#include "weft/Analysis/Lifter.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/MemoryLocation.h"

#include <functional>
#include <map>

namespace weft {

/// Finds what can be computed once, in front of the nest. That includes loads,
/// such as a vector's data pointer, which the guard then proves unwritten.
class Invariants {
public:
  /// \p RunsUnmasked says whether the parameters alone decide if a block runs.
  Invariants(llvm::Loop &Nest, const FunctionAnalyses &FA,
             std::function<bool(const llvm::BasicBlock *)> RunsUnmasked);

  /// One value for all the spellings of the invariant \p V; null if it varies.
  llvm::Value *get(llvm::Value *V);

  /// The loads that \p Load, a result of get(), stands for.
  llvm::ArrayRef<llvm::LoadInst *> spellingsOf(llvm::LoadInst *Load) {
    return Spellings[Load];
  }

  llvm::ArrayRef<llvm::StoreInst *> stores() const { return Stores; }

  /// Whether \p A, anywhere in the object \p BaseA, and likewise \p B, can
  /// touch the same memory in any two iterations.
  bool mayAlias(const llvm::Value *BaseA, const llvm::Instruction *A,
                const llvm::Value *BaseB, const llvm::Instruction *B) const;

  /// Takes rows[i].size() to be the size of the first row, for the guard to
  /// check. That adds instructions to the nest, which nothing in it uses.
  bool AssumesEvenRows = false;
  struct RowLength {
    /// The loads of the two pointers, and the first of them for the first row.
    llvm::LoadInst *First, *Second, *InFirstRow;
    /// The second less the first, in the first row.
    llvm::Value *Distance;
  };
  /// In the order in which they were met.
  llvm::ArrayRef<RowLength> rowLengths() const { return RowLengths; }
  bool isOfFirstRow(const llvm::Instruction &I) const {
    return llvm::is_contained(FirstRows, &I);
  }
  /// Removes the added instructions again. Nothing may be asked after that.
  void eraseFirstRows();

private:
  llvm::Value *inFirstIteration(llvm::Value *V, llvm::Instruction &Before);
  llvm::Value *assumeEvenRows(llvm::Instruction &I);
  bool isReachedOnlyByName(const llvm::Value &Object) const;
  bool isInvariant(llvm::Instruction &I);
  bool isOverwritten(llvm::LoadInst &Load);
  /// Equal for values that are computed alike, if memory does not change.
  unsigned shapeOf(const llvm::Value *V);

  llvm::Loop &Nest;
  const FunctionAnalyses &FA;
  std::function<bool(const llvm::BasicBlock *)> RunsUnmasked;
  std::vector<llvm::StoreInst *> Stores;
  /// A scope declared in the nest separates accesses of one iteration only.
  bool DeclaresAliasScopes = false;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Known;
  llvm::DenseMap<const llvm::Value *, unsigned> Shapes;
  std::vector<const llvm::Instruction *> Shaped;
  std::map<unsigned, llvm::Value *> FirstOfShape;
  std::map<llvm::LoadInst *, std::vector<llvm::LoadInst *>> Spellings;
  mutable llvm::DenseMap<const llvm::Value *, bool> ReachedOnlyByName;
  std::vector<RowLength> RowLengths;
  std::vector<llvm::Instruction *> FirstRows;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_INVARIANTS_H
