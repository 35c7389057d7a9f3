//===- Turns.cpp - Runs an ordered loop where its data is -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A solver's dot product reads vectors that the workers have just written and
// will soon write again. On one thread it would pull all of them into that
// thread's cache, and each line would have to travel back.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Turns.h"

#include "weft/Runtime/Abi.h"
#include "weft/Runtime/ErrnoKeeper.h"
#include "weft/Runtime/Partition.h"
#include "weft/Runtime/Team.h"
#include "weft/Runtime/Trace.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cstdlib>
#include <sched.h>

using namespace weft::rt;

/// A longer share has left the worker's caches anyway.
static constexpr int64_t LongestShare = 1 << 21;
/// Once the launches stop, so does the reason to go round the workers.
static constexpr int TurnsPerLaunch = 8;
static constexpr int SpinsBeforeYielding = 1000;

namespace {

struct SharedRange {
  int64_t Count = 0, Workers = 0;
  int TurnsLeft = 0;

  /// A sum may leave out the boundary.
  bool matches(int64_t Other) const {
    return std::abs(Other - Count) <= Count / 16;
  }
};

struct Relay {
  WeftRangeTask Task;
  void *Context;
  Axis Range;
  std::atomic<int64_t> Turn = 0;
};

} // namespace

/// The latest first.
static thread_local std::array<SharedRange, 4> Recent;

static SharedRange *findRecent(int64_t Count) {
  return std::find_if(Recent.begin(), Recent.end(),
                      [&](const SharedRange &R) { return R.matches(Count); });
}

void weft::rt::noteSharedRange(int64_t Count, int64_t Workers) {
  if (Count / Workers > LongestShare)
    return;
  SharedRange *Old = std::min(findRecent(Count), &Recent.back());
  std::move_backward(Recent.begin(), Old, Old + 1);
  Recent.front() = {Count, Workers, TurnsPerLaunch};
}

static void takeTurn(void *Argument, int64_t Worker, int64_t Workers) {
  Relay &Work = *static_cast<Relay *>(Argument);
  for (int Spins = 0; Work.Turn.load(std::memory_order_acquire) != Worker;)
    if (Spins < SpinsBeforeYielding)
      ++Spins;
    else
      sched_yield();
  Work.Task(Work.Context, Work.Range.getCut(Worker, Workers),
            Work.Range.getCut(Worker + 1, Workers), Worker);
  Work.Turn.store(Worker + 1, std::memory_order_release);
}

void weft_rt_run_in_turn(WeftRangeTask Task, void *Context, int64_t Count,
                         int64_t MaxWorkers) {
  if (Count <= 0)
    return;
  ErrnoKeeper Errno;
  SharedRange *Last = findRecent(Count);
  if (Last == Recent.end() || Last->TurnsLeft == 0 ||
      Last->Workers > MaxWorkers)
    return Task(Context, 0, Count, 0);
  --Last->TurnsLeft;
  Team Workers(Last->Workers);
  if (Workers.size() == 1)
    return Task(Context, 0, Count, 0);

  Relay Work = {Task, Context, Axis(Count, 1)};
  TraceSpan Span;
  int64_t Used = Workers.run(takeTurn, &Work);
  Span.record("region", "launch in turn",
              R"("device": "host", "workers": %)" PRId64
              R"(, "rows": %)" PRId64,
              Used, Count);
}
