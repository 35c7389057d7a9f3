//===- ErrnoKeeper.h - Restores errno at the end of a scope ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_ERRNOKEEPER_H
#define WEFT_RUNTIME_ERRNOKEEPER_H

#include <cerrno>

namespace weft::rt {

class ErrnoKeeper {
public:
  ErrnoKeeper() = default;
  ErrnoKeeper(const ErrnoKeeper &) = delete;
  ErrnoKeeper &operator=(const ErrnoKeeper &) = delete;
  ~ErrnoKeeper() { errno = Saved; }

private:
  int Saved = errno;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_ERRNOKEEPER_H
