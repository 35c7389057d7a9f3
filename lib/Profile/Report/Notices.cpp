//===- Notices.cpp - What limits a report, and what would help ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Notices.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft::profile;

/// A module with less of the time is not worth a notice.
static constexpr double MinPercent = 2;
static constexpr uint64_t FewSamples = 100;

static void addSamplingNotices(const Recording &Run, Profile &P) {
  // The kernel's own figure is only good to some ticks.
  if (double Missed = Run.UserSeconds - P.Run.CpuSeconds;
      Missed > 0.1 + (Run.UserSeconds / 4))
    P.Notices.push_back(formatv(
        "the samples cover only {0:F2} s of {1:F2} s of user time, probably as "
        "threads or processes end before their first sample; perf events with "
        "a higher --frequency catch more",
        P.Run.CpuSeconds, Run.UserSeconds));
  else if (Run.Taken < FewSamples)
    P.Notices.emplace_back("with so few samples the figures are rough; give "
                           "the program more work");
  if (Run.Lost > 0)
    P.Notices.push_back(formatv("the kernel dropped {0} samples or mappings; a "
                                "lower --frequency would help",
                                Run.Lost));
  if (Run.CutShort * 20 > Run.Taken)
    P.Notices.push_back(
        formatv("{0}% of the stacks were over {1} KiB deep or had no unwind "
                "tables, so their outer loops lack that inclusive time",
                std::min<uint64_t>(100, 100 * Run.CutShort / Run.Taken),
                StackCopy::MaxBytes / 1024));
}

static void addFileNotices(const Attribution &Time, CodeIndex &Code,
                           Profile &P) {
  std::map<Binary *, double> Seconds;
  for (auto [Where, Spent] : Time.SecondsAt)
    Seconds[Where.File] += Spent;
  for (auto [File, Spent] : Seconds) {
    if (!File || 100 * Spent < MinPercent * Time.Total.Seconds)
      continue;
    if (!File->file())
      P.Notices.push_back("cannot look for loops in " + File->path() + ": " +
                          File->problem());
    else if (StringRef Problem = Code.verdictsOf(*File).Problem;
             !Problem.empty())
      P.Notices.push_back("some of Weft's notes in " + File->path() + " " +
                          Problem.str());
  }
}

/// The modules whose loops of some kind take a notable part of the time.
static std::string modulesWith(const Profile &P,
                               function_ref<bool(const LoopRow &)> IsOfKind) {
  std::map<StringRef, double> Percent;
  for (const LoopRow &Row : P.Loops)
    // System libraries are not the user's to rebuild.
    if (IsOfKind(Row) && !StringRef(Row.Module).starts_with("/usr/lib"))
      Percent[sys::path::filename(Row.Module)] +=
          Row.Values.valueOf(Column::Exclusive);
  std::vector<StringRef> Names;
  for (auto [Name, Share] : Percent)
    if (Share >= MinPercent)
      Names.push_back(Name);
  return join(Names, ", ");
}

static void addBuildNotices(const Attribution &Time, CodeIndex &Code,
                            Profile &P) {
  std::set<StringRef> WithNotes;
  for (const MachineLoop *L : make_first_range(Time.Loops))
    if (Binary &File = L->Function.File; !Code.verdictsOf(File).empty())
      WithNotes.insert(File.path());

  if (std::string Names =
          modulesWith(P, [](const LoopRow &Row) { return !Row.Source; });
      !Names.empty())
    P.Notices.push_back(
        "no debug information for loops of " + Names +
        "; -g would add source ranges, source text and inlined functions" +
        (WithNotes.empty() ? ""
                           : ", each loop's own verdict and Weft's graphs"));
  auto LacksVerdict = [&](const LoopRow &Row) {
    return !Row.Nest && (WithNotes.empty() || WithNotes.count(Row.Module));
  };
  if (std::string Names = modulesWith(P, LacksVerdict); !Names.empty())
    P.Notices.push_back("no verdict from Weft for loops of " + Names +
                        "; Weft's compilers with -g --weft-notes=all record "
                        "what they did to each nest, or what stopped them");
}

void weft::profile::addNotices(const Recording &Run, const Attribution &Time,
                               CodeIndex &Code, Profile &P) {
  addSamplingNotices(Run, P);
  addFileNotices(Time, Code, P);
  addBuildNotices(Time, Code, P);
}
