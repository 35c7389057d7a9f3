//===- Canonicalize.h - Brings loops into the form that is lifted ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PREPARE_CANONICALIZE_H
#define WEFT_LIB_PREPARE_CANONICALIZE_H

#include "llvm/IR/PassManager.h"

namespace weft {

/// Leaves loops simplified, with no critical edge, switch or block operation on
/// memory in them. It does little else, since the result is also the fallback
/// that LLVM goes on to optimise.
void canonicalize(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace weft

#endif // WEFT_LIB_PREPARE_CANONICALIZE_H
