//===- EntryConditions.h - What the guard must establish ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_ENTRYCONDITIONS_H
#define WEFT_LIB_ANALYSIS_ENTRYCONDITIONS_H

#include "MemoryAccesses.h"

namespace weft {

/// Fills in R.Prologue and R.Assumed.
llvm::Error collectEntryConditions(Region &R, const FunctionAnalyses &FA,
                                   ControlFlow &Flow, MemoryAccesses &Memory);

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_ENTRYCONDITIONS_H
