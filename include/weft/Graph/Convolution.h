//===- Convolution.h - A contraction over many dimensions -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   out[batch, row, column] += f(a[batch, row, term]) * g(b[batch, column,
//   term])
//
// where each of the four is any number of a tasklet's dimensions. One side is
// usually a sliding window, whose terms are skipped where it leaves the image.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_CONVOLUTION_H
#define WEFT_GRAPH_CONVOLUTION_H

#include "weft/Graph/Scope.h"

namespace weft {

struct Convolution {
  /// Outermost first.
  using Dimensions = llvm::SmallVector<unsigned, 4>;

  struct Side {
    Dimensions Dims;
    /// The factor, and the one read in it.
    const Expr *Operand = nullptr, *Read = nullptr;
    /// Which terms there are depends on this side.
    bool SkipsTerms = false;

    /// Under which the read happens, if it has a condition of its own.
    const Expr *guard() const {
      return Read->Operands.empty() ? nullptr : Read->Operands.front();
    }
    bool hasConditions() const { return SkipsTerms || guard(); }
  };

  Dimensions Batch, Terms;
  /// The output is densest along the last dimension of the columns.
  Side Rows, Columns;
  /// One of Terms on which no condition depends.
  std::optional<unsigned> RunDim;
  /// What the domain adds to its bounding box.
  isl::set Inside;
  /// Adding 0 * x for a skipped term never changes a result that matters.
  bool MayAddZeros = false;
  bool HasMaskedLoads = false;

  bool skipsTerms() const { return Rows.SkipsTerms || Columns.SkipsTerms; }
  /// Whether it is more than a matrix product with its loops cut in parts.
  bool hasWindow() const {
    return Terms.size() > 1 || Rows.hasConditions() || Columns.hasConditions();
  }
};

/// The dimensions of its tasklet that a library node runs over, in order.
Convolution::Dimensions outputDimsOf(const Contraction &C);
Convolution::Dimensions summedDimsOf(const Contraction &C);

/// For each output dimension of \p Library, the rows of all its tasklets.
std::vector<Band> outputBandsOf(const Scope &Library);

} // namespace weft

#endif // WEFT_GRAPH_CONVOLUTION_H
