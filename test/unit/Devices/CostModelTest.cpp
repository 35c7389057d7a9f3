//===- CostModelTest.cpp - Whether a device pays --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/CostModel.h"

#include <gtest/gtest.h>

#include <string>

using namespace weft::rt;

static Costs estimate(const WeftWork &Work, const Traffic &Moved = {},
                      int64_t HostThreads = 1) {
  return estimateCosts(Work, HostThreads, getTypicalFacts(), Moved);
}

TEST(CostModel, ProductPaysForItsTransfersAndSweepDoesNot) {
  constexpr double N = 2000;
  Traffic Matrices = {int64_t{3} * 8 * 2000 * 2000, 3};
  WeftWork Product = {N * N * N / 8, 1, N, N * N * N / 8, N * N * N, 0};
  EXPECT_GT(estimate(Product, Matrices).getSaving(), 0);
  EXPECT_LT(estimate(Product, Matrices, 64).getSaving(), 0);

  WeftWork Sweep = {3 * N * N, 1, 1, 16 * N * N, 5 * N * N, 0};
  EXPECT_LT(estimate(Sweep, Matrices).getSaving(), 0);
  EXPECT_GT(estimate(Sweep).getSaving(), 0);
}

TEST(CostModel, EachTermCanTipTheBalance) {
  WeftWork Cheap = {1e6, 1, 1, 1, 1, 1};
  EXPECT_GT(estimate(Cheap).getSaving(), 0);
  for (double WeftWork::*Term :
       {&WeftWork::Launches, &WeftWork::SerialSteps, &WeftWork::MemoryBytes,
        &WeftWork::DoubleOperations, &WeftWork::OtherOperations}) {
    WeftWork Costly = Cheap;
    Costly.*Term = 1e11;
    EXPECT_LT(estimate(Costly).getSaving(), 0);
  }
}

TEST(CostModel, OpensOnceThatWouldHavePaid) {
  EXPECT_TRUE(OpeningAccount().shouldOpen({1, 0.1, 0.1}));
  EXPECT_FALSE(OpeningAccount().shouldOpen({1, 0.1, 0.8}));

  OpeningAccount Account;
  for (int Run = 0; Run < 100; ++Run)
    ASSERT_FALSE(Account.shouldOpen({1, 2, 0}));
  int Runs = 1;
  while (!Account.shouldOpen({0.008, 0.001, 0}))
    ++Runs;
  EXPECT_EQ(Runs, 43);
}

namespace {

/// A step saves 1, and its transfers cost 3.
struct TimeLoop {
  /// Gives 'D' for each step on the device, and '.' for the host.
  std::string run(int Steps, bool DataStays) {
    std::string Places;
    bool IsThere = false;
    for (int Step = 0; Step < Steps; ++Step) {
      Costs Run = IsThere ? Costs{2, 1, 0, 3} : Costs{2, 1, 3, 0};
      Places += Site.shouldOffload(Run, Thread) ? 'D' : '.';
      IsThere = DataStays && Places.back() == 'D';
    }
    return Places;
  }

  SiteAccount Site;
  ThreadAccount Thread;
};

} // namespace

TEST(CostModel, TimeLoopMovesOnceItHasForgoneTheTransfers) {
  EXPECT_EQ(TimeLoop().run(8, true), "...DDDDD");
}

TEST(CostModel, BacksOffWhileDataDoesNotStay) {
  TimeLoop Loop;
  EXPECT_EQ(Loop.run(24, false), "...D......D............D");
  EXPECT_EQ(Loop.run(28, true), std::string(24, '.') + "DDDD");
  EXPECT_EQ(Loop.run(5, true), "...DD");
}

TEST(CostModel, SmallRegionFollowsTheDataButNotForEver) {
  Costs Big = {10, 1, 0, 4};
  Costs Small = {1, 2, 0, 4};
  SiteAccount BigSite;
  SiteAccount SmallSite;
  ThreadAccount Thread;
  for (int Step = 0; Step < 100; ++Step) {
    ASSERT_TRUE(SmallSite.shouldOffload(Small, Thread));
    ASSERT_TRUE(BigSite.shouldOffload(Big, Thread));
  }
  int Runs = 0;
  while (SmallSite.shouldOffload(Small, Thread))
    ++Runs;
  EXPECT_EQ(Runs, 3);
}

TEST(CostModel, RetriesEverLessOftenWithoutMemory) {
  SiteAccount Site;
  ThreadAccount Thread;
  std::string Tries;
  for (int Run = 0; Run < 11; ++Run) {
    Tries += Site.shouldOffload({10, 1, 1}, Thread) ? 'D' : '.';
    if (Tries.back() == 'D')
      Site.backOff();
  }
  EXPECT_EQ(Tries, "D.D..D....D");
}
