//===- Stealing.h - Balances work whose cost is unknown -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_STEALING_H
#define WEFT_RUNTIME_STEALING_H

#include "weft/Runtime/Abi.h"
#include "weft/Runtime/Team.h"

namespace weft::rt {

/// Covers [0, Pieces) with calls of \p Task. Each worker starts on the share
/// that an even launch would give it, whose data it is likely to hold, and then
/// takes over the ends of others' shares. Returns how many took part.
int64_t runWithStealing(const Team &Workers, int64_t Pieces, WeftRangeTask Task,
                        void *Context);

} // namespace weft::rt

#endif // WEFT_RUNTIME_STEALING_H
