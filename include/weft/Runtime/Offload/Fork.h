//===- Fork.h - Devices across a fork -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOAD_FORK_H
#define WEFT_RUNTIME_OFFLOAD_FORK_H

namespace weft::rt {

/// From now on, a forked child uses no GPU. The emulator keeps working there.
void installForkHandlers();

/// Whether the calling thread is between those handlers, where the program's
/// own may run.
bool isForking();

} // namespace weft::rt

#endif // WEFT_RUNTIME_OFFLOAD_FORK_H
