//===- Environment.h - Weft's own variables -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_ENVIRONMENT_H
#define WEFT_RUNTIME_ENVIRONMENT_H

#include <cstdlib>

namespace weft::rt {

/// An empty variable counts as unset, as does any in a set-user-ID program.
inline const char *readVariable(const char *Name) {
  const char *Value = secure_getenv(Name);
  return Value && *Value != '\0' ? Value : nullptr;
}

} // namespace weft::rt

#endif // WEFT_RUNTIME_ENVIRONMENT_H
