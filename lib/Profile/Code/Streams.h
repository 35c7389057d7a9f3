//===- Streams.h - The ways in which a loop walks memory ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_STREAMS_H
#define WEFT_LIB_PROFILE_CODE_STREAMS_H

#include "Iteration.h"
#include "weft/Profile/Profile.h"

namespace weft::profile {

/// Sets the five columns of streams. A stream is all the accesses that walk
/// one array together, as those of an unrolled loop do.
void countStreams(const Iteration &Pass, Figures &Out);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_STREAMS_H
