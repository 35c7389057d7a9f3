//===- CpuCount.h - How many threads the user allows ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_CPUCOUNT_H
#define WEFT_RUNTIME_CPUCOUNT_H

#include <cstdint>

namespace weft::rt {

/// Both are OMP_NUM_THREADS if that is set.
struct DefaultThreads {
  /// The process's share of the CPUs; at least 1.
  int64_t Share = 1;
  /// What an OpenMP runtime takes, which knows of no ranks and no quota.
  int64_t OfOpenMP = 1;
};

DefaultThreads getDefaultThreads();

/// The MPI ranks of this job on this node, and the CPUs that they divide.
int64_t countLocalRanks();
int64_t countSharedCpus();

/// OMP_THREAD_LIMIT, or a large number.
int64_t getThreadLimit();

} // namespace weft::rt

#endif // WEFT_RUNTIME_CPUCOUNT_H
