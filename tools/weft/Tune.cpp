//===- Tune.cpp - weft tune -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Tune/Tune.h"
#include "Subcommands.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace weft;

static constexpr StringLiteral Help =
    R"(Usage: weft tune --build=COMMAND --run=COMMAND [options]

Searches for faster schedules of a program's hot loop nests, and stores those
that beat the default and give the same output. Ctrl-C keeps what it has found.

Options:
  --build=COMMAND   compiles with Weft's drivers every time, as 'make -B' does
  --run=COMMAND     a short, typical run; its standard output is compared
  --budget=SECONDS  how long to search (default: 300)
  --database=FILE   where the winners go (default: weft.tuning)
  --output=FILE     also compare this file, which the run writes
  --ignore=REGEX    do not compare lines that match, such as timings
  --repeats=N       runs of each candidate (default: 3)

Then build with --weft-tuning=FILE, or with WEFT_TUNING=FILE set.
)";

static constexpr int InterruptedStatus = 130;

/// Returns what is wrong with \p Value.
static StringRef apply(StringRef Name, StringRef Value, tune::Settings &Given) {
  if (Name == "--budget")
    return Value.getAsDouble(Given.BudgetSeconds) || !(Given.BudgetSeconds > 0)
               ? "needs a positive number of seconds"
               : "";
  if (Name == "--repeats")
    return Value.getAsInteger(10, Given.Repeats) || Given.Repeats == 0
               ? "needs a positive integer"
               : "";
  (Name == "--build"      ? Given.Build
   : Name == "--run"      ? Given.Run
   : Name == "--database" ? Given.Database
   : Name == "--output"   ? Given.Outputs.emplace_back()
                          : Given.Ignored.emplace_back()) = Value;
  return Value.empty() ? "needs a value" : "";
}

int tool::runTune(ArrayRef<StringRef> Arguments) {
  tune::Settings Given;
  while (!Arguments.empty()) {
    StringRef Argument = Arguments.consume_front();
    if (Argument == "--help" || Argument == "-h") {
      outs() << Help;
      return 0;
    }
    auto [Name, Value] = Argument.split('=');
    if (!is_contained({"--build", "--run", "--budget", "--database", "--output",
                       "--ignore", "--repeats"},
                      Name))
      return reportUsageError("weft tune",
                              "unknown argument '" + Argument + "'");
    if (Name == Argument && !Arguments.empty())
      Value = Arguments.consume_front();
    if (StringRef Problem = apply(Name, Value, Given); !Problem.empty())
      return reportUsageError("weft tune", Name + " " + Problem);
  }
  if (Given.Build.empty() || Given.Run.empty())
    return reportUsageError("weft tune", "--build and --run are both needed");

  Expected<bool> WasInterrupted = tune::tune(Given, outs());
  if (!WasInterrupted) {
    errs() << "weft: error: " << toString(WasInterrupted.takeError()) << '\n';
    return 1;
  }
  if (*WasInterrupted)
    errs() << "weft: interrupted; build the program again before you use it\n";
  return *WasInterrupted ? InterruptedStatus : 0;
}
