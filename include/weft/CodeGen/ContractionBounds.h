//===- ContractionBounds.h - A contraction's index ranges -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_CONTRACTIONBOUNDS_H
#define WEFT_CODEGEN_CONTRACTIONBOUNDS_H

#include "weft/CodeGen/Emitter.h"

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

} // namespace weft

#endif // WEFT_CODEGEN_CONTRACTIONBOUNDS_H
