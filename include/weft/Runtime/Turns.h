//===- Turns.h - Runs an ordered loop where its data is -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_TURNS_H
#define WEFT_RUNTIME_TURNS_H

#include <cstdint>

namespace weft::rt {

/// Tells weft_rt_run_in_turn that this thread has given \p Workers equal shares
/// of \p Count iterations.
void noteSharedRange(int64_t Count, int64_t Workers);

} // namespace weft::rt

#endif // WEFT_RUNTIME_TURNS_H
