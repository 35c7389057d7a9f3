//===- BlasMatcher.h - Finds the products that are a gemm -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_BLASMATCHER_H
#define WEFT_ANALYSIS_BLASMATCHER_H

#include "weft/Graph/Region.h"

namespace weft {

/// C += (Factors...) * A * B, over a box of rows, columns and terms.
struct BlasCall {
  const Memlet *A = nullptr, *B = nullptr;
  /// These read no memory, and are the same throughout.
  llvm::SmallVector<const Expr *, 2> Factors;
  bool IsNegated = false;
};

/// Null unless \p C, which \p T computes, has that form.
std::shared_ptr<const BlasCall> matchBlasCall(const Region &R, const Tasklet &T,
                                              const Contraction &C);

} // namespace weft

#endif // WEFT_ANALYSIS_BLASMATCHER_H
