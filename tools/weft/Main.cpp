//===- Main.cpp - The weft command ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Subcommands.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <vector>

using namespace llvm;
using namespace weft::tool;

namespace {
struct Subcommand {
  StringLiteral Name, Summary;
  /// Null if the subcommand is a program of its own.
  int (*Run)(ArrayRef<StringRef> Arguments);
};
} // namespace

static constexpr std::array Subcommands = {
    Subcommand{"doctor",
               "say which toolchains and GPUs are here, and what to install",
               runDoctor},
    Subcommand{"fp64", "find double precision in GPU code", nullptr},
    Subcommand{"profile", "show which loops a program's time goes to", nullptr},
    Subcommand{"tune", "search for a program's fastest schedules", runTune},
};

int weft::tool::reportUsageError(StringRef Command, const Twine &Message) {
  errs() << "weft: error: " << Message << "; see '" << Command << " --help'\n";
  return 2;
}

static void printHelp() {
  outs() << "Usage: weft COMMAND [arguments]\n"
            "       weft --help | --version\n\n"
            "Commands:\n";
  for (const Subcommand &Command : Subcommands)
    outs() << "  " << left_justify(Command.Name, 10) << Command.Summary << '\n';
  outs() << "\nEach command takes --help. To compile, use weft-cc, weft-c++ or "
            "weft-fortran.\n";
}

int main(int Argc, char **Argv) {
  std::vector<StringRef> Arguments(Argv + 1, Argv + Argc);
  if (Arguments.empty())
    return reportUsageError("weft", "no command given");
  StringRef First = Arguments.front();
  if (First == "--help" || First == "-h") {
    printHelp();
    return 0;
  }
  if (First == "--version") {
    outs() << "Weft version " WEFT_VERSION "\n";
    return 0;
  }
  ArrayRef<StringRef> Rest = ArrayRef(Arguments).drop_front();
  for (const Subcommand &Command : Subcommands)
    if (First == Command.Name)
      return Command.Run ? Command.Run(Rest) : runExternal(First, Rest);
  StringRef Kind = First.starts_with("-") ? "option" : "command";
  return reportUsageError("weft", "unknown " + Kind + " '" + First + "'");
}
