//===- AssignInPlace.h - Saves the temporary of an array assignment -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PREPARE_ASSIGNINPLACE_H
#define WEFT_LIB_PREPARE_ASSIGNINPLACE_H

#include "llvm/IR/PassManager.h"

namespace weft {

/// Rewrites the first assignment in \p F that allows it, and returns whether
/// there was one.
bool assignOneArrayInPlace(llvm::Function &F,
                           llvm::FunctionAnalysisManager &FAM);

} // namespace weft

#endif // WEFT_LIB_PREPARE_ASSIGNINPLACE_H
