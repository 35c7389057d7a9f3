//===- Options.cpp - The user's options -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Plugin/Options.h"

#include <algorithm>
#include <charconv>
#include <limits>

using namespace weft;

namespace {

/// What is wrong with a value, or nothing.
using Problem = std::optional<std::string>;

struct OptionInfo {
  std::string_view Name;
  /// How the help text shows the value; empty for a flag.
  std::string_view Value;
  std::string_view Help;
  Problem (*Apply)(std::string_view Value, Options &Opts);
};

} // namespace

static std::string quote(std::string_view Text) {
  return "'" + std::string(Text) + "'";
}

static std::vector<std::string_view> splitList(std::string_view List) {
  std::vector<std::string_view> Items;
  for (size_t Begin = 0; Begin <= List.size();) {
    size_t End = std::min(List.find(',', Begin), List.size());
    Items.push_back(List.substr(Begin, End - Begin));
    Begin = End + 1;
  }
  return Items;
}

static std::optional<uint64_t> parseNumber(std::string_view Text) {
  uint64_t Number = 0;
  const char *Begin = Text.data();
  const char *End = Begin + Text.size();
  auto [Stop, Error] = std::from_chars(Begin, End, Number);
  if (Error != std::errc() || Stop != End)
    return std::nullopt;
  return Number;
}

static std::optional<uint64_t> parseBytes(std::string_view Text) {
  uint64_t Unit = 1;
  char Suffix = Text.empty() ? '\0' : Text.back();
  if (Suffix == 'K' || Suffix == 'k')
    Unit = 1U << 10U;
  else if (Suffix == 'M' || Suffix == 'm')
    Unit = 1U << 20U;
  if (Unit != 1)
    Text.remove_suffix(1);

  std::optional<uint64_t> Number = parseNumber(Text);
  if (!Number || *Number > std::numeric_limits<int64_t>::max() / Unit)
    return std::nullopt;
  return *Number * Unit;
}

static bool contains(const std::vector<std::string_view> &Items,
                     std::string_view Item) {
  return std::find(Items.begin(), Items.end(), Item) != Items.end();
}

static Problem applyTarget(std::string_view Value, Options &Opts) {
  const std::string Valid =
      "; valid targets are cpu, serial, cuda, rocm, emulator, mpi";
  std::vector<std::string_view> Targets = splitList(Value);
  for (std::string_view Target : Targets) {
    if (!contains({"cpu", "serial", "cuda", "rocm", "emulator", "mpi"}, Target))
      return "unknown target " + quote(Target) + Valid;
  }
  Opts.Devices.Cuda = contains(Targets, "cuda");
  Opts.Devices.Rocm = contains(Targets, "rocm");
  Opts.Devices.Emulator = contains(Targets, "emulator");
  Opts.UseThreads = contains(Targets, "cpu") || !contains(Targets, "serial");
  Opts.UseRanks = contains(Targets, "mpi");
  Opts.UseRuntime = Opts.UseThreads || Opts.UseRanks || Opts.Devices.any();
  return std::nullopt;
}

/// Only LLVM knows which names are valid; see checkArchitectures.
static Problem applyArch(std::string_view Value, Options &Opts) {
  std::vector<std::string_view> Names = splitList(Value);
  if (contains(Names, ""))
    return "an architecture's name is empty";
  Opts.Devices.Architectures.assign(Names.begin(), Names.end());
  return std::nullopt;
}

static Problem applyDeviceMath(std::string_view /*Value*/, Options &Opts) {
  Opts.Devices.DeviceMath = true;
  return std::nullopt;
}

template <std::string DeviceOptions::*Directory>
static Problem applyDirectory(std::string_view Value, Options &Opts) {
  Opts.Devices.*Directory = Value;
  return std::nullopt;
}

static Problem applyFp64(std::string_view Value, Options &Opts) {
  using Severity = fp64::PassOptions::Severity;
  if (!contains({"off", "warn", "error"}, Value))
    return "valid levels are warn, error and off";
  Opts.Devices.Fp64.Level = Value == "off"    ? Severity::Off
                            : Value == "warn" ? Severity::Warn
                                              : Severity::Error;
  return std::nullopt;
}

