//===- Lifter.h - From a loop nest to a region ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_LIFTER_H
#define WEFT_ANALYSIS_LIFTER_H

#include "weft/Graph/Region.h"

#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class AAResults;
class DominatorTree;
class LoopInfo;
class TargetLibraryInfo;
} // namespace llvm

namespace weft {

struct FunctionAnalyses {
  llvm::LoopInfo &LI;
  llvm::DominatorTree &DT;
  llvm::AAResults &AA;
  const llvm::TargetLibraryInfo &TLI;
};

/// Lifts \p Nest to pure tasklets or, failing that, its body to an opaque one.
/// The nest must have passed screenContents().
/// The function must be a scratch copy with no critical edges, since lifting
/// adds a few instructions to it. An error is a Refusal.
llvm::Expected<std::unique_ptr<Region>> liftNest(llvm::Loop &Nest,
                                                 const FunctionAnalyses &FA,
                                                 uint64_t Budget,
                                                 bool MayReassociate = false);

/// Whether \p Nest seems to be tiled by hand, with a size known only at run
/// time.
bool hasTileLoops(const llvm::Loop &Nest, const llvm::LoopInfo &LI);

/// Lifts such a nest to pure tasklets, which removeTileLoops() must then
/// accept.
llvm::Expected<std::unique_ptr<Region>>
liftTiledNest(llvm::Loop &Nest, const FunctionAnalyses &FA, uint64_t Budget);

} // namespace weft

#endif // WEFT_ANALYSIS_LIFTER_H
