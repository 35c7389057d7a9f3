//===- Unflatten.h - Splits a loop whose counter is divided ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PREPARE_UNFLATTEN_H
#define WEFT_LIB_PREPARE_UNFLATTEN_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace weft {

/// Splits the first loop that allows it, and returns whether there was one.
bool unflattenOneLoop(llvm::LoopInfo &Loops,
                      const llvm::TargetLibraryInfo &TLI);

} // namespace weft

#endif // WEFT_LIB_PREPARE_UNFLATTEN_H
