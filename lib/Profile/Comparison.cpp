//===- Comparison.cpp - The same loops in two runs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two builds share no addresses, and one loop of the source may be many in
// either. So loops are gathered by their first line, and all those in a nest
// that Weft rebuilt in either run count as one. The source may have been edited
// in between.
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Comparison.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <map>
#include <set>

using namespace llvm;
using namespace weft::profile;

namespace {
/// A line's number as of the later run.
using Line = int64_t;

struct Group {
  std::optional<SourceRange> Source;
  /// Empty if the profile lacks it.
  std::string Text;
  double Seconds = 0, Percent = 0;
};
using Groups = std::map<Line, Group>;

/// The loops of one function in one run.
struct Side {
  std::vector<const LoopRow *> Rows;
  std::vector<SourceRange> RebuiltNests;
  /// What makes its line numbers those of the later run.
  Line Shift = 0;
};

struct FunctionLoops {
  std::array<Side, 2> Sides;
  /// If either run lacks them, the whole function is one group.
  bool HasLines = true;
};
} // namespace

std::optional<double> ComparedLoop::speedup() const {
  if (!Before || !After || *After <= 0)
    return std::nullopt;
  return *Before / *After;
}

static double busiestThreadSeconds(const LoopRow &Row) {
  double Inclusive = Row.Values.valueOf(Column::Inclusive);
  return Inclusive <= 0 ? 0
                        : Row.Values.valueOf(Column::MaxTime) *
                              Row.Values.valueOf(Column::Exclusive) / Inclusive;
}

static std::set<Line> loopStarts(const Side &S) {
  std::set<Line> Starts;
  for (const LoopRow *Row : S.Rows)
    Starts.insert(Row->Source->FirstLine);
  for (const SourceRange &Nest : S.RebuiltNests)
    Starts.insert(Nest.FirstLine);
  return Starts;
}

static std::set<Line> functionStarts(const Side &S) {
  std::set<Line> Starts;
  for (const LoopRow *Row : S.Rows)
    if (Row->FunctionLine != 0)
      Starts.insert(Row->FunctionLine);
  return Starts;
}

/// How far edits above it have moved the function. Its first line is only a
/// hint, since overloads and OpenMP's outlined regions share its name.
static Line findShift(const Side &Before, const Side &After) {
  std::set<Line> Old = loopStarts(Before), New = loopStarts(After);
  auto MatchesWith = [&](Line Shift) {
    return count_if(Old, [&](Line L) { return New.count(L + Shift); });
  };
  Line Best = 0;
  for (Line From : functionStarts(Before))
    for (Line To : functionStarts(After))
      if (MatchesWith(To - From) > MatchesWith(Best))
        Best = To - From;
  return Best;
}

/// The first line of the outermost rebuilt nest around \p Own, or that itself.
static Line startOfGroup(const FunctionLoops &F, Line Own) {
  Line Start = Own;
  for (const Side &S : F.Sides)
    for (const SourceRange &Nest : S.RebuiltNests)
      if (Own <= Nest.LastLine + S.Shift)
        Start = std::min(Start, Nest.FirstLine + S.Shift);
  return Start;
}

static std::string textOf(const SourceRange &Range, const Profile &P) {
  std::string Text;
  for (const SourceFile &File : P.Sources)
    if (File.File == Range.File)
      for (const SourceLine &Each : File.Lines)
        if (Range.FirstLine <= Each.Line && Each.Line <= Range.LastLine)
          Text += StringRef(Each.Text).trim();
  return Text;
}

static Groups gather(const FunctionLoops &F, const Side &S, const Profile &P) {
  Groups All;
  for (const LoopRow *Row : S.Rows) {
    Line Start =
        F.HasLines ? startOfGroup(F, Row->Source->FirstLine + S.Shift) : 0;
    Group &G = All[Start];
    G.Seconds += busiestThreadSeconds(*Row);
    G.Percent += Row->Values.valueOf(Column::Exclusive);
    if (!F.HasLines)
      continue;
    if (!G.Source)
      G.Source = {Row->Source->File,
                  unsigned(std::max<Line>(1, Start - S.Shift)), 0};
    G.Source->LastLine = std::max(G.Source->LastLine, Row->Source->LastLine);
  }
  for (Group &G : make_second_range(All))
    if (G.Source)
      G.Text = textOf(*G.Source, P);
  return All;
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

static void match(const std::string &Function, Groups Before, Groups After,
                  std::vector<ComparedLoop> &Out) {
  auto PairThose = [&](bool NeedSameLine, bool NeedSameText) {
    for (const auto &Old : make_early_inc_range(Before)) {
      auto New = find_if(After, [&](const auto &Other) {
        StringRef Text = Other.second.Text;
        return (!NeedSameLine || Other.first == Old.first) &&
               (!NeedSameText || (!Text.empty() && Text == Old.second.Text));
      });
      if (New == After.end())
        continue;
      Out.push_back(pairUp(Function, &Old.second, &New->second));
      After.erase(New);
      Before.erase(Line(Old.first));
    }
  };
  // Loops that are as they were, those that have moved, and those edited.
  PairThose(/*NeedSameLine=*/true, /*NeedSameText=*/true);
  PairThose(/*NeedSameLine=*/false, /*NeedSameText=*/true);
  PairThose(/*NeedSameLine=*/true, /*NeedSameText=*/false);
  for (const Group &Gone : make_second_range(Before))
    Out.push_back(pairUp(Function, &Gone, nullptr));
  for (const Group &New : make_second_range(After))
    Out.push_back(pairUp(Function, nullptr, &New));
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
      F.Sides[Index].Rows.push_back(&Row);
      const Nest *Own = Row.IsGenerated ? Run->nestOf(Row) : nullptr;
      if (HasLines && Own && Own->Source && Own->Source->contains(*Row.Source))
        F.Sides[Index].RebuiltNests.push_back(*Own->Source);
    }

  Comparison Result{Before.Run, {}};
  for (auto &[Key, F] : Functions) {
    auto &[Old, New] = F.Sides;
    if (F.HasLines)
      Old.Shift = findShift(Old, New);
    match(Key.first, gather(F, Old, Before), gather(F, New, After),
          Result.Loops);
  }
  auto Change = [](const ComparedLoop &L) {
    return std::abs(L.After.value_or(0) - L.Before.value_or(0));
  };
  stable_sort(Result.Loops, [&](const ComparedLoop &A, const ComparedLoop &B) {
    return Change(A) > Change(B);
  });
  return Result;
}
