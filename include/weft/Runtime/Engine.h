//===- Engine.h - Where the threads of a team come from -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_ENGINE_H
#define WEFT_RUNTIME_ENGINE_H

#include "weft/Runtime/Team.h"

namespace weft::rt {

/// How long an idle worker spins before it sleeps: enough to bridge the gap
/// between the launches of a time loop.
constexpr int SpinMilliseconds = 2;

struct Engine {
  /// As much of \p Size as the calling thread can have for its team. Starts no
  /// thread in a signal handler.
  int64_t (*Reserve)(int64_t Size);
  /// Calls \p Body on at most \p Size reserved threads, and waits for them.
  void (*Run)(int64_t Size, TeamBody Body, void *Argument);
  /// The process's threads that run nothing but Weft's tasks.
  int64_t (*CountOwnThreads)();
};

/// Weft's own threads.
const Engine &getThreadPool();

/// The threads of the program's libomp, or else of one that this loads. Null if
/// there is none. Call it once.
const Engine *openLibomp(bool BelongsToProgram);

/// Destructors may run loops after the libomp that was opened has gone.
bool hasLibompShutDown();

} // namespace weft::rt

#endif // WEFT_RUNTIME_ENGINE_H
