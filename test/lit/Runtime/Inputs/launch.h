#include "weft/Runtime/Abi.h"

#include <cstdio>

/// Launches as many workers as the runtime gives, and returns how many ran.
inline int countWorkers(int64_t Cycles = INT64_MAX) {
  int Workers = 0;
  weft_rt_parallel_for(
      [](void *Count, int64_t, int64_t, int64_t) {
        __atomic_fetch_add(static_cast<int *>(Count), 1, __ATOMIC_RELAXED);
      },
      &Workers, 1000, 1, Cycles, 1000, 0);
  return Workers;
}
