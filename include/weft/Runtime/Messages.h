//===- Messages.h - Errors and warnings -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_MESSAGES_H
#define WEFT_RUNTIME_MESSAGES_H

#include "weft/Runtime/Driver.h"

namespace weft::rt {

/// To standard error, past the program's buffer and its lock.
[[gnu::format(printf, 1, 2)]] void printMessage(const char *Format, ...);

/// Prints one line and ends the process with a failure status. Exit handlers do
/// not run, since they might use data that is lost.
[[noreturn, gnu::format(printf, 1, 2)]] void fatal(const char *Format, ...);

/// Prints one line, unless the process has had such a warning before.
[[gnu::format(printf, 1, 2)]] void warnOnce(const char *Format, ...);

[[gnu::format(printf, 2, 3)]] Status formatStatus(Status::Kind Kind,
                                                  const char *Format, ...);

} // namespace weft::rt

#endif // WEFT_RUNTIME_MESSAGES_H
