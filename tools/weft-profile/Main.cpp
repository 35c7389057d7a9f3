//===- Main.cpp - The program behind weft profile -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"

#include "weft/Support/TextFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft::profile;

/// The last two are as in the shell.
static constexpr int OwnFailure = 2, CannotRun = 126, NotFound = 127;

static int fail(Error E) {
  int Status = OwnFailure;
  handleAllErrors(std::move(E), [&](const ErrorInfoBase &Info) {
    errs() << "weft: error: " << Info.message() << '\n';
    if (Info.isA<LaunchError>())
      Status = Info.convertToErrorCode() == std::errc::no_such_file_or_directory
                   ? NotFound
                   : CannotRun;
  });
  return Status;
}

static Expected<Profile> load(const std::string &Path) {
  constexpr size_t MaxBytes = size_t{256} << 20U;
  Expected<std::string> Text =
      weft::readTextFile(Path == "-" ? "/dev/stdin" : Path, MaxBytes);
  Expected<Profile> Stored = Text ? readJson(*Text) : Text.takeError();
  if (!Stored)
    return createFileError(Path, Stored.takeError());
  return Stored;
}

static bool isFile(const Output &To) {
  return !To.Path.empty() && To.Path != "-";
}

static Error cannotWrite(const Output &To, std::error_code Why) {
  return createStringError("cannot write '" + To.Path + "': " + Why.message());
}

/// A long run should not end in finding that its report has nowhere to go.
static Error checkWritable(const Output &To, const Arguments &Args) {
  if (!isFile(To))
    return Error::success();
  if (sys::fs::is_directory(To.Path))
    return cannotWrite(To, std::make_error_code(std::errc::is_a_directory));
  for (const std::string &Read : {Args.Input, Args.Baseline})
    if (To.Write != writeJson && sys::fs::equivalent(Read, To.Path))
      return createStringError("the report would replace the profile '" + Read +
                               "'");
  StringRef Directory = sys::path::parent_path(To.Path);
  StringRef Existing = sys::fs::exists(To.Path) ? StringRef(To.Path)
                       : Directory.empty()      ? "."
                                                : Directory;
  std::error_code Why = sys::fs::access(Existing, sys::fs::AccessMode::Write);
  return Why ? cannotWrite(To, Why) : Error::success();
}

static Error write(const Report &R, const Output &To) {
  // In one piece, so that ranks which share a terminal do not mix their lines.
  std::string Text;
  raw_string_ostream Buffer(Text);
  To.Write(R, Buffer);
  if (To.Path.empty()) {
    errs() << "\n" + Text;
    return Error::success();
  }
  std::error_code Why;
  raw_fd_ostream OS(To.Path, Why);
  if (Why)
    return cannotWrite(To, Why);
  (OS << Text).flush();
  Why = OS.error();
  OS.clear_error();
  return Why ? cannotWrite(To, Why) : Error::success();
}

static int run(const Arguments &Args) {
  for (const Output &To : Args.Outputs)
    if (Error E = checkWritable(To, Args))
      return fail(std::move(E));
  std::optional<Profile> Baseline;
  if (!Args.Baseline.empty())
    if (Error E = load(Args.Baseline).moveInto(Baseline))
      return fail(std::move(E));
  bool Runs = Args.Input.empty();
  Expected<Profile> Data = Runs ? profileProgram(Args.Run) : load(Args.Input);
  if (!Data)
    return fail(Data.takeError());

  Report R{*Data};
  R.Threshold = Args.Threshold.value_or(R.Threshold);
  R.MaxRows = Args.MaxRows.value_or(R.MaxRows);
  std::optional<Comparison> Compared;
  if (Baseline)
    R.Compared = &Compared.emplace(compare(*Baseline, *Data));
  int Status = 0;
  for (const Output &To : Args.Outputs)
    if (Error E = write(R, To))
      Status = fail(std::move(E));
    else if (Runs && isFile(To))
      errs() << "weft: wrote " + To.Path + "\n";
  if (Runs && (Data->Run.Signal || Data->Run.ExitStatus != 0))
    exitAs(Data->Run);
  // LLVM would turn a closed stream into status 1.
  errs().clear_error();
  return Status;
}

int main(int Argc, char **Argv) {
  Expected<Arguments> Args =
      parseArguments(std::vector<StringRef>(Argv + 1, Argv + Argc));
  if (!Args)
    return fail(createStringError(toString(Args.takeError()) +
                                  "; see 'weft profile --help'"));
  if (!Args->WantsHelp)
    return run(*Args);
  printHelp(outs());
  return 0;
}
