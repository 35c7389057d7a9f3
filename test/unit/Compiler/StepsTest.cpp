//===- StepsTest.cpp - Tests of the scheduling steps ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Nest.h"

#include "weft/Analysis/ContractionMatcher.h"
#include "weft/Graph/Verifier.h"
#include "weft/Transforms/Transforms.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace weft;
using namespace weft::test;

namespace {
/// A nest to take steps on.
struct Subject : Nest {
  explicit Subject(StringRef Source)
      : Nest(Source), Steps(region()), Root(region().Root), Before(print()) {}

  /// Expects a valid schedule of the given shape, and a record of the step.
  void expectDone(Error Result, StringRef Step, StringRef Shape) {
    ASSERT_EQ(problemOf(std::move(Result)), "");
    EXPECT_EQ(shapeOf(*Root), Shape.str());
    EXPECT_EQ(problemOf(verifyRegion(region())), "");
    EXPECT_EQ(problemOf(Steps.Deps.verify(*Root)), "");
    ASSERT_FALSE(region().Steps.empty());
    EXPECT_EQ(StringRef(region().Steps.back()).split(' ').first, Step);
    Before = print();
  }

  void expectRefused(Error Result) const {
    EXPECT_NE(problemOf(std::move(Result)), "");
    EXPECT_EQ(print(), Before);
  }

  Group only(unsigned Id) const { return {&tasklet(Id)}; }

  Schedule Steps;
  Schedule::Slot &Root;
  std::string Before;
};
} // namespace

static constexpr StringLiteral Independent =
    "for i { for j { a[i][j] = b[j][i] } }";
static constexpr StringLiteral AlongRows =
    "for i { for j { a[i][j] = a[i][j-1] } }";
static constexpr StringLiteral Diagonal =
    "for i { for j { a[i][j] = a[i-1][j-1] } }";
static constexpr StringLiteral Antidiagonal =
    "for i { for j { a[i][j] = a[i-1][j+1] } }";

TEST(Distribute, PutsTheSourceOfADependenceFirst) {
  Subject S("for i { x[i] = y[i-1] y[i] = z[i] }");
  S.expectRefused(S.Steps.distribute(S.Root, {S.only(0), S.only(1)}));
  S.expectDone(S.Steps.distribute(S.Root, {S.only(1), S.only(0)}), "distribute",
               "loop i0 { T1 } loop i0 { T0 }");
}

TEST(Distribute, RefusesToPartACycleOrLoseATasklet) {
  Subject S("for i { x[i] = y[i-1] y[i] = x[i] }");
  S.expectRefused(S.Steps.distribute(S.Root, {S.only(0), S.only(1)}));
  S.expectRefused(S.Steps.distribute(S.Root, {S.only(1), S.only(0)}));
  S.expectRefused(S.Steps.distribute(S.Root, {S.only(0)}));
}

TEST(Fuse, JoinsLoopsAndSeesWhetherTheResultIsAMap) {
  Subject Same("for i { for j { x[j] = y[j] } for j { z[j] = x[j] } }");
  Same.expectDone(Same.Steps.fuse(Same.Root->body(), 0), "fuse",
                  "loop i0 { map i1 { T0 T1 } }");
  Subject Behind("for i { for j { x[j] = y[j] } for j { z[j] = x[j-1] } }");
  Behind.expectDone(Behind.Steps.fuse(Behind.Root->body(), 0), "fuse",
                    "loop i0 { loop i1 { T0 T1 } }");
}

TEST(Fuse, RefusesToReadAhead) {
  Subject S("for i { for j { x[j] = y[j] } for j { z[j] = x[j+1] } }");
  S.expectRefused(S.Steps.fuse(S.Root->body(), 0));
}

