//===- CarryBestValue.h - Keeps a looked-up best value in a variable ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PREPARE_CARRYBESTVALUE_H
#define WEFT_LIB_PREPARE_CARRYBESTVALUE_H

#include "llvm/Analysis/LoopInfo.h"

namespace weft {

/// Returns whether any loop changed.
bool carryBestValues(llvm::LoopInfo &Loops);

} // namespace weft

#endif // WEFT_LIB_PREPARE_CARRYBESTVALUE_H
