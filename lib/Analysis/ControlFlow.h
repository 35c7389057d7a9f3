//===- ControlFlow.h - The iterations in which each block runs ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_CONTROLFLOW_H
#define WEFT_LIB_ANALYSIS_CONTROLFLOW_H

#include "FlatLoops.h"
#include "Indices.h"

namespace weft {

/// Turns loop bounds and affine conditions into iteration domains. Any other
/// condition makes the blocks under it masked.
class ControlFlow {
public:
  struct BlockFacts {
    /// An upper bound if the block is masked.
    isl::set Domain;
    bool IsMasked = false;
    /// An earlier block that has the same mask and, within one loop, runs
    /// whenever this one does.
    const llvm::BasicBlock *Leader = nullptr;
  };

  ControlFlow(Region &R, const FunctionAnalyses &FA);

  using LoopSet = llvm::SmallPtrSet<const llvm::Loop *, 4>;
  /// For an opaque body, \p Irregular is set. Its loops and those inside them
  /// get no iterators, and every condition is a mask.
  llvm::Error analyze(const LoopSet *Irregular);
  /// After a failure, the loop that was being analysed.
  const llvm::Loop *currentLoop() const { return Current; }

  /// The preheader, the blocks that run, with each loop in one piece, the exit.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Order; }
  const BlockFacts &facts(const llvm::BasicBlock *BB) const {
    return Facts.at(BB);
  }
  std::vector<const SourceLoop *> loopsAround(const llvm::BasicBlock *BB) const;
  /// False if the guard makes sure that control never gets to \p BB.
  bool runs(const llvm::BasicBlock *BB) const { return !Skipped.contains(BB); }
  /// The parameters for which a branch that the guard decides may go the other
  /// way before \p BB first runs.
  isl::set divertedBefore(const llvm::BasicBlock *BB) const;

  using BlockIterations = std::pair<const llvm::BasicBlock *, isl::set>;
  /// What the guard must rule out: the iterations in which a block enters a
  /// loop that never ends, or branches against an assumption.
  std::vector<BlockIterations> Excluded;

  /// In an opaque body, the cold exits that are left to be tested as it runs.
  std::vector<llvm::BranchInst *> DataExits;

  /// If set, the loops that get an iterator for each of several dimensions.
  const FlatLoops *Flat = nullptr;
  /// See liftTiledNest().
  bool VisitsEveryOrigin = false;
  Invariants Fixed;
  Indices Values;

private:
  llvm::Error analyzeSequence();
  llvm::Error analyzeLoop(llvm::Loop &L);
  llvm::Error analyzeBlock(llvm::BasicBlock &BB);
  llvm::Error boundLoop(llvm::Loop &L, const Polynomial &Done,
                        size_t FirstBlock);
  llvm::Error boundFlatLoop(llvm::Loop &L, const Polynomial &Done,
                            llvm::ArrayRef<Polynomial> Extents);
  void branchFrom(llvm::BasicBlock &BB);
  /// Returns whether the guard decides the branch that ends \p BB.
  llvm::Expected<bool> assumeBranch(llvm::BasicBlock &BB);
  bool assume(llvm::BasicBlock &BB, llvm::Value *Condition, bool Outcome);
  bool assumeBound(llvm::BasicBlock &BB, llvm::ICmpInst &Compare, bool Outcome);
  llvm::Error leaveToBody(llvm::BranchInst &Exit);
  bool mayFollowDataExit(const llvm::BasicBlock &BB) const;
  void exclude(const llvm::BasicBlock &BB, const isl::set &Iterations);

  Region &R;
  const FunctionAnalyses &FA;
  const LoopSet *Irregular = nullptr;
  const llvm::Loop *Current = nullptr;
  std::vector<llvm::BasicBlock *> Order;
  std::map<const llvm::BasicBlock *, BlockFacts> Facts;
  std::map<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>,
           BlockFacts>
      Edges;
  llvm::DenseMap<const llvm::Loop *, llvm::SmallVector<SourceLoop *, 1>>
      Sources;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Skipped;
  /// The part of Excluded that is about branches.
  std::vector<BlockIterations> Surprises;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_CONTROLFLOW_H
