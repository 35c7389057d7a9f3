//===- Arguments.cpp - The command line of weft profile -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arguments.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace llvm;
using namespace weft::profile;

static constexpr StringLiteral Help =
    R"(Usage: weft profile [options] -- PROGRAM [ARGUMENTS]
       weft profile [options] --input=FILE.json

Runs any x86-64 program and reports which loops its time goes to. For code built
with Weft, it adds what Weft did to each, or what stopped it. The program's
output and exit status pass through.

Options:
  --format=NAME     text, json, csv or html; by default, FILE's extension
  -o FILE           where the report goes, or - for standard output; may be
                    repeated. Without it, text goes to standard error and other
                    formats to weft-profile.NAME; with --input, all go to
                    standard output
  --threshold=P     leave out loops with under P% inclusive coverage (0.01)
  --rows=N|all      rows in each table of the text (20)
  --input=FILE      report a stored JSON profile, and run nothing
  --compare=FILE    compare with the earlier run in a stored JSON profile
  --count           run the program again, silently, to count for GFLOP/s
  --sampler=NAME    perf, timer, or auto: perf events unless they are denied
  --frequency=HZ    samples a second on each thread, with perf events (500)
  --cpu=NAME        the processor for the static columns, as for -march (native)

Columns:
)";

namespace {
struct Format {
  StringLiteral Name;
  void (*Write)(const Report &, raw_ostream &);
};

/// Options whose meaning depends on the others.
struct Unsettled {
  const Format *Chosen = nullptr;
  std::vector<StringRef> Paths;
  /// The last that was given of those which only a run uses.
  StringRef ForRun;
};
} // namespace

static constexpr std::array Formats = {
    Format{"text", writeText}, Format{"json", writeJson},
    Format{"csv", writeCsv}, Format{"html", writeHtml}};

void weft::profile::printHelp(raw_ostream &OS) {
  OS << Help;
  for (const ColumnInfo &C : Columns)
    OS << "  " << left_justify(C.Title, 9) << C.Meaning << '\n';
}

static const Format *formatNamed(StringRef Name) {
  const auto *It = find_if(Formats, [&](const Format &F) {
    return Name.equals_insensitive(F.Name);
  });
  return It == Formats.end() ? nullptr : It;
}

/// Returns what the value should have been, if it is wrong.
using Apply = StringRef (*)(StringRef Value, Arguments &, Unsettled &);

static StringRef applyThreshold(StringRef Value, Arguments &Args, Unsettled &) {
  double Percent = -1;
  Value.consume_back("%");
  if (!to_float(Value, Percent) || !(Percent >= 0 && Percent <= 100))
    return "a percentage, such as 0.5";
  Args.Threshold = Percent;
  return "";
}

static StringRef applyRows(StringRef Value, Arguments &Args, Unsettled &) {
  size_t Rows = SIZE_MAX;
  if (Value != "all" && (!to_integer(Value, Rows, 10) || Rows == 0))
    return "a positive whole number, or all";
  Args.MaxRows = Rows;
  return "";
}

static StringRef applySampler(StringRef Value, Arguments &Args, Unsettled &) {
  Args.Run.Sampler = Value == "perf"    ? SamplerChoice::PerfEvents
                     : Value == "timer" ? SamplerChoice::Timer
                                        : SamplerChoice::Automatic;
  return is_contained({"perf", "timer", "auto"}, Value) ? ""
                                                        : "perf, timer or auto";
}

static StringRef applyFrequency(StringRef Value, Arguments &Args, Unsettled &) {
  unsigned &Hertz = Args.Run.Frequency;
  return to_integer(Value, Hertz, 10) && Hertz >= 1 && Hertz <= 10000
             ? ""
             : "a whole number from 1 to 10000";
}

static StringRef applyFormat(StringRef Value, Arguments &, Unsettled &Open) {
  Open.Chosen = formatNamed(Value);
  return Open.Chosen ? "" : "text, json, csv or html";
}

