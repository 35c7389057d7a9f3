//===- FunctionFilter.h - Functions that Weft must leave alone ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_FUNCTIONFILTER_H
#define WEFT_PREPARE_FUNCTIONFILTER_H

#include "weft/Analysis/Refusal.h"
#include "weft/Plugin/Options.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

namespace weft {

class FunctionFilter {
public:
  FunctionFilter(const llvm::Module &M, const Options &Opts, bool IsOptimizing);

  std::optional<Refusal> refusalFor(const llvm::Function &F) const;
  /// Also what keeps its loops from being regions there, but not in a caller.
  std::optional<Refusal> refusalForLoopsOf(const llvm::Function &F) const;

private:
  void findCalleesWithoutFma(const llvm::Module &M);
  void findResolvers(const llvm::Module &M);
  bool isSkipped(const llvm::Function &F) const;

  const Options &Opts;
  bool IsOptimizing;
  /// Those with __attribute__((annotate("weft-off"))).
  llvm::SmallPtrSet<const llvm::Value *, 4> Annotated;
  /// For a function without FMA, one with it that might inline it.
  llvm::DenseMap<const llvm::Function *, const llvm::Function *> CallerWithFma;
  /// The resolvers of ifuncs, and what they call.
  llvm::SetVector<const llvm::Function *> RunByLoader;
};

/// Refuses a nest that holds, or lies in, a loop that skip=FILE:LINE names.
llvm::Error screenSkippedLoops(const llvm::Loop &Nest, const Options &Opts);

} // namespace weft

#endif // WEFT_PREPARE_FUNCTIONFILTER_H
