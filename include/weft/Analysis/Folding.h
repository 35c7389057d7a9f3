//===- Folding.h - Rounding that depends on constants ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_FOLDING_H
#define WEFT_ANALYSIS_FOLDING_H

#include "weft/Analysis/Lifter.h"
#include "weft/Analysis/MachineModel.h"
#include "weft/Analysis/Refusal.h"

namespace weft {

/// LLVM turns pow with these into other operations, which round otherwise.
inline constexpr std::array<double, 3> RewrittenExponents = {2, 0.5, -1};

/// How many leading operands must be constants for its bits to change.
unsigned countFoldedOperands(const llvm::CallInst &MultiplyAdd);

/// Refuses \p Nest, in a copy of \p Original, if plain clang might unroll a
/// loop in or around it, and then fold an operation to other bits than it has
/// at run time.
llvm::Error screenFolding(const llvm::Loop &Nest, const FunctionAnalyses &FA,
                          const llvm::Function &Original,
                          const MachineModel &Machine);

/// Refuses all of \p F if inlining it would bring about such a fold. Any region
/// makes it larger, which may change the inliner's mind.
std::optional<Refusal> screenConstantArguments(const llvm::Function &F,
                                               const llvm::LoopInfo &LI);

} // namespace weft

#endif // WEFT_ANALYSIS_FOLDING_H
