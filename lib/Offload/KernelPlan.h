//===- KernelPlan.h - What isl works out for one kernel -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_KERNELPLAN_H
#define WEFT_LIB_OFFLOAD_KERNELPLAN_H

#include "weft/CodeGen/BoxPlan.h"
#include "weft/CodeGen/ContractionEmitter.h"

namespace weft {

/// Conditions on the iterators of a contraction's tasklet.
struct ProductTests {
  ProductTests(const Tasklet &T, const Contraction &C);

  ContractionBounds Bounds;
  /// Whether the operands at (i, k) and at (k, j) are used, and the output at
  /// (i, j), in a product that has any.
  isl::ast_expr HasRowOperand, HasColumnOperand, HasOutput;
  /// Whether an output that exists has a term k. This is convex.
  isl::ast_expr HasTerm;
};

struct KernelPlan : BoxPlan {
  KernelPlan(const Region &R, const Scope &Kernel) : BoxPlan(R, Kernel) {
    if (Content->K == Scope::Library)
      Product.emplace(*Content->Task, Content->Product);
  }

  std::optional<ProductTests> Product;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_KERNELPLAN_H
