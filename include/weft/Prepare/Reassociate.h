//===- Reassociate.h - Frees floating-point sums on request ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_REASSOCIATE_H
#define WEFT_PREPARE_REASSOCIATE_H

#include "llvm/Analysis/LoopInfo.h"

namespace weft {

/// The additions that take a floating-point sum from one iteration of \p L to
/// the next, whether it is kept in a scalar or in an element that stays put.
llvm::SmallVector<llvm::Instruction *> findSumSteps(const llvm::Loop &L);

/// Lets the sums of the innermost loops of \p Nest be reordered. Returns
/// whether there were any.
bool allowReassociation(const llvm::Loop &Nest);

} // namespace weft

#endif // WEFT_PREPARE_REASSOCIATE_H
