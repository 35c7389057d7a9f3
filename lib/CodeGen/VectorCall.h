//===- VectorCall.h - Calls a vector maths library ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_VECTORCALL_H
#define WEFT_LIB_CODEGEN_VECTORCALL_H

#include "weft/CodeGen/Emitter.h"

#include "weft/Analysis/VectorMath.h"

namespace weft {

/// Applies \p Function to \p Operands, which are all scalars or all vectors of
/// one width, however that compares with the function's own.
llvm::Value *callVectorFunction(Emitter &E, const VectorFunction &Function,
                                llvm::ArrayRef<llvm::Value *> Operands);

} // namespace weft

#endif // WEFT_LIB_CODEGEN_VECTORCALL_H
