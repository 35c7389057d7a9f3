//===- LastThread.h - Ends a process that has only workers left -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_LASTTHREAD_H
#define WEFT_RUNTIME_LASTTHREAD_H

#include <atomic>
#include <cstdint>

namespace weft::rt {

/// After a pthread_exit from main, a process ends with its last thread, and
/// libomp's workers never end. Once the calling thread has ended, another looks
/// out for the time when only the \p OwnThreads are left, and adds itself to
/// them.
void exitWithLastThread(std::atomic<int64_t> &OwnThreads);

} // namespace weft::rt

#endif // WEFT_RUNTIME_LASTTHREAD_H