TEST(Fuse, RefusesToPutADependenceOnVectors) {
  Subject S("for i { for j { x[j] = y[j] } for j { z[j] = x[j-1] } }");
  for (Schedule::Slot &Loop : S.Root->body().Children)
    ASSERT_EQ(problemOf(S.Steps.vectorize(*Loop, 4, 1)), "");
  S.Before = S.print();
  S.expectRefused(S.Steps.fuse(S.Root->body(), 0));
}

TEST(Interchange, MovesALoopOutwards) {
  Subject Free(Independent);
  Free.expectDone(Free.Steps.interchange(Free.Root, Free.band(1)),
                  "interchange", "map i1 { loop i0 { T0 } }");
  Subject Carried(Diagonal);
  Carried.expectDone(Carried.Steps.interchange(Carried.Root, Carried.band(1)),
                     "interchange", "loop i1 { loop i0 { T0 } }");
}

TEST(Interchange, RefusesToReverseADependence) {
  Subject S(Antidiagonal);
  S.expectRefused(S.Steps.interchange(S.Root, S.band(1)));
  Subject Down("for i { down j { a[i][j] = a[i-1][j-1] } }");
  Down.expectRefused(Down.Steps.interchange(Down.Root, Down.band(1)));
}

TEST(Interchange, NeedsARowForEachTaskletOfAnImperfectNest) {
  Subject S("for i { for j { a[i][j] = b[i][j] } x[i] = y[i] }");
  Band Rows = sourceBand(S.only(0), 1);
  S.expectRefused(S.Steps.interchange(S.Root, Rows));
  Rows[1] = Row{0};
  S.expectDone(S.Steps.interchange(S.Root, Rows), "interchange",
               "map i1 { loop i0 { T0 T1 } }");
}

TEST(Skew, MakesJammingLegal) {
  Subject S(Antidiagonal);
  S.expectRefused(S.Steps.unrollAndJam(*S.Root, 2));
  S.expectDone(S.Steps.skew(S.Root->body(), 0, 2), "skew",
               "loop i0 { loop i1+2i0 { T0 } }");
  S.expectDone(S.Steps.unrollAndJam(*S.Root, 2), "unroll-and-jam",
               "loop i0 { loop i1+2i0 { T0 } }");
}

TEST(Skew, RefusesAnIteratorThatNoOuterLoopFixes) {
  Subject S(Antidiagonal);
  S.expectRefused(S.Steps.skew(*S.Root, 1, 1));
}

TEST(Tile, AddsOneLoopOverBlocks) {
  Subject S(AlongRows);
  S.expectDone(S.Steps.tile(S.Root, S.band(1), 8), "tile",
               "loop i1/8 { loop i0 { loop i1 { T0 } } }");
  S.expectDone(S.Steps.tile(S.Root, S.band(0), 16), "tile",
               "map i0/16 { loop i1/8 { loop i0 { loop i1 { T0 } } } }");
}

TEST(Tile, RefusesToReverseADependenceOrMakeBlocksOfOne) {
  Subject S(Antidiagonal);
  S.expectRefused(S.Steps.tile(S.Root, S.band(1), 8));
  S.expectRefused(S.Steps.tile(S.Root, S.band(0), 1));
}

TEST(UnrollAndJam, SetsTheCopiesOnce) {
  Subject S(Diagonal);
  S.expectDone(S.Steps.unrollAndJam(*S.Root, 4), "unroll-and-jam",
               "loop i0 { loop i1 { T0 } }");
  EXPECT_EQ(S.Root->Place.Copies, 4U);
  S.expectRefused(S.Steps.unrollAndJam(*S.Root, 2));
}

TEST(UnrollAndJam, RefusesWhenACopyNeedsALaterTaskletOfTheOneBefore) {
  Subject S("for i { for j { a[i][j] = b[i-1][j] b[i][j] = a[i][j] } }");
  S.expectRefused(S.Steps.unrollAndJam(*S.Root, 2));
}

