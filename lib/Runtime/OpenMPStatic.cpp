//===- OpenMPStatic.cpp - Finds libomp in a static executable -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A static executable cannot load libraries. These weak references are null
// unless the program links a static libomp.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/OpenMP.h"

using namespace weft::rt;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak]] int32_t __kmpc_global_thread_num(const KmpLocation *);
[[gnu::weak]] int32_t __kmpc_bound_num_threads(const KmpLocation *);
[[gnu::weak]] void __kmpc_push_num_threads(const KmpLocation *, int32_t,
                                           int32_t);
[[gnu::weak]] void __kmpc_fork_call(const KmpLocation *, int32_t, KmpMicrotask,
                                    ...);
[[gnu::weak]] void kmpc_set_blocktime(int);
[[gnu::weak]] size_t kmp_get_stacksize_s();
[[gnu::weak]] void kmp_set_stacksize_s(size_t);
[[gnu::weak]] int omp_get_level();
[[gnu::weak]] int omp_get_max_threads();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

ProgramOpenMP weft::rt::findProgramOpenMP() {
  ProgramOpenMP Program;
  Program.GetLevel[0] = omp_get_level;
  Program.GetMaxThreads = omp_get_max_threads;
  Program.HasLibomp = __kmpc_fork_call != nullptr;
  return Program;
}

KmpInterface weft::rt::loadLibomp() {
  return {__kmpc_global_thread_num, __kmpc_bound_num_threads,
          __kmpc_push_num_threads,  __kmpc_fork_call,
          kmpc_set_blocktime,       omp_get_level,
          kmp_get_stacksize_s,      kmp_set_stacksize_s};
}
