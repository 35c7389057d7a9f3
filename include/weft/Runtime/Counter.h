//===- Counter.h - A count that another thread waits for ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_COUNTER_H
#define WEFT_RUNTIME_COUNTER_H

#include <atomic>
#include <cstdint>

namespace weft::rt {

/// One thread advances it, never more than a step ahead of the one that waits.
class Counter {
public:
  uint32_t get() const { return Value.load(std::memory_order_acquire); }

  /// Follow it with wake(). They are apart so that the cache misses of many
  /// counters overlap.
  void advanceTo(uint32_t Next) {
    Value.store(Next, std::memory_order_release);
  }
  void wake();

  /// Spins for a while, and then sleeps.
  void waitFor(uint32_t Next);

private:
  bool spinFor(uint32_t Next) const;

  std::atomic<uint32_t> Value = 0;
  std::atomic<bool> HasSleeper = false;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_COUNTER_H
