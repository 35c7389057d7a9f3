//===- SharePasses.h - Read a matrix once for several products ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_SHAREPASSES_H
#define WEFT_LIB_TRANSFORMS_SHAREPASSES_H

#include "weft/Analysis/CostModel.h"
#include "weft/Analysis/MachineModel.h"
#include "weft/Transforms/Transforms.h"

namespace weft {

/// Whether two nests of the sequence \p R sum over the same matrix.
bool sumsOverOneMatrix(const Region &R);

/// Runs the planned nests in \p Node that walk one matrix by blocks of its
/// rows. With \p Small, a block has that many.
void sharePasses(Schedule &S, Schedule::Slot &Node, const CostModel &Costs,
                 int Small);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_SHAREPASSES_H
