//===- ReuseBuffers.h - Does without the user's temporary arrays ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_REUSEBUFFERS_H
#define WEFT_LIB_TRANSFORMS_REUSEBUFFERS_H

#include "weft/Graph/Region.h"

namespace weft {

/// Whether two buffers of \p R, as it is scheduled now, could share storage.
bool hasBuffersToShare(Region &R);

/// Turns buffers into temporaries where that saves memory or, on a device,
/// transfers. The loops must be in their final order.
void reuseBuffers(Region &R, bool IsForDevice);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_REUSEBUFFERS_H
