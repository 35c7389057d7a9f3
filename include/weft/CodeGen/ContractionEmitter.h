//===- ContractionEmitter.h - Emits a packed, blocked contraction ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_CONTRACTIONEMITTER_H
#define WEFT_CODEGEN_CONTRACTIONEMITTER_H

#include "weft/CodeGen/ContractionBounds.h"
#include "weft/CodeGen/RegisterSums.h"

namespace weft {

/// The scratch memory that one worker needs.
llvm::Value *packingBytes(Emitter &E, const Contraction &C,
                          const ContractionBounds &Bounds);

/// Computes the outputs in \p Rows and \p Columns on one thread.
void emitContraction(Emitter &E, TaskletEmitter &Tasklets, const Scope &Node,
                     const ContractionBounds &Bounds, const Values &Iterators,
                     Span Rows, Span Columns, llvm::Value *Scratch,
                     Pointwise Fused);

} // namespace weft

#endif // WEFT_CODEGEN_CONTRACTIONEMITTER_H
