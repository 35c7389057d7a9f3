//===- Comparison.cpp - The same loops in two runs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two builds share no addresses, and one loop of the source may be many in
// either. So loops are gathered by their place in their function, and all
// those in a nest that Weft rebuilt in either run count as one.
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Comparison.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <map>

using namespace llvm;
using namespace weft::profile;

namespace {
/// Lines count from the function's first, so that edits above it do no harm.
using Offset = int64_t;

struct Group {
  std::optional<SourceRange> Source;
  double Seconds = 0, Percent = 0;
};

struct FunctionLoops {
  std::array<std::vector<const LoopRow *>, 2> Rows;
  /// First and last lines.
  std::map<Offset, Offset> RebuiltNests;
  /// If either run lacks them, the whole function is one group.
  bool HasLines = true;
};
} // namespace

std::optional<double> ComparedLoop::speedup() const {
  if (!Before || !After || *After <= 0)
    return std::nullopt;
  return *Before / *After;
}

static Offset offsetOf(unsigned Line, const LoopRow &Row) {
  return Offset(Line) - Row.FunctionLine;
}

static double busiestThreadSeconds(const LoopRow &Row) {
  double Inclusive = Row.Values.valueOf(Column::Inclusive);
  return Inclusive <= 0 ? 0
                        : Row.Values.valueOf(Column::MaxTime) *
                              Row.Values.valueOf(Column::Exclusive) / Inclusive;
}

static std::map<Offset, Group> gather(const FunctionLoops &F, unsigned Run) {
  std::map<Offset, Group> Groups;
  for (const LoopRow *Row : F.Rows[Run]) {
    Offset Key = F.HasLines ? offsetOf(Row->Source->FirstLine, *Row) : 0;
    auto Around = find_if(F.RebuiltNests, [&](const auto &Nest) {
      return F.HasLines && Nest.first <= Key && Key <= Nest.second;
    });
    if (Around != F.RebuiltNests.end())
      Key = Around->first;
    Group &G = Groups[Key];
    G.Seconds += busiestThreadSeconds(*Row);
    G.Percent += Row->Values.valueOf(Column::Exclusive);
    if (!F.HasLines)
      continue;
    if (!G.Source)
      G.Source = {Row->Source->File, unsigned(Key + Row->FunctionLine), 0};
    G.Source->LastLine = std::max(G.Source->LastLine, Row->Source->LastLine);
  }
  return Groups;
}

static ComparedLoop pairUp(const std::string &Function, const Group *Before,
                           const Group *After) {
  ComparedLoop Both;
  Both.Function = Function;
  for (auto [G, Seconds] :
       {std::pair(Before, &Both.Before), std::pair(After, &Both.After)})
    if (G) {
      Both.Source = G->Source;
      Both.Percent = std::max(Both.Percent, G->Percent);
      *Seconds = G->Seconds;
    }
  return Both;
}

static void match(const std::string &Function, const FunctionLoops &F,
                  std::vector<ComparedLoop> &Out) {
  std::map<Offset, Group> Before = gather(F, 0), After = gather(F, 1);
  std::vector<const Group *> Gone, New;
  for (const auto &[Key, G] : Before)
    if (auto It = After.find(Key); It != After.end())
      Out.push_back(pairUp(Function, &G, &It->second));
    else
      Gone.push_back(&G);
  for (const auto &[Key, G] : After)
    if (!Before.count(Key))
      New.push_back(&G);
  // An edit inside the function moves its loops, but keeps their order.
  bool HaveMoved = Gone.size() == New.size();
  for (auto [Index, G] : enumerate(Gone))
    Out.push_back(pairUp(Function, G, HaveMoved ? New[Index] : nullptr));
  if (!HaveMoved)
    for (const Group *G : New)
      Out.push_back(pairUp(Function, nullptr, G));
}

Comparison weft::profile::compare(const Profile &Before, const Profile &After) {
  std::array<const Profile *, 2> Runs = {&Before, &After};
  std::map<std::string, bool> LacksLines;
  for (const Profile *Run : Runs)
    for (const LoopRow &Row : Run->Loops)
      LacksLines[Row.Function] |= !Row.Source;

  std::map<std::pair<std::string, StringRef>, FunctionLoops> Functions;
  for (auto [Index, Run] : enumerate(Runs))
    for (const LoopRow &Row : Run->Loops) {
      bool HasLines = !LacksLines[Row.Function];
      FunctionLoops &F = Functions[{
          Row.Function, HasLines ? sys::path::filename(Row.Source->File) : ""}];
      F.HasLines = HasLines;
      F.Rows[Index].push_back(&Row);
      const Nest *Own = Row.IsGenerated ? Run->nestOf(Row) : nullptr;
      if (HasLines && Own && Own->Source && Own->Source->contains(*Row.Source))
        F.RebuiltNests[offsetOf(Own->Source->FirstLine, Row)] =
            offsetOf(Own->Source->LastLine, Row);
    }

  Comparison Result{Before.Run, {}};
  for (const auto &[Key, F] : Functions)
    match(Key.first, F, Result.Loops);
  auto Change = [](const ComparedLoop &L) {
    return std::abs(L.After.value_or(0) - L.Before.value_or(0));
  };
  stable_sort(Result.Loops, [&](const ComparedLoop &A, const ComparedLoop &B) {
    return Change(A) > Change(B);
  });
  return Result;
}