static Problem applyFp64Allow(std::string_view Value, Options &Opts) {
  Opts.Devices.Fp64.AllowList = Value;
  return std::nullopt;
}

static Problem applyFp64NoMoves(std::string_view /*Value*/, Options &Opts) {
  Opts.Devices.Fp64.CountMoves = false;
  return std::nullopt;
}

static Problem applyReassociate(std::string_view /*Value*/, Options &Opts) {
  Opts.Reassociate = true;
  return std::nullopt;
}

static Problem applyBlas(std::string_view /*Value*/, Options &Opts) {
  Opts.UseBlas = true;
  return std::nullopt;
}

static Problem applyLibmvec(std::string_view Value, Options &Opts) {
  if (!contains({"none", "2.22", "2.35"}, Value))
    return "valid versions are 2.22, 2.35 and none";
  Opts.VectorLibrary = Value == "none"   ? Libmvec::None
                       : Value == "2.22" ? Libmvec::Glibc222
                                         : Libmvec::Glibc235;
  return std::nullopt;
}

template <std::string Options::*Path>
static Problem applyPath(std::string_view Value, Options &Opts) {
  Opts.*Path = Value;
  return std::nullopt;
}

static Problem applyNotes(std::string_view Value, Options &Opts) {
  if (!contains({"all", "regions", "none"}, Value))
    return "valid values are all, regions and none";
  Opts.Notes = Value == "all"    ? NoteScope::All
               : Value == "none" ? NoteScope::None
                                 : NoteScope::Regions;
  return std::nullopt;
}

static Problem applySkip(std::string_view Value, Options &Opts) {
  std::vector<std::string_view> Names = splitList(Value);
  if (contains(Names, ""))
    return "a function name is empty";
  for (std::string_view Name : Names) {
    size_t Colon = Name.rfind(':');
    if (Colon == std::string_view::npos || Name.find("::") < Name.size())
      Opts.SkippedFunctions.emplace_back(Name);
    else if (uint64_t Line = parseNumber(Name.substr(Colon + 1)).value_or(0);
             Line > 0 && Colon > 0)
      Opts.SkippedLoops.push_back({std::string(Name.substr(0, Colon)), Line});
    else
      return quote(Name) + " is neither a function nor FILE:LINE";
  }
  return std::nullopt;
}

static Problem applySteps(std::string_view Value, Options &Opts) {
  StepSet Steps;
  if (Value == "none") {
    Opts.Steps = Steps;
    return std::nullopt;
  }
  for (std::string_view Name : splitList(Value)) {
    const auto *Found = std::find(StepNames.begin(), StepNames.end(), Name);
    if (Found == StepNames.end()) {
      std::string Message = "unknown step " + quote(Name) + "; valid steps are";
      for (std::string_view Valid : StepNames)
        Message.append(" ").append(Valid).append(",");
      return Message + " or none";
    }
    Steps.insert(static_cast<Step>(Found - StepNames.begin()));
  }
  Opts.Steps = Steps;
  return std::nullopt;
}

static Problem applyCache(std::string_view Value, Options &Opts) {
  std::vector<std::string_view> Sizes = splitList(Value);
  decltype(Opts.CacheBytes) CacheBytes = {};
  if (Sizes.size() > CacheBytes.size())
    return "there are at most three cache levels";
  for (size_t Level = 0; Level < Sizes.size(); ++Level) {
    std::optional<uint64_t> Bytes = parseBytes(Sizes[Level]);
    if (!Bytes)
      return quote(Sizes[Level]) + " is not a size such as 32768, 32K or 8M";
    CacheBytes[Level] = *Bytes;
  }
  Opts.CacheBytes = CacheBytes;
  return std::nullopt;
}

static Problem applyBudget(std::string_view Value, Options &Opts) {
  // isl would take a budget of 0 to mean no limit.
  uint64_t Budget = parseNumber(Value).value_or(0);
  if (Budget == 0)
    return quote(Value) + " is not a positive integer";
  Opts.Budget = Budget;
  return std::nullopt;
}

static Problem applyStress(std::string_view Value, Options &Opts) {
  std::optional<uint64_t> Seed = parseNumber(Value);
  if (!Seed)
    return quote(Value) + " is not a non-negative integer";
  Opts.Stress = Seed;
  return std::nullopt;
}

