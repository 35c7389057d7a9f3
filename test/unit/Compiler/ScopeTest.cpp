//===- ScopeTest.cpp - Tests of the scope tree ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Nest.h"

#include <gtest/gtest.h>

using namespace weft;
using namespace weft::test;

static constexpr llvm::StringLiteral Imperfect =
    "for i { x[i] = y[i] for j { a[i][j] = x[i] } down j { b[i][j] = x[i] } }";

TEST(Scope, StartsInSourceOrder) {
  Nest N(Imperfect);
  EXPECT_EQ(shapeOf(N.root()), "loop i0 { T0 loop i1 { T1 } loop -i1 { T2 } }");
  EXPECT_EQ(N.root().tasklets(), N.region().allTasklets());
  EXPECT_EQ(commonDepth(N.tasklet(1), N.tasklet(2)), 1U);
  EXPECT_EQ(commonDepth(N.tasklet(1), N.tasklet(1)), 2U);
}

TEST(Scope, RestrictionDropsEmptyLoopsAndKeepsPlacements) {
  Nest N(Imperfect);
  N.root().IsMap = N.root().Place.Threads = true;
  std::unique_ptr<Scope> Part = N.root().restrictedTo({&N.tasklet(2)});
  EXPECT_EQ(shapeOf(*Part), "map i0 { loop -i1 { T2 } }");
  EXPECT_EQ(Part->Rows.size(), 1U);
  EXPECT_TRUE(Part->Place.Threads);
  EXPECT_EQ(N.root().restrictedTo({}), nullptr);
}

TEST(Scope, FindsTheLoopsAroundATasklet) {
  Nest N(Imperfect);
  const Scope &Leaf = N.root().nodeOf(N.tasklet(2));
  std::vector<const Scope *> Expected = {&N.root(),
                                         N.root().body().Children[2].get()};
  EXPECT_EQ(N.root().loopsAround(Leaf), Expected);
  EXPECT_TRUE(N.root().loopsAround(N.root()).empty());
}

TEST(Scope, SequencesAreFlat) {
  Nest N(Imperfect);
  std::vector<std::unique_ptr<Scope>> Inner, Outer, Lone;
  Inner.push_back(Scope::leaf(N.tasklet(2)));
  Inner.push_back(Scope::leaf(N.tasklet(0)));
  Lone.push_back(Scope::leaf(N.tasklet(1)));
  Outer.push_back(Scope::sequence(std::move(Inner)));
  Outer.push_back(Scope::sequence(std::move(Lone)));
  EXPECT_EQ(Outer.back()->K, Scope::Leaf);
  std::unique_ptr<Scope> All = Scope::sequence(std::move(Outer));
  EXPECT_EQ(All->Children.size(), 3U);
  EXPECT_EQ(shapeOf(*All), "T2 T0 T1");
  EXPECT_EQ(All->tasklets(), N.region().allTasklets());
}

TEST(Scope, ARowSkewsBeforeItTiles) {
  IslContext Isl(100000);
  Row Iteration{/*Dim=*/1, /*Sign=*/-1, /*SkewDim=*/0, /*Skew=*/2,
                /*TileSize=*/8};
  isl::map Actual =
      isl::map::from_aff(Iteration.on(universe(Isl.get(), 2).get_space()));
  isl::map Expected(Isl.get(), "{ [i, j] -> [floor((2i - j) / 8)] }");
  EXPECT_TRUE(Actual.is_equal(Expected).is_true()) << toString(Actual);
}
