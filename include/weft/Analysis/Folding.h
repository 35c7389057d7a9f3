//===- Folding.h - Rounding that depends on unrolling ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_FOLDING_H
#define WEFT_ANALYSIS_FOLDING_H

#include "weft/Analysis/Lifter.h"

namespace weft {

/// Refuses \p Nest if plain clang might unroll a loop in or around it, and then
/// fold an operation to other bits than it has at run time.
llvm::Error screenFolding(const llvm::Loop &Nest, const FunctionAnalyses &FA);

} // namespace weft

#endif // WEFT_ANALYSIS_FOLDING_H
