//===- Chains.h - Brings the stages of a chain together -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Between the loops of a chain, real code has calls, allocations with their
// checks, and constructors. In a scratch copy, the calls are inlined and the
// loops move down past the rest, until they are neighbours.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_CHAINS_H
#define WEFT_PREPARE_CHAINS_H

#include "weft/Analysis/Lifter.h"

#include "llvm/IR/PassManager.h"

namespace weft {

class Callees;

/// The calls to inline if \p F may hold a chain. Its \p Nests have passed the
/// screen. This needs no copy of the function.
std::optional<llvm::SmallVector<llvm::CallBase *>>
findChainCalls(llvm::Function &F, llvm::ArrayRef<llvm::Loop *> Nests,
               Callees &Calls);

/// Intrinsics do not count.
bool hasCalls(const llvm::Loop &L);

/// False for a scanner or a search, of which large programs have many.
bool mayBeStage(const llvm::Loop &L);

/// Such a loop is best left as it is, for the region around it.
bool isInLiftableLoop(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI);

/// Expresses the ends and the sizes of local arrays by what they were made of.
bool simplifyArrayBounds(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Moves loops down to the next one that they may fuse with.
bool gatherNests(const FunctionAnalyses &FA);

} // namespace weft

#endif // WEFT_PREPARE_CHAINS_H
