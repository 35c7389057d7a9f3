//===- RegisterSums.h - The micro-kernel of a contraction -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_REGISTERSUMS_H
#define WEFT_CODEGEN_REGISTERSUMS_H

#include "weft/CodeGen/TaskletEmitter.h"

namespace weft {

/// What \p T makes of the output \p Old, given its operands.
llvm::Value *applyTerm(TaskletEmitter &Tasklets, const Tasklet &T,
                       llvm::Value *Old, TaskletEmitter::Known Operands,
                       unsigned Width);

/// A tile of outputs, held in vector registers while terms are applied.
class RegisterSums {
public:
  using Address =
      llvm::function_ref<llvm::Value *(unsigned Row, unsigned Column)>;
  /// A scalar for a row, or a vector from a column on.
  using Operand = llvm::function_ref<llvm::Value *(
      unsigned Number, llvm::Value *Term, unsigned Across)>;

  /// Loads the tile.
  RegisterSums(Emitter &E, TaskletEmitter &Tasklets, const Tasklet &T,
               const Contraction &C, Address Outputs);

  void apply(Span Terms, Operand OfRow, Operand OfColumn);
  void forEach(
      llvm::function_ref<void(unsigned Row, unsigned Column, llvm::Value *Sum)>
          Visit);
  void store(Address Outputs);

private:
  Emitter &E;
  TaskletEmitter &Tasklets;
  const Tasklet &T;
  const Contraction &C;
  llvm::Type *Vector;
  /// Stack slots, row by row.
  Values Sums;
};

/// Runs the statements that were fused in front of a library node, or behind
/// it, on \p Count outputs from \p Iterators along the last column dimension.
using Pointwise = llvm::function_ref<void(bool IsAfter, const Values &Iterators,
                                          llvm::Value *Count)>;

} // namespace weft

#endif // WEFT_CODEGEN_REGISTERSUMS_H
