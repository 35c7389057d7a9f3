//===- Tune.h - Search for a program's fastest schedules ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TUNE_TUNE_H
#define WEFT_TUNE_TUNE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <string>
#include <vector>

namespace weft::tune {

struct Settings {
  /// Shell commands. The build must compile the hot files every time.
  std::string Build, Run;
  std::string Database = "weft.tuning";
  double BudgetSeconds = 300;
  unsigned Repeats = 3;
  /// Files that a run writes, which count as its output.
  std::vector<std::string> Outputs;
  /// Lines of output that match one of these do not count.
  std::vector<std::string> Ignored;
};

/// Tunes until the budget is spent or the user interrupts, and stores what
/// beats the default. Returns whether it was interrupted.
llvm::Expected<bool> tune(const Settings &Given, llvm::raw_ostream &Report);

} // namespace weft::tune

#endif // WEFT_TUNE_TUNE_H
