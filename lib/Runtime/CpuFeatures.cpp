//===- CpuFeatures.cpp - What the processor can do ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Abi.h"

int64_t weft_rt_has_avx2() {
#ifdef __x86_64__
  // Loops may run in constructors, before the compiler's own has asked the CPU.
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") ? 1 : 0;
#else
  return 0;
#endif
}
