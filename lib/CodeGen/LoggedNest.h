//===- LoggedNest.h - The original loops, for WEFT_CHECK ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_LOGGEDNEST_H
#define WEFT_LIB_CODEGEN_LOGGEDNEST_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

/// Copies the region's loops to where \p E stands, in a function of their own.
/// The copy tells \p Check of each store, and stores the region's results too.
/// Returns whether it has come to its end.
llvm::Value *emitLoggedNest(Emitter &E, llvm::Value *Check);

} // namespace weft

#endif // WEFT_LIB_CODEGEN_LOGGEDNEST_H
