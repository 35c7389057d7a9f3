//===- Renumbering.h - Helpers for steps that change loops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_RENUMBERING_H
#define WEFT_LIB_TRANSFORMS_RENUMBERING_H

#include "weft/Graph/Region.h"

namespace weft {

/// Calls \p Visit on every polynomial over the iterators of \p T, except for
/// the subscripts that make a temporary private.
void forEachPolynomial(const Tasklet &T,
                       llvm::function_ref<void(Polynomial &)> Visit);

/// Takes \p T out of its loop at \p Dim, whose iterator stays at \p Fixed. The
/// other loops then run over \p Domain.
void removeLoop(Region &R, Tasklet &T, unsigned Dim, const Polynomial &Fixed,
                const isl::set &Domain);

/// Puts the tasklets of \p Rows in a new loop at \p Depth, over blocks of \p
/// Size iterations of \p Rows.
void insertBlockLoop(Region &R, const Band &Rows, unsigned Depth, int Size);

/// A copy of \p Root for use in \p Owner, which gets a memlet for each read.
const Expr *copyExpression(Region &R, const Expr &Root, Tasklet &Owner);

const Expr *selectOf(Region &R, const Expr *If, const Expr *Then,
                     const Expr *Else);
const Expr *truthOf(Region &R, bool Value);

/// The instances in \p Part of the pure, unmasked \p T, as a tasklet in another
/// innermost loop.
std::unique_ptr<Tasklet> copyInto(Region &R, const Tasklet &T,
                                  const SourceLoop &Innermost,
                                  const isl::set &Part);

/// Offers each loop to \p Rewrite, starting over whenever that returns true.
void rewriteLoops(Region &R,
                  llvm::function_ref<bool(Region &, const Scope &)> Rewrite);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_RENUMBERING_H
