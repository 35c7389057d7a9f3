//===- ScratchFunction.h - A copy of a function to work on ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lifting needs calls inlined and loops in a canonical form. That is done to a
// copy, so that a function in which no nest is taken stays exactly as it was.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_SCRATCHFUNCTION_H
#define WEFT_PREPARE_SCRATCHFUNCTION_H

#include "weft/Prepare/Callees.h"

#include "llvm/Analysis/LoopInfo.h"

namespace weft {

class ScratchFunction {
public:
  /// Inlines the calls in \p Nests, which are loops of \p Original, and
  /// \p ChainCalls with all that they call.
  ScratchFunction(llvm::Function &Original, llvm::ArrayRef<llvm::Loop *> Nests,
                  Callees &Calls, llvm::FunctionAnalysisManager &FAM,
                  llvm::ArrayRef<llvm::CallBase *> ChainCalls = {});
  ~ScratchFunction();
  ScratchFunction(const ScratchFunction &) = delete;
  ScratchFunction &operator=(const ScratchFunction &) = delete;

  llvm::Function &get() const { return *Copy; }
  /// Brings the loops of chains together. Returns whether anything changed.
  bool gatherChains();
  /// Makes the copy's body the original's.
  void adopt();

private:
  llvm::Function &Original;
  llvm::FunctionAnalysisManager &FAM;
  llvm::Function *Copy;
};

} // namespace weft

#endif // WEFT_PREPARE_SCRATCHFUNCTION_H
