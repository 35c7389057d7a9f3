//===- VerifierTest.cpp - Tests that broken graphs are rejected -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Verifier.h"

#include "Nest.h"

#include <gtest/gtest.h>

using namespace weft;
using namespace weft::test;

namespace {
class VerifierTest : public testing::Test {
protected:
  void SetUp() override { ASSERT_EQ(problem(), ""); }
  std::string problem() const { return problemOf(verifyRegion(N.region())); }

  Nest N{"for i { for j { a[i][j] = b[i][j] + x[j] c[i][j] = b[j][i] } }"};
  Tasklet &T = N.tasklet(0);
  Scope &Outer = N.root(), &Inner = Outer.body();
};
} // namespace

TEST_F(VerifierTest, ATaskletThatIsNotRun) {
  Inner.body().Children.pop_back();
  EXPECT_EQ(problem(), "the scopes do not run each tasklet once");
}

TEST_F(VerifierTest, ATaskletThatRunsTwice) {
  Inner.body().Children.push_back(Scope::leaf(T));
  EXPECT_EQ(problem(), "the scopes do not run each tasklet once");
}

TEST_F(VerifierTest, AnUnboundedDomain) {
  T.Domain = universe(N.region().Isl.get(), 2);
  EXPECT_EQ(problem(), "T0 has an unbounded domain");
}

TEST_F(VerifierTest, ADomainOfTheWrongRank) {
  T.Domain = withRank(T.Domain, 1);
  EXPECT_EQ(problem(), "T0 has a domain of the wrong rank");
}

TEST_F(VerifierTest, AForeignMemlet) {
  T.write().Owner = &N.tasklet(1);
  EXPECT_EQ(problem(), "T0 holds another tasklet's memlet");
}

TEST_F(VerifierTest, SubscriptsThatMissTheAddress) {
  T.write().Offset = T.write().Offset + 1;
  EXPECT_EQ(problem(), "T0 has subscripts that are not its address");
}

TEST_F(VerifierTest, ASubscriptTooMany) {
  T.write().Subscripts.emplace_back(0);
  EXPECT_EQ(problem(), "T0 has a memlet whose relation has the wrong rank");
}

TEST_F(VerifierTest, TwoWrites) {
  T.Memlets.front()->IsWrite = true;
  EXPECT_EQ(problem(), "T0 does not write its value once");
}

TEST_F(VerifierTest, AMaskThatIsNotBoolean) {
  T.Mask = T.Value;
  EXPECT_EQ(problem(), "T0 has a non-boolean mask");
}

TEST_F(VerifierTest, AReadWithoutAMemlet) {
  T.Memlets.erase(T.Memlets.begin());
  EXPECT_EQ(problem(), "T0 reads through a memlet that it does not hold");
}

TEST_F(VerifierTest, ARowForALoopThatIsNotThere) {
  Inner.Rows.at(1).Dim = 2;
  EXPECT_EQ(problem(), "T1 has no valid row in one of its loops");
}

TEST_F(VerifierTest, VectorsWithoutAMap) {
  Inner.Place.Lanes = 4;
  EXPECT_EQ(problem(), "T0 is on threads or vectors in a loop that is no map");
}

TEST_F(VerifierTest, CollapseWithoutAnInnerMap) {
  Outer.IsMap = Outer.Place.Threads = Outer.Place.Collapse = true;
  EXPECT_EQ(problem(), "T0 is in a collapsed map that holds no map");
}

TEST_F(VerifierTest, VectorsInVectors) {
  Outer.IsMap = Inner.IsMap = true;
  Outer.Place.Lanes = Inner.Place.Lanes = 4;
  EXPECT_EQ(problem(), "T0 is vectorised or jammed twice");
}

TEST_F(VerifierTest, ThreadsInThreads) {
  Outer.IsMap = Inner.IsMap = true;
  Outer.Place.Threads = Inner.Place.Threads = true;
  EXPECT_EQ(problem(), "T0 is on threads inside threads or a register tile");
}
