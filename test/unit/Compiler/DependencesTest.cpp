//===- DependencesTest.cpp - Tests of dependence analysis -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Dependences.h"

#include "Nest.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace weft;
using namespace weft::test;

/// Expects one dependence, whose sink lies \p Distances after its source.
static void expectDistances(StringRef Source, const std::string &Distances) {
  Nest N(Source);
  Dependences Deps(N.region());
  DependenceSet Live = Deps.liveAt(N.root());
  ASSERT_EQ(Live.Edges.size(), 1U) << Source.str();
  isl::set Actual = Live.Edges.front()->Pairs.deltas();
  EXPECT_TRUE(
      Actual.is_equal(isl::set(N.region().Isl.get(), Distances)).is_true())
      << Source.str() << ": " << toString(Actual);
}

TEST(Dependences, FindsFlowAntiAndOutputDistances) {
  expectDistances("for i { for j { a[i][j] = a[i-1][j+2] } }", "{ [1, -2] }");
  expectDistances("for i { for j { a[i][j] = a[i][j+2] } }", "{ [0, 2] }");
  expectDistances("for i { for j { x[j] = a[i][j] } }",
                  "{ [d, 0] : 0 < d < 48 }");
}

TEST(Dependences, FollowsADescendingLoop) {
  expectDistances("down i { x[i] = x[i+1] }", "{ [-1] }");
}

TEST(Dependences, IgnoresReadsAndElementsThatAreNeverWritten) {
  Nest N("for i { x[i] = x[i] + x[0] + y[i] z[i] = y[i-1] + x[60] }");
  Dependences Deps(N.region());
  EXPECT_TRUE(Deps.liveAt(N.root()).Edges.empty());
}

TEST(Dependences, AnOuterLoopSatisfiesWhatItCarries) {
  Nest N("for i { for j { a[i][j] = a[i-1][j+1] } }");
  Dependences Deps(N.region());
  DependenceSet Live = Deps.liveAt(N.root());
  EXPECT_TRUE(Live.allows(N.band(0)));
  EXPECT_FALSE(Live.isIndependentAlong(N.band(0)));
  EXPECT_EQ(Live.carriedBy(N.band(0)).Edges.size(), 1U);
  EXPECT_FALSE(Live.allows(N.band(1)));
  EXPECT_TRUE(Deps.liveAt(N.root().body()).Edges.empty());
}

TEST(Dependences, ComponentsKeepCyclesTogetherAndSourcesFirst) {
  Nest N("for i { w[i] = x[i-1] x[i] = y[i-1] y[i] = x[i] }");
  Dependences Deps(N.region());
  DependenceSet Live = Deps.liveAt(N.root());
  Group All = N.region().allTasklets();
  std::vector<Group> Expected = {{All[1], All[2]}, {All[0]}};
  EXPECT_EQ(Live.components(All, [](const Dependence &) { return false; }),
            Expected);
  EXPECT_EQ(Live.components(All, [](const Dependence &) { return true; }),
            std::vector<Group>{All});
}

TEST(Dependences, VerifyRejectsEachKindOfBrokenSchedule) {
  Nest N("for i { x[i] = x[i-1] y[i] = x[i] }");
  Dependences Deps(N.region());
  auto ProblemAfter = [&](function_ref<void(Scope &)> Break) {
    N.region().resetSchedule();
    Break(N.root());
    return problemOf(Deps.verify(N.root()));
  };
  EXPECT_EQ(ProblemAfter([](Scope &) {}), "");
  EXPECT_EQ(ProblemAfter([](Scope &S) { S.IsMap = true; }),
            "a map around T0 breaks a dependence");
  EXPECT_EQ(ProblemAfter([](Scope &S) { S.Rows.at(0).Sign = -1; }),
            "a loop around T0 breaks a dependence");
  EXPECT_EQ(ProblemAfter([](Scope &S) {
              std::swap(S.body().Children[0], S.body().Children[1]);
            }),
            "the position of T0 breaks a dependence");
  EXPECT_EQ(ProblemAfter([](Scope &S) {
              S.Rows.at(0).TileSize = S.Rows.at(1).TileSize = 4;
            }),
            "a loop missing around T0 breaks a dependence");
}
