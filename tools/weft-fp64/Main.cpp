//===- Main.cpp - The arguments of weft fp64 ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/Audit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace weft::fp64;

// Exit statuses.
static constexpr int Clean = 0, HasFindings = 1, BadInput = 2;

static constexpr StringLiteral Help = R"(Usage: weft fp64 [options] FILE...

Reports each source line of GPU code that uses double precision. A FILE is PTX,
AMDGPU assembly, a code object, LLVM IR, an object, library or program built by
Weft or HIP, a folder of these, or - for standard input. For source lines,
compile with -lineinfo (nvcc) or -gline-tables-only (clang, Weft).

Options:
  --format=FORMAT         text (default), json, github or sarif
  -o FILE                 write the report to FILE
  --no-moves              leave out loads, stores and moves
  --path-map=OLD=NEW      replace the folder OLD at the start of paths
  --allow=FILE            leave out what FILE lists, one a line: PATH,
                          PATH:LINE, PATH:FIRST-LAST or function:NAME
  --baseline=FILE         report only the findings that FILE does not have
  --write-baseline=FILE   record all findings in FILE as known

The exit status is 0 if there are no findings, 1 if there are, and 2 if an input
or an argument is wrong.
)";

static Error applyValue(StringRef Name, StringRef Value, AuditOptions &Opts) {
  if (Value.empty())
    return createStringError(Name + " needs a value");
  if (Name == "--format") {
    auto As = StringSwitch<std::optional<Format>>(Value)
                  .Case("text", Format::Text)
                  .Case("json", Format::Json)
                  .Case("github", Format::GitHub)
                  .Case("sarif", Format::Sarif)
                  .Default(std::nullopt);
    if (!As)
      return createStringError(
          "unknown format '" + Value +
          "'; valid formats are text, json, github, sarif");
    Opts.As = *As;
  } else if (Name == "--path-map") {
    auto [From, To] = Value.split('=');
    if (From.empty() || !Value.contains('='))
      return createStringError("--path-map takes OLD=NEW, not '" + Value + "'");
    Opts.Paths.add(From, To);
  } else if (Name == "--allow") {
    Opts.AllowLists.push_back(Value.str());
  } else {
    (Name == "-o"           ? Opts.Output
     : Name == "--baseline" ? Opts.Baseline
                            : Opts.NewBaseline) = Value;
  }
  return Error::success();
}

static Error parseArguments(ArrayRef<StringRef> Arguments, AuditOptions &Opts) {
  bool OnlyFilesFollow = false;
  while (!Arguments.empty()) {
    StringRef Argument = Arguments.consume_front();
    auto [Name, Value] = Argument.split('=');
    if (OnlyFilesFollow || Argument == "-" || !Argument.starts_with("-")) {
      Opts.Inputs.push_back(Argument.str());
    } else if (Argument == "--") {
      OnlyFilesFollow = true;
    } else if (Argument == "--no-moves") {
      Opts.CountMoves = false;
    } else if (is_contained<StringRef>({"--format", "-o", "--path-map",
                                        "--allow", "--baseline",
                                        "--write-baseline"},
                                       Name)) {
      if (Name == Argument && !Arguments.empty())
        Value = Arguments.consume_front();
      if (Error E = applyValue(Name, Value, Opts))
        return E;
    } else {
      return createStringError("unknown option '" + Argument + "'");
    }
  }
  if (!Opts.Baseline.empty() && !Opts.NewBaseline.empty())
    return createStringError("give --baseline or --write-baseline, not both");
  return Opts.Inputs.empty() ? createStringError("no files given")
                             : Error::success();
}

int main(int Argc, char **Argv) {
  std::vector<StringRef> Arguments(Argv + 1, Argv + Argc);
  auto Options = make_range(Arguments.begin(), find(Arguments, "--"));
  if (is_contained(Options, "--help") || is_contained(Options, "-h")) {
    outs() << Help;
    return Clean;
  }
  AuditOptions Opts;
  if (Error E = parseArguments(Arguments, Opts)) {
    errs() << "weft: error: " << toString(std::move(E))
           << "; see 'weft fp64 --help'\n";
    return BadInput;
  }
  Expected<size_t> Count = audit(Opts, errs());
  if (Count)
    return *Count == 0 ? Clean : HasFindings;
  handleAllErrors(Count.takeError(), [](const ErrorInfoBase &Problem) {
    errs() << "weft: error: " << Problem.message() << '\n';
  });
  return BadInput;
}
