//===- Recognize.h - Names what a region computes -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_NODES_RECOGNIZE_H
#define WEFT_NODES_RECOGNIZE_H

#include "weft/Graph/Region.h"

namespace weft {

/// The well-known operations in the normalised region \p R, in source order.
/// A name describes tasklets and licenses nothing, so it need not tell apart
/// spellings that differ only in rounding, NaNs or the sign of zero.
std::vector<LibraryNode> recognizeNodes(const Region &R);

} // namespace weft

#endif // WEFT_NODES_RECOGNIZE_H
