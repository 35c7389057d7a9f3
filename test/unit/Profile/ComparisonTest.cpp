//===- ComparisonTest.cpp - Tests of which loops are compared -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Comparison.h"

#include <gtest/gtest.h>
#include <set>

using namespace weft::profile;

namespace {
struct OneLineLoop {
  unsigned FunctionLine, Line;
  double Seconds;
  std::string Text = "";
};
} // namespace

/// All loops are in functions of one name.
static Profile runOf(const std::vector<OneLineLoop> &Loops) {
  Profile P;
  P.Sources.push_back({"a.c", "", {}});
  for (const OneLineLoop &L : Loops) {
    LoopRow &Row = P.Loops.emplace_back();
    Row.Source = {"a.c", L.Line, L.Line};
    Row.FunctionLine = L.FunctionLine;
    for (Column C : {Column::Exclusive, Column::Inclusive, Column::MaxTime})
      Row.Values[C] = Figure::of(L.Seconds);
    P.Sources.front().Lines.push_back({L.Line, L.Text});
  }
  return P;
}

/// Seconds before and after; zero for none.
using Pairs = std::set<std::pair<double, double>>;

static Pairs pairsOf(const std::vector<OneLineLoop> &Before,
                     const std::vector<OneLineLoop> &After) {
  Pairs Found;
  for (const ComparedLoop &L : compare(runOf(Before), runOf(After)).Loops)
    Found.emplace(L.Before.value_or(0), L.After.value_or(0));
  return Found;
}

TEST(Comparison, OutlinedRegionsAndOverloads) {
  // gcc gives an OpenMP region no line, and clang that of its directive.
  for (unsigned Outlined : {0, 10})
    EXPECT_EQ(pairsOf({{Outlined, 11, 1}, {6, 17, 2}},
                      {{6, 7, 3}, {6, 11, 4}, {6, 17, 5}}),
              (Pairs{{0, 3}, {1, 4}, {2, 5}}));
  EXPECT_EQ(pairsOf({{1, 2, 1}, {5, 6, 2}}, {{5, 6, 3}}),
            (Pairs{{1, 0}, {2, 3}}));
}

TEST(Comparison, Edits) {
  // The function moves, and its second loop lands on the first's line.
  EXPECT_EQ(pairsOf({{5, 6, 1}, {5, 9, 2}}, {{2, 3, 3}, {2, 6, 4}}),
            (Pairs{{1, 3}, {2, 4}}));
  // A loop is edited, which moves those below it.
  EXPECT_EQ(pairsOf({{1, 2, 1, "a"}, {1, 4, 2, "b"}, {1, 6, 3, "c"}},
                    {{1, 2, 4, "A"}, {1, 6, 5, "b"}, {1, 8, 6, "c"}}),
            (Pairs{{1, 4}, {2, 5}, {3, 6}}));
  // One loop goes and another comes, which is no speed-up.
  EXPECT_EQ(pairsOf({{1, 2, 9, "a"}}, {{1, 4, 1, "b"}}),
            (Pairs{{9, 0}, {0, 1}}));
}
