//===- Audit.cpp - What weft fp64 does ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/Audit.h"
#include "Baseline.h"
#include "Inputs.h"
#include "Reports.h"
#include "Text.h"
#include "weft/Fp64/AllowList.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

static std::error_code printTo(raw_fd_ostream &OS,
                               function_ref<void(raw_ostream &)> Print) {
  Print(OS);
  OS.flush();
  std::error_code Code = OS.error();
  OS.clear_error();
  return Code;
}

/// Leaves either the old file or all of the new one.
static std::error_code replaceFile(StringRef Path,
                                   function_ref<void(raw_ostream &)> Print) {
  SmallString<256> Real;
  if (sys::fs::real_path(Path, Real))
    Real = Path;
  auto Draft = sys::fs::TempFile::create(Real + ".%%%%%%.tmp");
  if (!Draft)
    return errorToErrorCode(Draft.takeError());
  raw_fd_ostream OS(Draft->FD, /*shouldClose=*/false);
  std::error_code Code = printTo(OS, Print);
  if (!Code)
    return errorToErrorCode(Draft->keep(Real));
  consumeError(Draft->discard());
  return Code;
}

static Error write(StringRef Path, function_ref<void(raw_ostream &)> Print) {
  std::error_code Code;
  if (Path != "-" && (sys::fs::is_regular_file(Path) || !sys::fs::exists(Path)))
    Code = replaceFile(Path, Print);
  else if (raw_fd_ostream OS(Path, Code); !Code)
    Code = printTo(OS, Print);
  return Code ? errorAt(Path == "-" ? "<stdout>" : Path, 0,
                        "cannot write it: " + Code.message())
              : Error::success();
}

static void print(const Report &R, Format As, raw_ostream &OS) {
  switch (As) {
  case Format::Text:
    return printText(R, OS);
  case Format::Json:
    return printJson(R, OS);
  case Format::GitHub:
    return printGitHub(R, OS);
  case Format::Sarif:
    return printSarif(R, OS);
  }
}

/// Before the inputs, which may take a while.
static Error readSettings(const AuditOptions &Opts, AllowList &Allowed,
                          Baseline &Known) {
  for (const std::string &Path : Opts.AllowLists)
    if (Error E = Allowed.read(Path))
      return E;
  for (const std::string &Input :
       concat<const std::string>(Opts.AllowLists, ArrayRef(Opts.Baseline)))
    if (sys::fs::equivalent(Input, Opts.Output))
      return errorAt(Input, 0, "it is both an input and the output");
  if (!Opts.NewBaseline.empty())
    return Baseline::checkReplaceable(Opts.NewBaseline);
  return Opts.Baseline.empty() ? Error::success()
                               : Baseline::read(Opts.Baseline).moveInto(Known);
}

Expected<size_t> fp64::audit(const AuditOptions &Opts, raw_ostream &Warnings) {
  AllowList Allowed;
  Baseline Known;
  if (Error E = readSettings(Opts, Allowed, Known))
    return E;
  Tally Counted;
  if (Error E = readInputs(Opts.Inputs, Opts.Output, Counted, Warnings))
    return E;

  Findings Found(Counted, Opts.Paths, Allowed, Opts.CountMoves);
  if (!Opts.NewBaseline.empty()) {
    Known = Baseline(Found);
    if (Error E =
            write(Opts.NewBaseline, [&](raw_ostream &OS) { Known.print(OS); }))
      return E;
    if (sys::fs::equivalent(Opts.NewBaseline, Opts.Output))
      return errorAt(Opts.Output, 0,
                     "it is both the new baseline and the output");
  }
  size_t Matched = Known.size() == 0 ? 0 : Known.subtractFrom(Found);

  Report R = {Found, Counted.units().size(), Matched, Known.size() - Matched};
  if (Error E =
          write(Opts.Output, [&](raw_ostream &OS) { print(R, Opts.As, OS); }))
    return E;
  return Found.size();
}
