//===- Block.h - Blocking of factorisations and pivot sweeps --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These rewrite the tasklets themselves, so that the search which follows sees
// the blocked algorithm as if the user had written it.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_BLOCK_H
#define WEFT_LIB_TRANSFORMS_BLOCK_H

#include "weft/Graph/Region.h"

namespace weft {

/// Blocks each nest that gains from it. A nonzero \p Size replaces the usual
/// sizes, and every nest is then long enough. Returns the rows and the size of
/// each.
std::vector<std::pair<Band, int>> blockNests(Region &R, int Size);

/// Runs the tasklets of \p Rows in blocks of \p Size of its iterations.
llvm::Error block(Region &R, const Band &Rows, int Size);

/// Whether the loop \p Sweep updates each row from itself and the pivot row.
bool isPivotSweep(const Scope &Sweep);
void blockPivotSweep(Region &R, const Scope &Sweep, int Size);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_BLOCK_H
