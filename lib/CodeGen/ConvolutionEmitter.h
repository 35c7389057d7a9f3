//===- ConvolutionEmitter.h - Runs a convolution as a product -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_CONVOLUTIONEMITTER_H
#define WEFT_LIB_CODEGEN_CONVOLUTIONEMITTER_H

#include "weft/CodeGen/RegisterSums.h"
#include "weft/CodeGen/WindowPacker.h"

namespace weft {

/// The rows and columns that threads share out. The batches lie one below
/// another, and each starts a new panel of rows.
std::pair<llvm::Value *, llvm::Value *>
convolutionExtents(Emitter &E, const Scope &Node, const ConvolutionPlan &Plan);

/// Computes the outputs in \p Rows and \p Columns of those on one thread.
void emitConvolution(Emitter &E, TaskletEmitter &Tasklets, const Scope &Node,
                     const ConvolutionPlan &Plan, const Values &Iterators,
                     Span Rows, Span Columns, llvm::Value *Scratch,
                     Pointwise Fused);

} // namespace weft

#endif // WEFT_LIB_CODEGEN_CONVOLUTIONEMITTER_H
