//===- Launching.h - Shared by the runtime's tests ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TEST_UNIT_RUNTIME_LAUNCHING_H
#define WEFT_TEST_UNIT_RUNTIME_LAUNCHING_H

#include "weft/Runtime/Abi.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace weft::test {

constexpr int64_t Threads = 7;
constexpr int64_t Plenty = INT64_MAX;

/// Gives the runtime the same number of threads on every machine.
class RuntimeTest : public testing::Test {
protected:
  void SetUp() override {
    setenv("OMP_NUM_THREADS", "7", /*replace=*/1);
    ASSERT_EQ(weft_rt_max_workers(), Threads);
  }
};

/// Calls \p Run(Worker) once on each of \p Workers workers.
template <typename Body> void onEachWorker(int64_t Workers, Body Run) {
  weft_rt_parallel_for(
      [](void *Context, int64_t, int64_t, int64_t Worker) {
        (*static_cast<Body *>(Context))(Worker);
      },
      &Run, Workers, 1, Plenty, Workers, 0);
}

} // namespace weft::test

#endif // WEFT_TEST_UNIT_RUNTIME_LAUNCHING_H