static StringRef applyOutput(StringRef Value, Arguments &, Unsettled &Open) {
  Open.Paths.push_back(Value);
  return "";
}

template <std::string Arguments::*Field>
static StringRef applyPath(StringRef Value, Arguments &Args, Unsettled &) {
  Args.*Field = Value;
  return "";
}

static StringRef applyCpu(StringRef Value, Arguments &Args, Unsettled &) {
  Args.Run.Cpu = Value;
  return "";
}

static constexpr std::array<std::pair<StringLiteral, Apply>, 9> ValueOptions = {
    {
        {"--format", applyFormat},
        {"-o", applyOutput},
        {"--threshold", applyThreshold},
        {"--rows", applyRows},
        {"--input", applyPath<&Arguments::Input>},
        {"--compare", applyPath<&Arguments::Baseline>},
        {"--sampler", applySampler},
        {"--frequency", applyFrequency},
        {"--cpu", applyCpu},
    }};

/// Null unless mpirun has started this process.
static const char *ownRank() {
  for (const char *Variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
    if (const char *Rank = std::getenv(Variable))
      return Rank;
  return nullptr;
}

/// Every rank has the same command line, but needs a file of its own.
static std::string forThisRank(StringRef Path) {
  if (!ownRank() || Path == "-" || Path.starts_with("/dev/"))
    return Path.str();
  StringRef Extension = sys::path::extension(Path);
  return (Path.drop_back(Extension.size()) + ".rank" + ownRank() + Extension)
      .str();
}

static Error settle(const Unsettled &Open, Arguments &Args) {
  bool Runs = Args.Input.empty();
  if (Runs == Args.Run.Command.empty())
    return createStringError(Runs ? "no program given"
                                  : "give a program or --input, but not both");
  if (!Runs && !Open.ForRun.empty())
    return createStringError(Open.ForRun +
                             " has no effect on a stored profile");
  if (Args.Run.CountOperations && ownRank())
    return createStringError("--count cannot start a rank again; put weft "
                             "profile in front of mpirun");
  for (StringRef Path : Open.Paths) {
    const Format *Own =
        Open.Chosen ? Open.Chosen : formatNamed(Path.rsplit('.').second);
    Args.Outputs.push_back(
        {Own ? Own->Write : writeText, Runs ? forThisRank(Path) : Path.str()});
  }
  const Format &Only = Open.Chosen ? *Open.Chosen : Formats.front();
  if (Open.Paths.empty())
    Args.Outputs.push_back(
        {Only.Write, !Runs ? "-"
                     : Only.Write == writeText
                         ? ""
                         : forThisRank(("weft-profile." + Only.Name).str())});
  return Error::success();
}

Expected<Arguments> weft::profile::parseArguments(ArrayRef<StringRef> Words) {
  Arguments Args;
  Unsettled Open;
  while (!Words.empty() && Words.front().starts_with("-")) {
    StringRef Word = Words.consume_front();
    if (Word == "--")
      break;
    if (Word == "--help" || Word == "-h") {
      Args.WantsHelp = true;
      return Args;
    }
    StringRef Name = Word.split('=').first, Value = Word.split('=').second;
    if (is_contained({"--count", "--sampler", "--frequency", "--cpu"}, Name))
      Open.ForRun = Name;
    if (Word == "--count") {
      Args.Run.CountOperations = true;
      continue;
    }
    const auto *Option =
        find_if(ValueOptions, [&](const auto &O) { return O.first == Name; });
    if (Option == ValueOptions.end())
      return createStringError("unknown option '" + Word + "'");
    if (Name == Word && !Words.empty() && Words.front() != "--")
      Value = Words.consume_front();
    if (Value.empty())
      return createStringError(Name + " needs a value");
    if (StringRef Valid = Option->second(Value, Args, Open); !Valid.empty())
      return createStringError("invalid " + Name + " '" + Value +
                               "': expected " + Valid);
  }
  Args.Run.Command.assign(Words.begin(), Words.end());
  if (Error E = settle(Open, Args))
    return E;
  return Args;
}
