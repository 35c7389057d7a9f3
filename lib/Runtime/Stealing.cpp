//===- Stealing.cpp - Balances work whose cost is unknown -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Stealing.h"

#include <algorithm>
#include <atomic>
#include <new>

using namespace weft::rt;

namespace {

struct alignas(8) Range {
  uint32_t Begin, End;

  uint32_t size() const { return End - Begin; }
};

/// The owner takes from the front, and the others from the back.
struct alignas(64) Share {
  std::atomic<Range> Left;
};

struct Work {
  Share *Shares;
  int64_t Count;
  WeftRangeTask Task;
  void *Context;
};

} // namespace

/// Claims start small, in case the first rows are heavy, and stay a small part
/// of what is left, so that there is always something to take over.
static void runOwn(const Work &All, int64_t Worker) {
  std::atomic<Range> &Own = All.Shares[Worker].Left;
  uint32_t Claim = 0;
  for (Range Left = Own.load(); Left.size() > 0; Left = Own.load()) {
    Claim = std::max(std::min(2 * Claim, Left.size() / 8), 1U);
    if (Own.compare_exchange_strong(Left, {Left.Begin + Claim, Left.End}))
      All.Task(All.Context, Left.Begin, Left.Begin + Claim, Worker);
  }
}

static bool stealHalf(const Work &All, int64_t Worker) {
  for (int64_t Step = 1; Step < All.Count; ++Step) {
    std::atomic<Range> &Victim = All.Shares[(Worker + Step) % All.Count].Left;
    for (Range Left = Victim.load(); Left.size() > 0;) {
      uint32_t Middle = Left.Begin + Left.size() / 2;
      if (Victim.compare_exchange_weak(Left, {Left.Begin, Middle})) {
        All.Shares[Worker].Left.store({Middle, Left.End});
        return true;
      }
    }
  }
  return false;
}

int64_t weft::rt::runWithStealing(const Team &Workers, int64_t Pieces,
                                  WeftRangeTask Task, void *Context) {
  int64_t Count = Workers.size();
  auto *Shares = static_cast<Share *>(
      __builtin_alloca_with_align(Count * sizeof(Share), 8 * alignof(Share)));
  for (int64_t Worker = 0; Worker < Count; ++Worker)
    new (Shares + Worker) Share{Range{uint32_t(Pieces * Worker / Count),
                                      uint32_t(Pieces * (Worker + 1) / Count)}};
  Work All = {Shares, Count, Task, Context};
  return Workers.run(
      [](void *Argument, int64_t Worker, int64_t) {
        const Work &All = *static_cast<const Work *>(Argument);
        do
          runOwn(All, Worker);
        while (stealHalf(All, Worker));
      },
      &All);
}
