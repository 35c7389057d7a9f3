//===- LoopVersion.h - A second copy of a loop, chosen at run time --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PREPARE_LOOPVERSION_H
#define WEFT_LIB_PREPARE_LOOPVERSION_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace weft {

/// Whether \p L is in simplified form, is left only from its header, and yields
/// no value.
bool canBeVersioned(const llvm::Loop &L);

/// Runs a copy of \p L instead of \p L where \p Condition holds, and goes on to
/// \p After. The copy uses what \p Copies maps values to, and is added to that
/// map. Returns the copy's preheader. All analyses are then out of date.
llvm::BasicBlock *addVersion(const llvm::Loop &L, llvm::Value *Condition,
                             llvm::BasicBlock *After,
                             llvm::ValueToValueMapTy &Copies);

} // namespace weft

#endif // WEFT_LIB_PREPARE_LOOPVERSION_H
