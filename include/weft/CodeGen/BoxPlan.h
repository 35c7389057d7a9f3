//===- BoxPlan.h - Loops that threads share point by point ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_BOXPLAN_H
#define WEFT_CODEGEN_BOXPLAN_H

#include "weft/CodeGen/Emitter.h"
#include "weft/CodeGen/LoopAst.h"

namespace weft {

/// The iterations of the loop \p Loop, given those around it.
Interval rangeOfLoop(const Region &R, const Scope &Loop);

/// A box of iterations at run time.
struct IterationBox {
  IterationBox(Emitter &E, llvm::ArrayRef<Interval> Ranges,
               const Values &Outer);

  llvm::Value *size(Emitter &E) const;
  /// Appends the iterators of the point with this \p Number, where the last
  /// dimension moves fastest.
  void decode(Emitter &E, llvm::Value *Number, Values &Iterators) const;

  Values Firsts, Extents;
};

/// What isl works out for a kernel, or for a reduce scope on the host.
struct BoxPlan {
  BoxPlan(const Region &R, const Scope &Root);

  /// The iterators of \p T at these iterations of the first of Loops. The
  /// others are zero.
  Values iteratorsOf(Emitter &E, const Tasklet &T,
                     const Values &Iterations) const;

  /// The loops around, then the maps on the grid, then a reduction's loops.
  std::vector<const Scope *> Loops;
  unsigned HostDepth = 0, GridDepth = 0;
  /// What is inside the grid.
  const Scope *Content = nullptr;
  /// For each of Loops past HostDepth, and then for a contraction's rows and
  /// columns; given the iterators before.
  std::vector<Interval> Box;
  /// Whether there is any work, given the iterators down to GridDepth.
  isl::ast_expr HasWork;
  /// What runs inside Loops, unless that is a contraction.
  isl::ast_node Ast;
};

} // namespace weft

#endif // WEFT_CODEGEN_BOXPLAN_H
