//===- BlasCalls.h - Describes a product for a vendor's library -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_BLASCALLS_H
#define WEFT_CODEGEN_BLASCALLS_H

#include "weft/CodeGen/ContractionEmitter.h"

namespace weft {

/// The address of a WeftGemm for the outputs of \p Node in \p Rows and
/// \p Columns.
llvm::Value *describeGemm(Emitter &E, TaskletEmitter &Tasklets,
                          const Scope &Node, const ContractionBounds &Bounds,
                          const Values &Iterators, Span Rows, Span Columns);
/// The same for all its outputs.
llvm::Value *describeGemm(Emitter &E, TaskletEmitter &Tasklets,
                          const Scope &Node, const ContractionBounds &Bounds,
                          const Values &Iterators);

/// Does the work of emitContraction() by a call of BLAS.
void emitGemm(Emitter &E, TaskletEmitter &Tasklets, const Scope &Node,
              const ContractionBounds &Bounds, const Values &Iterators,
              Span Rows, Span Columns, Pointwise Fused);

} // namespace weft

#endif // WEFT_CODEGEN_BLASCALLS_H
