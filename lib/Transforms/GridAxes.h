//===- GridAxes.h - The loops that ranks may divide -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_GRIDAXES_H
#define WEFT_LIB_TRANSFORMS_GRIDAXES_H

#include "weft/Graph/Distribution.h"
#include "weft/Graph/Region.h"

namespace weft {

/// Chooses the kind and the axes of \p Ranks for \p Inside, which are all
/// tasklets of \p R that are in a loop. An error is a Refusal.
llvm::Error chooseAxes(Region &R, const Group &Inside, Distribution &Ranks);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_GRIDAXES_H
