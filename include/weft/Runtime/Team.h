//===- Team.h - Runs a function on several threads ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_TEAM_H
#define WEFT_RUNTIME_TEAM_H

#include <cstdint>

namespace weft::rt {

using TeamBody = void (*)(void *Argument, int64_t Worker, int64_t Workers);

/// The most workers that the calling thread may have.
int64_t getMaxWorkers();

/// Whether the process is known to have only this thread and Weft's workers.
bool hasNoOtherThreads();

/// Reserves workers for one launch. The calling thread is always worker 0.
class Team {
public:
  explicit Team(int64_t Wanted);
  Team(const Team &) = delete;
  Team &operator=(const Team &) = delete;
  ~Team();

  int64_t size() const { return Size; }

  /// Calls \p Body once on each worker, in the caller's floating-point mode.
  /// libomp may give fewer workers than size(); returns how many it gave.
  int64_t run(TeamBody Body, void *Argument) const;

private:
  int64_t Size = 1;
  bool IsCounted = false;
  bool WasInTask;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_TEAM_H
