// A program's thread-local data leaves the workers their whole stacks.

// RUN: %build-with-runtime %s -lweft_rt -o %t
// RUN: env OMP_NUM_THREADS=2 %t | FileCheck %s
// RUN: env OMP_NUM_THREADS=2 OMP_STACKSIZE=4M %t | FileCheck %s
// CHECK: 2 workers

#include "weft/Runtime/Abi.h"

#include <cstdio>
#include <sys/resource.h>

constexpr int MiB = 1 << 20;
thread_local volatile char Data[3 * MiB];

static void fillStack(void *Workers, int64_t, int64_t, int64_t) {
  volatile char Frame[3 * MiB];
  for (int N = 3 * MiB - 1; N >= 0; N -= 512)
    Frame[N] = 1;
  bool IsIntact = Data[0] == 0 && Frame[511] == 1;
  __atomic_fetch_add(static_cast<int *>(Workers), IsIntact, __ATOMIC_RELAXED);
}

int main() {
  rlimit Limit = {4 * MiB, 4 * MiB};
  setrlimit(RLIMIT_STACK, &Limit);
  int Workers = 0;
  weft_rt_parallel_for(fillStack, &Workers, 1000, 1, INT64_MAX, 1000, 0);
  std::printf("%d workers\n", Workers);
}
