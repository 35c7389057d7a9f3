//===- ContractionMatcher.h - Finds matrix products -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_CONTRACTIONMATCHER_H
#define WEFT_ANALYSIS_CONTRACTIONMATCHER_H

#include "weft/Analysis/CostModel.h"

namespace weft {

/// Whether the dimensions \p Free (three bits) of \p T form a contraction that
/// may run in packed blocks, while its other dimensions stay fixed. Only the
/// dataflow counts: the operations and the source's loop order are free.
std::optional<Contraction> matchContraction(const Tasklet &T, unsigned Free,
                                            const CostModel &Costs);

/// Sizes the tiles and blocks of \p C for its operands. Fails if the machine's
/// registers cannot hold a tile.
bool chooseBlockSizes(const Tasklet &T, Contraction &C,
                      const MachineModel &Machine);

} // namespace weft

#endif // WEFT_ANALYSIS_CONTRACTIONMATCHER_H
