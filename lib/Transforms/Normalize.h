//===- Normalize.h - Makes spellings of a computation alike ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_NORMALIZE_H
#define WEFT_LIB_TRANSFORMS_NORMALIZE_H

#include "weft/Analysis/Refusal.h"
#include "weft/Graph/Region.h"
#include "weft/Transforms/Step.h"

namespace weft {

/// The steps that come first for the host and for devices alike. Refuses a
/// sequence in which nothing fuses.
llvm::Error normalize(Region &R, StepSet Allowed, bool IsForDevice);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_NORMALIZE_H
