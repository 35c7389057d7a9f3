//===- ReadFile.h - Reads a small file without allocating -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_READFILE_H
#define WEFT_RUNTIME_READFILE_H

#include "weft/Runtime/SystemCall.h"

#include <array>
#include <fcntl.h>

namespace weft::rt {

/// Leaves \p Text empty if the file cannot be read.
template <size_t Size>
void readFile(const char *Path, std::array<char, Size> &Text) {
  Text = {};
  int64_t File = callSystem(SYS_openat, AT_FDCWD, Path, O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return;
  if (callSystem(SYS_read, File, Text.data(), Size - 1) < 0)
    Text = {};
  callSystem(SYS_close, File);
}

} // namespace weft::rt

#endif // WEFT_RUNTIME_READFILE_H
