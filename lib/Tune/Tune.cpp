//===- Tune.cpp - Search for a program's fastest schedules ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each region has a clock of its own in a trial build, so one build and run
// tries a candidate for every hot region at once.
//
//===----------------------------------------------------------------------===//

#include "weft/Tune/Tune.h"

#include "Candidates.h"
#include "Database.h"
#include "Shell.h"
#include "Trials.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace weft;
using namespace weft::tune;

/// Of the time in all regions.
static constexpr double HotShare = 0.02;
/// A smaller gain may be noise.
static constexpr double Margin = 1.03;
/// A candidate that takes this many times the default's run is stopped.
static constexpr double Patience = 5;

namespace {
struct HotRegion {
  RegionSchedule Default, Best;
  RegionTime DefaultTime;
  double BestSeconds;
  Candidates Next;
  /// The database has another schedule for it, which this run has tried.
  bool WasStored = false;

  bool hasWinner() const { return BestSeconds * Margin < DefaultTime.Seconds; }
};

class Tuner {
public:
  Tuner(const Settings &Given, Trials &Runs, raw_ostream &Report)
      : Given(Given), Runs(Runs), Report(Report) {}

  Error run(const ScheduleFile &Stored);

private:
  Error measureDefault();
  std::optional<Measurement> measure();
  /// Returns the schedules that were new.
  std::vector<RegionSchedule> tryAll(const ScheduleFile &Wanted);
  void search();
  Error confirm();
  Error store();
  void showProgress(bool IsLast);

  const Settings &Given;
  Trials &Runs;
  raw_ostream &Report;
  ByRegion<HotRegion> Hot;
  Measurement Baseline;
  double Start = now(), TrialSeconds = 0;
  unsigned Tried = 0, Rejected = 0;
};
} // namespace

Error Tuner::measureDefault() {
  Expected<ByRegion<RegionSchedule>> Taken = Runs.build({});
  if (!Taken)
    return Taken.takeError();
  if (Taken->empty())
    return createStringError(
        "the build compiled no loop nest that Weft takes; it must use weft-cc, "
        "weft-c++ or weft-fortran with -O1 or above, and compile every time, "
        "as "
        "'make -B' does");
  if (Error E = Runs.measure(std::max(Given.Repeats, 2U), std::nullopt)
                    .moveInto(Baseline))
    return E;
  if (!Baseline.IsRepeatable)
    return createStringError(
        "two runs of the same build gave different output, so no candidate "
        "could be checked; leave out lines such as timings with --ignore");
  TrialSeconds = now() - Start;

  double Total = 0;
  for (const auto &[Key, Own] : Baseline.Times)
    Total += Own.Seconds;
  for (const auto &[Key, Own] : Baseline.Times)
    if (auto It = Taken->find(Key);
        It != Taken->end() && Own.Seconds >= HotShare * Total)
      Hot.emplace(Key, HotRegion{It->second, It->second, Own, Own.Seconds,
                                 Candidates(It->second)});
  if (Hot.empty())
    return createStringError(
        "the run used none of Weft's code for the host; its loops may be too "
        "small, or their guards may fail (see WEFT_STATS)");
  return Error::success();
}

/// Nothing if the program failed, or printed anything else than by default.
std::optional<Measurement> Tuner::measure() {
  std::optional<Measurement> Result = expectedToOptional(
      Runs.measure(Given.Repeats, Patience * Baseline.Seconds + 1));
  if (Result && Result->IsRepeatable &&
      Result->OutputHash == Baseline.OutputHash)
    return Result;
  return std::nullopt;
}

std::vector<RegionSchedule> Tuner::tryAll(const ScheduleFile &Wanted) {
  std::optional<ByRegion<RegionSchedule>> Taken =
      expectedToOptional(Runs.build(Wanted));
  if (!Taken)
    return {};
  std::vector<RegionSchedule> New;
  for (auto &[Key, Own] : Hot)
    if (auto It = Taken->find(Key);
        It != Taken->end() && Own.Next.isNew(It->second))
      New.push_back(It->second);
  if (New.empty())
    return {};
  std::optional<Measurement> Result = measure();
  if (isInterrupted())
    return {};
  Tried += New.size();
  Rejected += Result ? 0 : New.size();
  for (const RegionSchedule &Entry :
       Result ? ArrayRef(New) : ArrayRef<RegionSchedule>()) {
    HotRegion &Own = Hot.at(Entry.Key);
    // Runs that it left to the original loops would look free.
    if (const RegionTime &Time = Result->Times[Entry.Key];
        Time.Runs == Own.DefaultTime.Runs &&
        Time.Seconds * Margin < Own.BestSeconds) {
      Own.Best = Entry;
      Own.BestSeconds = Time.Seconds;
    }
  }
  return New;
}

void Tuner::showProgress(bool IsLast) {
  if (!errs().is_displayed())
    return;
  constexpr int Width = 30;
  double Before = 0, After = 0, Spent = now() - Start;
  for (const auto &[Key, Own] : Hot) {
    Before += Own.DefaultTime.Seconds;
    After += Own.BestSeconds;
  }
  int Full =
      IsLast ? Width : int(Width * std::min(Spent / Given.BudgetSeconds, 1.0));
  errs() << formatv("\r[{0}{1}] {2:F0} s of {3:F0}, {4} tried, {5:F2} times as "
                    "fast{6}",
                    std::string(Full, '#'), std::string(Width - Full, '.'),
                    Spent, Given.BudgetSeconds, Tried, Before / After,
                    IsLast ? "\n" : "");
}

