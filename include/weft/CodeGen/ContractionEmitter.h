//===- ContractionEmitter.h - Emits a packed, blocked contraction ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_CONTRACTIONEMITTER_H
#define WEFT_CODEGEN_CONTRACTIONEMITTER_H

#include "weft/CodeGen/RegisterSums.h"

namespace weft {

/// A contraction's index ranges, as functions of the tasklet's iterators.
struct ContractionBounds {
  ContractionBounds(const Tasklet &T, const Contraction &C);

  /// Over the whole region, for each of the tasklet's dimensions.
  std::vector<Interval> Box;
  /// Given only the loops around the library node.
  Interval Rows, Columns, Terms;
  /// Given one of the other two as well, where that matters.
  std::optional<Interval> ColumnsOfRow, TermsOfRow, TermsOfColumn,
      ColumnsOfTerm;
};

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