TEST(Vectorize, TakesAnOuterMapButNotTheRecurrenceInside) {
  Subject S(AlongRows);
  S.expectRefused(S.Steps.vectorize(S.Root->body(), 4, 1));
  S.expectDone(S.Steps.vectorize(*S.Root, 4, 2), "vectorize",
               "map i0 { loop i1 { T0 } }");
  EXPECT_EQ(S.Root->Place.Lanes, 4U);
  EXPECT_EQ(S.Root->Place.Registers, 2U);
  S.expectRefused(S.Steps.vectorize(*S.Root, 2, 1));
}

TEST(Parallelize, TakesAnInnerMapButNotTheLoopAround) {
  Subject S(Diagonal);
  S.expectRefused(S.Steps.parallelize(*S.Root));
  S.expectDone(S.Steps.parallelize(S.Root->body()), "parallelize",
               "loop i0 { map i1 { T0 } }");
  EXPECT_TRUE(S.Root->body().Place.Threads);
}

TEST(Collapse, NeedsAThreadedMap) {
  Subject S(Independent);
  S.expectRefused(S.Steps.collapse(*S.Root));
  S.expectDone(S.Steps.parallelize(*S.Root), "parallelize",
               "map i0 { loop i1 { T0 } }");
  S.expectDone(S.Steps.collapse(*S.Root), "collapse",
               "map i0 { map i1 { T0 } }");
  EXPECT_TRUE(S.Root->Place.Collapse);
}

TEST(Collapse, RefusesAnInnerRecurrence) {
  Subject S(AlongRows);
  S.expectDone(S.Steps.parallelize(*S.Root), "parallelize",
               "map i0 { loop i1 { T0 } }");
  S.expectRefused(S.Steps.collapse(*S.Root));
}

static std::optional<Contraction> matchAllThree(const Nest &N) {
  MachineModel Machine;
  Machine.CacheBytes = {32U << 10U, 512U << 10U, 8U << 20U};
  return matchContraction(N.tasklet(0), 0b111, CostModel(N.region(), Machine));
}

TEST(Contract, KeepsTheLoopsThatItStandsFor) {
  Subject S(
      "for k { for j { for i { c[i][j] = c[i][j] + a[i][k] + b[k][j] } } }");
  std::optional<Contraction> Product = matchAllThree(S);
  ASSERT_TRUE(Product);
  EXPECT_EQ(std::tuple(Product->SumDim, Product->ColumnDim, Product->RowDim),
            std::tuple(0U, 1U, 2U));
  S.Steps.contract(S.Root, *Product);
  S.expectDone(Error::success(), "contract",
               "contraction { loop i0 { loop i1 { loop i2 { T0 } } } }");
}

TEST(Contract, DoesNotMatchAnOperandThatIsBeingWritten) {
  EXPECT_FALSE(matchAllThree(Nest(
      "for k { for i { for j { c[i][j] = c[i][j] + c[i][k] + c[k][j] } } }")));
}

TEST(Privatize, FreesTheLoopAroundAScratchRow) {
  Nest N("for i { for j { x[j] = a[i][j] } for j { b[i][j] = x[j] } }");
  EXPECT_NE(problemOf(Schedule(N.region()).parallelize(N.root())), "");
  privatizeArrays(N.region());
  EXPECT_TRUE(N.tasklet(0).write().Data->isTemporary());
  // The last iteration copies its row out.
  ASSERT_EQ(N.region().Tasklets.size(), 3U);
  EXPECT_EQ(N.tasklet(2).write().Data->Name, "x");
  EXPECT_EQ(problemOf(Schedule(N.region()).parallelize(N.root())), "");
  EXPECT_EQ(problemOf(verifyRegion(N.region())), "");
}

TEST(Privatize, LeavesARowThatIsReadBeforeItIsWritten) {
  Nest N("for i { for j { x[j] = a[i][j] b[i][j] = x[j+1] } }");
  std::string Before = N.print();
  privatizeArrays(N.region());
  EXPECT_EQ(N.print(), Before);
}
