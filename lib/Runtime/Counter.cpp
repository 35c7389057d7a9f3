//===- Counter.cpp - A count that another thread waits for ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Counter.h"

#include "weft/Runtime/Engine.h"
#include "weft/Runtime/SystemCall.h"

#include <ctime>
#include <linux/futex.h>
#include <sched.h>

using namespace weft::rt;

/// Some microseconds. The thread waited for may need this very CPU.
static constexpr int SpinsBetweenYields = 200;

static void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

static int64_t getMicroseconds() {
  timespec Now = {};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1'000'000 + Now.tv_nsec / 1000;
}

bool Counter::spinFor(uint32_t Next) const {
  for (int64_t Deadline = 0;; sched_yield()) {
    for (int Spins = 0; Spins < SpinsBetweenYields; ++Spins, relax())
      if (get() == Next)
        return true;
    int64_t Now = getMicroseconds();
    if (Deadline == 0)
      Deadline = Now + int64_t{SpinMilliseconds} * 1000;
    if (Now >= Deadline)
      return false;
  }
}

// With a fence on each side, either the sleeper sees the new value or the waker
// sees the sleeper.

void Counter::waitFor(uint32_t Next) {
  if (spinFor(Next))
    return;
  HasSleeper.store(true, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  while (get() != Next)
    callSystem(SYS_futex, &Value, FUTEX_WAIT_PRIVATE, Next - 1, nullptr);
  HasSleeper.store(false, std::memory_order_relaxed);
}

void Counter::wake() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (HasSleeper.load(std::memory_order_relaxed))
    callSystem(SYS_futex, &Value, FUTEX_WAKE_PRIVATE, 1);
}
