//===- ControlFlow.h - The iterations in which each block runs ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_CONTROLFLOW_H
#define WEFT_LIB_ANALYSIS_CONTROLFLOW_H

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

  /// With \p OuterOnly, only the outermost loop gets an iterator, and blocks
  /// that do not run once in each of its iterations are masked.
  llvm::Error analyze(bool OuterOnly);

  /// The preheader, the nest's blocks with each loop in one piece, the exit.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Order; }
  const BlockFacts &facts(const llvm::BasicBlock *BB) const {
    return Facts.at(BB);
  }
  std::vector<const SourceLoop *> loopsAround(const llvm::BasicBlock *BB) const;
  /// For each block, the parameters for which a loop entered from it never
  /// ends.
  std::vector<std::pair<const llvm::BasicBlock *, isl::set>> Endless;

  Invariants Fixed;
  Indices Values;

private:
  llvm::Error analyzeLoop(llvm::Loop &L);
  llvm::Error analyzeBlock(llvm::BasicBlock &BB);
  llvm::Error boundLoop(llvm::Loop &L, const Polynomial &Done,
                        size_t FirstBlock);
  void branchFrom(llvm::BasicBlock &BB);

  Region &R;
  const FunctionAnalyses &FA;
  bool OuterOnly = false;
  std::vector<llvm::BasicBlock *> Order;
  std::map<const llvm::BasicBlock *, BlockFacts> Facts;
  std::map<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>,
           BlockFacts>
      Edges;
  llvm::DenseMap<const llvm::Loop *, SourceLoop *> Sources;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_CONTROLFLOW_H
