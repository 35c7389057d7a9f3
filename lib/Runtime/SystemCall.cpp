//===- SystemCall.cpp - Calls the kernel past the C library ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/SystemCall.h"

#include <cerrno>
#include <unistd.h>

int64_t weft::rt::callSystemWith(int64_t Number,
                                 const std::array<int64_t, 4> &Arguments) {
  auto [A, B, C, D] = Arguments;
#if defined(__x86_64__)
  register int64_t Fourth asm("r10") = D;
  int64_t Result = Number;
  asm volatile("syscall"
               : "+a"(Result)
               : "D"(A), "S"(B), "d"(C), "r"(Fourth)
               : "rcx", "r11", "memory");
  if (Result >= 0)
    return Result;
  errno = static_cast<int>(-Result);
  return -1;
#else
  return syscall(Number, A, B, C, D);
#endif
}
