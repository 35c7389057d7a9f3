//===- Tables.cpp - The rows of a profile ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

#include "Binary/Names.h"
#include "Code/StaticColumns.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace weft::profile;

namespace {
struct TableBuilder {
  const Attribution &Time;
  CodeIndex &Code;
  Profile &Out;
  std::map<const Verdict *, unsigned> NestIds = {};

  double percentOf(double Seconds) const {
    return Seconds > 0 ? 100 * Seconds / Time.Total.Seconds : 0;
  }
  void addNests(const GuardsByPlace &Guards);
  void addLoops(const Operations &Counts);
  void addOutsideLoops();
  void addTimes(const LoopTime &Own, Figures &Values) const;
  LoopRow describe(const MachineLoop &L);
};
} // namespace

static std::string hex(uint64_t Address) {
  return "0x" + utohexstr(Address, /*LowerCase=*/true);
}

static std::string nameOf(const Symbol &Function) {
  return Function.Name.empty() ? "function at " + hex(Function.Range.Begin)
                               : sourceNameOf(Function.Name);
}

static Level levelOf(const MachineLoop &L) {
  if (L.Parent)
    return L.HasChildren ? Level::InBetween : Level::Innermost;
  return L.HasChildren ? Level::Outermost : Level::Single;
}

void TableBuilder::addNests(const GuardsByPlace &Guards) {
  auto Nests = Time.Nests;
  for (const MachineLoop *L : make_first_range(Time.Loops))
    if (const Verdict *Own = Code.placeOf(*L).Nest)
      Nests.try_emplace(Own);
  std::map<const Verdict *, GuardCounts> Counts;
  for (auto [Where, Seen] : Guards.value_or(GuardsByPlace::value_type()))
    if (const Verdict *Own = Code.placeOf(Where).Nest) {
      Nests.try_emplace(Own);
      Counts[Own].Passed += Seen.Passed;
      Counts[Own].Failed += Seen.Failed;
    }

  auto Ranked = Nests.takeVector();
  stable_sort(Ranked, [](const auto &A, const auto &B) {
    return A.second.Seconds > B.second.Seconds;
  });
  for (auto [Own, Spent] : Ranked) {
    Nest &N = Out.Nests.emplace_back(Own->Facts);
    N.Id = NestIds[Own] = Out.Nests.size();
    N.Percent = percentOf(Spent.Seconds);
    N.GeneratedPercent = percentOf(Spent.GeneratedSeconds);
    if (Own->IsCounted && Guards)
      N.Counts = Counts[Own];
    else if (N.isTaken())
      N.WhyNoCounts = Own->IsCounted
                          ? "the runtime left no counts"
                          : "only host code that uses the runtime counts them";
  }
}

void TableBuilder::addTimes(const LoopTime &Own, Figures &Values) const {
  const Tally &All = Own.Inclusive;
  double Busiest = All.busiestThreadSeconds();
  Values[Column::Exclusive] = Figure::of(percentOf(Own.ExclusiveSeconds));
  Values[Column::Inclusive] = Figure::of(percentOf(All.Seconds));
  Values[Column::MaxTime] = Figure::of(Busiest);
  Values[Column::WallTime] = Figure::of(All.wallSeconds());
  Values[Column::Threads] = Figure::of(All.ByThread.size());
  Values[Column::IfBalanced] =
      Figure::estimate(Busiest * All.ByThread.size() / All.Seconds);
}

LoopRow TableBuilder::describe(const MachineLoop &L) {
  const LoopForest &F = L.Function;
  const SourceLoop &Source = Code.sourceOf(L);
  LoopRow Row;
  Row.Symbol = F.Parts.front().Name;
  Row.Function = nameOf(F.Parts.front());
  if (!Source.Frames.empty()) {
    const SourceFrame &Own = Source.Frames.back();
    Row.FunctionLine = Own.FunctionLine;
    // With only line tables, the symbol has the fuller name.
    if (Source.Frames.size() > 1 ||
        (Row.Symbol.empty() && !Own.Function.empty()))
      Row.Function = sourceNameOf(Own.Function);
  }
  Row.Module = F.File.path();
  Row.Address = hex(F.Blocks[L.header()].Code.front().Address);
  Row.Source = Source.Range;
  Row.Nesting = levelOf(L);
  Place P = Code.placeOf(L);
  Row.IsGenerated = P.IsGenerated;
  if (P.Nest)
    Row.Nest = NestIds.at(P.Nest);

  for (unsigned Index : std::set(L.Blocks.begin(), L.Blocks.end()))
    if (L.owns(Index))
      for (const Instruction &I : F.Blocks[Index].Code) {
        auto Spent = Time.SecondsAt.find({&F.File, I.Address});
        Row.Assembly.push_back(
            {hex(I.Address), I.Text, Source.lineOf(I),
             Spent == Time.SecondsAt.end() ? 0 : percentOf(Spent->second)});
      }
  return Row;
}

void TableBuilder::addLoops(const Operations &Counts) {
  std::vector<const MachineLoop *> Ranked(Time.Loops.keys().begin(),
                                          Time.Loops.keys().end());
  auto Weight = [&](const MachineLoop *L) {
    const LoopTime &Own = Time.Loops.find(L)->second;
    return std::pair(Own.ExclusiveSeconds, Own.Inclusive.Seconds);
  };
  stable_sort(Ranked, [&](auto *A, auto *B) { return Weight(A) > Weight(B); });
  std::map<const MachineLoop *, unsigned> Ids;
  for (auto [Index, L] : enumerate(Ranked))
    Ids[L] = Index + 1;

  for (const MachineLoop *L : Ranked) {
    const LoopTime &Own = Time.Loops.find(L)->second;
    LoopRow &Row = Out.Loops.emplace_back(describe(*L));
    Row.Id = Ids[L];
    if (L->Parent)
      Row.Parent = Ids[L->Parent];
    addTimes(Own, Row.Values);
    Row.Values[Column::Gflops] = Counts.rateOf(*L, Own);
    addStaticColumns(*L, Code.Cpu, Row.Values);
  }
}

void TableBuilder::addOutsideLoops() {
  std::map<std::pair<std::string, std::string>, double> Seconds;
  for (auto [Where, Spent] : Time.SecondsAt)
    if (Place P = Code.placeOf(Where); !P.Loop)
      Seconds[{P.Function ? nameOf(P.Function->Parts.front()) : "unknown code",
               Where.File ? Where.File->path() : ""}] += Spent;
  for (const auto &[Key, Spent] : Seconds)
    Out.OutsideLoops.push_back({Key.first, Key.second, percentOf(Spent)});
  stable_sort(Out.OutsideLoops, [](const FunctionRow &A, const FunctionRow &B) {
    return A.Percent > B.Percent;
  });
}

void weft::profile::addTables(const Attribution &Time, const Operations &Counts,
                              const GuardsByPlace &Guards, CodeIndex &Code,
                              Profile &Out) {
  TableBuilder Builder{Time, Code, Out};
  Builder.addNests(Guards);
  Builder.addLoops(Counts);
  Builder.addOutsideLoops();
}
