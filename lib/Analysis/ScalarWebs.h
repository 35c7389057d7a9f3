//===- ScalarWebs.h - Finds the variables behind phis ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_SCALARWEBS_H
#define WEFT_LIB_ANALYSIS_SCALARWEBS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

#include <vector>

namespace weft {

/// Values that can share one scalar variable: a phi, and those of its operands
/// and users that are never live at the same time.
using ScalarWeb = std::vector<llvm::Instruction *>;

/// Puts each phi among \p Blocks for which \p IsData holds into a web. A sum
/// over three nested loops thus becomes one variable again, with no copies.
std::vector<ScalarWeb>
findScalarWebs(const llvm::Loop &Nest,
               llvm::ArrayRef<llvm::BasicBlock *> Blocks,
               llvm::function_ref<bool(llvm::Instruction &)> IsData);

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_SCALARWEBS_H
