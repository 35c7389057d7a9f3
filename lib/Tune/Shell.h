//===- Shell.h - Run the user's commands ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TUNE_SHELL_H
#define WEFT_LIB_TUNE_SHELL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace weft::tune {

/// From now on, SIGINT and SIGTERM end the running command, not this process.
void catchInterrupts();
bool isInterrupted();

double now();

struct Exit {
  /// As from waitpid.
  int Status;
  bool WasStopped;
  double Seconds;

  bool hasSucceeded() const { return Status == 0 && !WasStopped; }
};

/// Runs \p Command in a process group of its own, which is killed after \p
/// Limit seconds or at an interrupt. \p Variables are NAME=VALUE.
llvm::Expected<Exit> runShell(const std::string &Command,
                              llvm::ArrayRef<std::string> Variables,
                              const std::string &Stdout,
                              const std::string &Stderr,
                              std::optional<double> Limit);

} // namespace weft::tune

#endif // WEFT_LIB_TUNE_SHELL_H
