//===- External.cpp - Subcommands that are programs of their own ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `weft doctor` loads ROCm, which brings its own LLVM, so `weft` cannot link
// libLLVM. A subcommand that needs it is a separate program.
//
//===----------------------------------------------------------------------===//

#include "Subcommands.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cerrno>
#include <cstring>
#include <string>
#include <unistd.h>
#include <vector>

using namespace llvm;
using namespace weft;

/// As in the shell, so that no subcommand's own status is mistaken for these.
static constexpr int CannotRun = 126, NotFound = 127;

/// Returns only on failure.
static int execute(const std::string &Program, ArrayRef<StringRef> Arguments) {
  std::vector<std::string> Texts = {Program};
  Texts.insert(Texts.end(), Arguments.begin(), Arguments.end());
  std::vector<char *> Argv;
  Argv.reserve(Texts.size() + 1);
  for (std::string &Text : Texts)
    Argv.push_back(Text.data());
  Argv.push_back(nullptr);
  execv(Program.c_str(), Argv.data());
  const char *Cause = std::strerror(errno);
  errs() << "weft: error: cannot run '" << Program << "': " << Cause << '\n';
  return CannotRun;
}

int tool::runExternal(StringRef Name, ArrayRef<StringRef> Arguments) {
  std::string Self = sys::fs::getMainExecutable("weft", nullptr);
  StringRef Bin = sys::path::parent_path(Self);
  std::string Libexec = (sys::path::parent_path(Bin) + "/libexec").str();
  for (StringRef Directory : {Bin, StringRef(Libexec)}) {
    std::string Program = (Directory + "/weft-" + Name).str();
    if (sys::fs::exists(Program))
      return execute(Program, Arguments);
  }
  errs() << "weft: error: 'weft " << Name << "' needs the program weft-" << Name
         << ", which is in neither '" << Bin << "' nor '" << Libexec
         << "'; build or install Weft again\n";
  return NotFound;
}
