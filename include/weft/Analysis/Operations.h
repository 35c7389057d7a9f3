//===- Operations.h - What a tasklet's operations allow -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_OPERATIONS_H
#define WEFT_ANALYSIS_OPERATIONS_H

#include "weft/Graph/Dataflow.h"

namespace weft {

/// A square root, whether an intrinsic or the libm call.
bool isSquareRoot(const Expr &E);

/// Whether \p E has a vector form that gives the same bits in every lane. Any
/// other operation is repeated for each lane.
bool hasVectorForm(const Expr &E);

/// Whether \p E may be evaluated on values that the program never gives it.
bool isSpeculatable(const Expr &E);

/// Whether \p E, if there is one, reads no memory and is speculatable.
bool dependsOnCountersAlone(const Expr *E);

/// The size of the widest value that \p T moves or computes in floating point.
unsigned widestElement(const Tasklet &T);

/// A floating-point division, square root or call of a library.
bool isSlowOperation(const llvm::Instruction &I);

/// A floating-point addition, subtraction or multiply-add.
bool isSumStep(const llvm::Instruction &I);

/// The read through which \p T updates the element that it writes, if any.
const Expr *accumulatorOf(const Tasklet &T);

/// Whether \p T accumulates with an operation whose order is free.
bool isReorderableReduction(const Tasklet &T);

/// Whether \p T adds to one floating-point element throughout its innermost
/// loop, in an order that must be kept.
bool isOrderedSum(const Tasklet &T);

} // namespace weft

#endif // WEFT_ANALYSIS_OPERATIONS_H
