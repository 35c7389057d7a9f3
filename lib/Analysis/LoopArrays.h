//===- LoopArrays.h - Arrays that are declared inside a loop --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_LOOPARRAYS_H
#define WEFT_LIB_ANALYSIS_LOOPARRAYS_H

#include "ControlFlow.h"

namespace weft {

/// Makes each array that is declared inside a loop private to its iterations.
/// The region must not use its stack slot, which others may hold in the
/// meantime.
llvm::Error privatizeLoopArrays(Region &R, const FunctionAnalyses &FA,
                                ControlFlow &Flow);

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_LOOPARRAYS_H
