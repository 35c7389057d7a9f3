//===- TaskletBuilder.h - Cuts a nest's instructions into tasklets --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_TASKLETBUILDER_H
#define WEFT_LIB_ANALYSIS_TASKLETBUILDER_H

#include "MemoryAccesses.h"

namespace weft {

/// Makes one pure tasklet for each store, and for each scalar that must be kept
/// in a temporary.
llvm::Error buildPureTasklets(Region &R, const FunctionAnalyses &FA,
                              ControlFlow &Flow, MemoryAccesses &Memory);

/// Makes the outer loop's whole body one opaque tasklet. Which tests it needs
/// depends on the region's entry conditions, so it calls \p CollectConditions.
llvm::Error
buildOpaqueTasklet(Region &R, const FunctionAnalyses &FA, ControlFlow &Flow,
                   MemoryAccesses &Memory, bool MayReassociate,
                   llvm::function_ref<llvm::Error()> CollectConditions);

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_TASKLETBUILDER_H
