//===- Sequences.h - Makes one region of neighbouring nests ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A region is a loop. So nests that may be worth fusing are put inside a loop
// that runs once, which gets no iterator, and which LLVM later removes.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_SEQUENCES_H
#define WEFT_PREPARE_SEQUENCES_H

#include "weft/Analysis/Lifter.h"

namespace weft {

/// Nests that run one after another, with only straight-line code between.
using Neighbours = llvm::SmallVector<llvm::Loop *, 4>;

/// The runs of sweeps over common arrays, directly inside \p Parent or, if that
/// is null, at the top of the function.
std::vector<Neighbours> findNeighbours(const llvm::Loop *Parent,
                                       const FunctionAnalyses &FA);

bool mayJoinSequence(const llvm::Loop &L, const FunctionAnalyses &FA);
/// Both must be fit to join a sequence.
bool mayFuseWith(const llvm::Loop &L, const llvm::Loop &Next);
bool areAdjacent(const llvm::Loop &L, const llvm::Loop &Next,
                 const FunctionAnalyses &FA);

/// Both keep the loop information and the dominator tree up to date.
llvm::Loop &wrapInSequence(const Neighbours &Nests, const FunctionAnalyses &FA);
void unwrapSequence(llvm::Loop &Sequence, const FunctionAnalyses &FA);

} // namespace weft

#endif // WEFT_PREPARE_SEQUENCES_H
