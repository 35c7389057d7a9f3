//===- ConvolutionMatcher.h - Finds convolutions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_CONVOLUTIONMATCHER_H
#define WEFT_ANALYSIS_CONVOLUTIONMATCHER_H

#include "weft/Analysis/CostModel.h"
#include "weft/Graph/Convolution.h"

namespace weft {

/// Whether the dimensions \p Free of \p T sum products as a Convolution does.
/// Only the dataflow counts, and neither loop order nor layout.
std::optional<Convolution> findConvolution(const Region &R, const Tasklet &T,
                                           unsigned Free);

/// Whether \p T is a convolution with a window, inside any loops that repeat
/// it.
bool slidesWindow(const Region &R, const Tasklet &T);

/// findConvolution(), with sizes for the machine.
std::optional<Contraction> matchConvolution(const Region &R, const Tasklet &T,
                                            unsigned Free,
                                            const MachineModel &Machine);

} // namespace weft

#endif // WEFT_ANALYSIS_CONVOLUTIONMATCHER_H