void Tuner::search() {
  // One more trial, then two to confirm, and the last build.
  constexpr double Reserved = 3.5;
  while (!isInterrupted() &&
         now() - Start + Reserved * TrialSeconds < Given.BudgetSeconds) {
    showProgress(/*IsLast=*/false);
    ScheduleFile Wanted;
    for (auto &[Key, Own] : Hot)
      if (std::optional<RegionSchedule> Next = Own.Next.next(Own.Best))
        Wanted.Regions.push_back(std::move(*Next));
    if (Wanted.Regions.empty())
      break;
    tryAll(Wanted);
  }
  showProgress(/*IsLast=*/true);
}

/// The best of many trials is partly luck, so the default and the winners are
/// measured afresh, one after the other.
Error Tuner::confirm() {
  ScheduleFile Winners;
  for (const auto &[Key, Own] : Hot)
    if (Own.hasWinner())
      Winners.Regions.push_back(Own.Best);
  if (Winners.Regions.empty())
    return Error::success();
  std::array<std::optional<Measurement>, 2> Results;
  for (auto [Result, Wanted] :
       zip_equal(Results, std::array{ScheduleFile(), Winners})) {
    if (Error E = Runs.build(Wanted).takeError())
      return E;
    Result = measure();
  }
  if (isInterrupted())
    return Error::success();
  auto &[Before, After] = Results;
  bool Holds = Before && After && After->Seconds < Before->Seconds * Margin;
  for (auto &[Key, Own] : Hot) {
    if (!Own.hasWinner())
      continue;
    if (Holds)
      Own.DefaultTime.Seconds =
          std::min(Own.DefaultTime.Seconds, Before->Times[Key].Seconds);
    Own.BestSeconds = Holds && After->Times[Key].Runs == Own.DefaultTime.Runs
                          ? After->Times[Key].Seconds
                          : Own.DefaultTime.Seconds;
  }
  return Error::success();
}

Error Tuner::store() {
  std::vector<RegionSchedule> Tuned, Winners;
  for (auto &[Key, Own] : Hot) {
    StringRef Name = Own.Default.Comments.empty()
                         ? StringRef(Key)
                         : StringRef(Own.Default.Comments.front()).ltrim("# ");
    double Gain = Own.DefaultTime.Seconds / Own.BestSeconds;
    Report << formatv("{0}: {1:F4} s", Name, Own.DefaultTime.Seconds);
    // An interrupted run has not shown that what is stored is no better.
    bool Drops = Own.WasStored && !isInterrupted();
    if (Own.hasWinner() || Drops)
      Tuned.push_back(Own.Default);
    if (!Own.hasWinner()) {
      Report << "; nothing beat the default"
             << (Drops ? ", so the stored schedule is removed\n" : "\n");
      continue;
    }
    Report << formatv(" by default, {0:F4} s tuned ({1:F2} times as fast)\n",
                      Own.BestSeconds, Gain);
    Winners.push_back(Own.Best);
    Winners.back().Comments = {
        formatv("# {0}: {1:F2} times as fast as the default", Name, Gain)};
  }
  Report << formatv("{0} candidates ran; {1} were rejected for their output, a "
                    "failure or their time\n",
                    Tried, Rejected);
  if (Error E = updateDatabase(Given.Database, Tuned, Winners))
    return E;
  Report << formatv("{0} has {1} of this program's schedules; build with "
                    "--weft-tuning={0}\n",
                    Given.Database, Winners.size());
  return Error::success();
}

Error Tuner::run(const ScheduleFile &Stored) {
  if (Error E = measureDefault())
    return E;
  // What earlier runs found is the first candidate.
  if (!Stored.Regions.empty())
    for (const RegionSchedule &Entry : tryAll(Stored))
      Hot.at(Entry.Key).WasStored = true;
  search();
  if (Error E = isInterrupted() ? Error::success() : confirm()) {
    if (!isInterrupted())
      return E;
    consumeError(std::move(E));
  }
  if (Error E = store())
    return E;
  return isInterrupted() ? Error::success() : Runs.buildForUse();
}

Expected<bool> tune::tune(const Settings &Given, raw_ostream &Report) {
  std::vector<Regex> Ignored;
  for (const std::string &Pattern : Given.Ignored)
    if (std::string Why; !Ignored.emplace_back(Pattern).isValid(Why))
      return createStringError("'" + Pattern +
                               "' is not a regular expression: " + Twine(Why));
  Expected<ScheduleFile> Stored = readDatabase(Given.Database);
  if (!Stored)
    return Stored.takeError();
  // Fail now, not after the search, if it cannot be written.
  if (Error E = updateDatabase(Given.Database, {}, {}))
    return E;
  SmallString<128> Folder;
  if (std::error_code EC = sys::fs::createUniqueDirectory("weft-tune", Folder))
    return createStringError("cannot make a temporary folder: " + EC.message());
  scope_exit Clean([&] { std::ignore = sys::fs::remove_directories(Folder); });

  catchInterrupts();
  Trials Runs(Given, Folder.str().str(), std::move(Ignored));
  if (Error E = Tuner(Given, Runs, Report).run(*Stored)) {
    if (!isInterrupted())
      return createStringError(toString(std::move(E)) +
                               "\nBuild the program again before you use it.");
    consumeError(std::move(E));
  }
  return isInterrupted();
}
