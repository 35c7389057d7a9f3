//===- CpuCount.h - How many threads the user allows ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_CPUCOUNT_H
#define WEFT_RUNTIME_CPUCOUNT_H

#include <cstdint>

namespace weft::rt {

/// OMP_NUM_THREADS, or else the CPUs that the process may use; at least 1.
int64_t getDefaultThreadCount();

/// OMP_THREAD_LIMIT, or a large number.
int64_t getThreadLimit();

} // namespace weft::rt

#endif // WEFT_RUNTIME_CPUCOUNT_H