static constexpr std::array<OptionInfo, 22> OptionTable = {{
    {"target", "TARGET,...", "cpu (default), serial, cuda, rocm, emulator, mpi",
     applyTarget},
    {"arch", "NAME,...", "GPU architectures, such as sm_90,gfx942", applyArch},
    {"device-math", "", "allow a GPU's own maths library", applyDeviceMath},
    {"cuda-path", "DIR", "where the CUDA Toolkit is",
     applyDirectory<&DeviceOptions::CudaPath>},
    {"rocm-path", "DIR", "where ROCm is",
     applyDirectory<&DeviceOptions::RocmPath>},
    {"keep-device-code", "DIR", "write kernels' IR and GPU code into DIR",
     applyDirectory<&DeviceOptions::KeepDir>},
    {"fp64", "LEVEL", "double precision in GPU code: warn, error or off",
     applyFp64},
    {"fp64-allow", "FILE", "an allow-list for that audit", applyFp64Allow},
    {"fp64-no-moves", "", "leave loads, stores and moves out of it",
     applyFp64NoMoves},
    {"reassociate", "", "allow floating-point sums to be reordered",
     applyReassociate},
    {"blas", "", "let matrix products call CBLAS, cuBLAS or hipBLAS",
     applyBlas},
    {"libmvec", "VERSION", "glibc's vector maths: 2.35, 2.22 or none",
     applyLibmvec},
    {"dump-graph", "DIR", "write each region's graph into DIR",
     applyPath<&Options::DumpGraphDir>},
    {"schedule", "FILE", "replay the steps in FILE",
     applyPath<&Options::ScheduleFile>},
    {"tuning", "FILE", "use the schedules that weft tune stored in FILE",
     applyPath<&Options::TuningFile>},
    {"trial", "DIR", "what weft tune builds its candidates with",
     applyPath<&Options::TrialDir>},
    {"notes", "WHICH",
     "objects with notes for weft profile: all, regions, none", applyNotes},
    {"skip", "FUNCTION,...", "functions, or loops at FILE:LINE, to leave alone",
     applySkip},
    {"steps", "STEP,...", "use only these scheduling steps", applySteps},
    {"cache", "L1,L2,L3", "cache sizes in bytes, K or M; 0 for the target's",
     applyCache},
    {"budget", "N", "the isl operations that one nest may take", applyBudget},
    {"stress", "N", "testing: take every nest, with schedule number N",
     applyStress},
}};

static std::string getUsage(const OptionInfo &Info) {
  std::string Usage(Info.Name);
  if (!Info.Value.empty())
    Usage.append("=").append(Info.Value);
  return Usage;
}

static std::string listOptions() {
  std::string List = "valid options are";
  for (const OptionInfo &Info : OptionTable)
    List.append(&Info == OptionTable.data() ? " " : ", ")
        .append(getUsage(Info));
  return List;
}

std::optional<std::string> weft::applyOption(std::string_view Text,
                                             Options &Opts) {
  size_t Equals = Text.find('=');
  bool HasValue = Equals != std::string_view::npos;
  std::string_view Name = Text.substr(0, Equals);
  std::string_view Value = HasValue ? Text.substr(Equals + 1) : "";

  const auto *Info =
      std::find_if(OptionTable.begin(), OptionTable.end(),
                   [&](const OptionInfo &Entry) { return Entry.Name == Name; });
  if (Info == OptionTable.end())
    return "unknown option " + quote(Name) + "; " + listOptions();

  Problem Cause;
  if (Info->Value.empty() && HasValue)
    Cause = "it takes no value";
  else if (!Info->Value.empty() && Value.empty())
    Cause = "it needs a value";
  else
    Cause = Info->Apply(Value, Opts);
  if (!Cause)
    return std::nullopt;
  return "invalid option " + quote(Text) + ": " + *Cause + "; " + listOptions();
}

std::string weft::describeOptions(std::string_view Prefix) {
  constexpr size_t UsageWidth = 22;
  std::string Text;
  for (const OptionInfo &Info : OptionTable) {
    std::string Usage = getUsage(Info);
    Usage.resize(std::max(UsageWidth, Usage.size() + 2), ' ');
    Text.append("  ").append(Prefix).append(Usage).append(Info.Help) += '\n';
  }
  return Text;
}
