//===- SystemCall.h - Calls the kernel past the C library -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A C program may have a read or close of its own, which then stands in for the
// C library's everywhere. So the runtime calls no function with such a name.
// These calls are also no cancellation points.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_SYSTEMCALL_H
#define WEFT_RUNTIME_SYSTEMCALL_H

#include <array>
#include <cstdint>
#include <sys/syscall.h>

namespace weft::rt {

int64_t callSystemWith(int64_t Number, const std::array<int64_t, 4> &Arguments);

/// Like syscall: a failure returns -1 and sets errno.
template <typename... Types>
int64_t callSystem(int64_t Number, Types... Arguments) {
  // The cast must take pointers and integers alike.
  return callSystemWith(Number, {(int64_t)Arguments...});
}

} // namespace weft::rt

#endif // WEFT_RUNTIME_SYSTEMCALL_H
