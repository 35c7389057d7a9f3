//===- ColdExits.h - Ways out of a loop that report an error --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A failed assertion, an abort or a throw is a second exit of its loop. The
// guard establishes that none is taken, so the rest of Weft sees one exit only.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_COLDEXITS_H
#define WEFT_ANALYSIS_COLDEXITS_H

#include "llvm/Analysis/LoopInfo.h"

namespace llvm {
class BranchInst;
} // namespace llvm

namespace weft {

/// Whether every way on from \p BB soon ends the program or throws.
bool endsInFailure(const llvm::BasicBlock &BB);

/// Marks the cold exits of \p F, and passes the values that they use through
/// phis. The function must have no critical edges.
void markColdExits(llvm::Function &F, const llvm::LoopInfo &LI,
                   const llvm::DominatorTree &DT);

/// The second part of that, for a loop that has been made since.
void closeColdExits(llvm::Loop &Nest, const llvm::LoopInfo &LI,
                    const llvm::DominatorTree &DT);

/// Whether \p BB ends in a branch that has been marked.
bool hasColdExit(const llvm::BasicBlock &BB);
/// Whether iterations after the one that takes \p Exit out of \p Nest must not
/// start, since the exit may be all that keeps them inside their arrays.
bool mayEndData(const llvm::BranchInst &Exit, const llvm::Loop &Nest);

/// Whether \p BB is where a cold exit of \p L leads.
bool isColdExitOf(const llvm::BasicBlock &BB, const llvm::Loop &L);

/// The block that decides if \p L goes on; null unless there is just one.
llvm::BasicBlock *exitTestOf(const llvm::Loop &L);
/// The block after \p L, which must have an exit test.
llvm::BasicBlock *exitOf(const llvm::Loop &L);

} // namespace weft

#endif // WEFT_ANALYSIS_COLDEXITS_H
