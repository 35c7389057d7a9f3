//===- Patterns.h - The operations that have names ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_NODES_PATTERNS_H
#define WEFT_LIB_NODES_PATTERNS_H

#include "Term.h"

namespace weft::nodes {

/// Relu, gelu and the like, as a node of that name with one input.
std::optional<Match> matchActivation(const Term &T);
std::optional<Match> matchSoftmax(const Term &T);
/// Layernorm or batchnorm.
std::optional<Match> matchNormalization(const Term &T);
/// A product, convolution, pooling or reduction: a fold, with the bias or the
/// division that belongs to it. \p Output is where the result goes.
std::optional<Match> matchFold(const Region &R, const Term &T,
                               const Memlet &Output);

/// How an element slides along the axes of a fold.
struct Window {
  /// The axes of the output, and those of the fold that go with them.
  Axes Outputs, Taps;
  /// Rank, stride, dilation and padding.
  std::vector<std::string> Traits;
  /// Empty if the element has no other axes.
  std::string Layout;
};
/// \p Weights, if there are any, must stay in place as the window slides.
std::optional<Window> findWindow(const Region &R, const Term &Fold,
                                 const Term &Element, const Term *Weights);

} // namespace weft::nodes

#endif // WEFT_LIB_NODES_PATTERNS_H
