//===- RunTest.cpp - Tests of maps, samples and their sums ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Report/Operations.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace weft::profile;

TEST(Run, MappingsReplaceWhatTheyOverlap) {
  Binary Old("/proc/self/exe"), New("[anonymous]");
  AddressMap Map;
  Map.add({{0x10000, 0x13000}, 0, &Old});
  Location Tail = Map.locate(0x12800);
  Map.add({{0x11000, 0x12000}, 0, &New});
  EXPECT_EQ(Map.locate(0xFFFF).File, nullptr);
  EXPECT_EQ(Map.locate(0x10FFF).File, &Old);
  EXPECT_EQ(Map.locate(0x11000).File, &New);
  EXPECT_EQ(Map.locate(0x12800).File, &Old);
  EXPECT_EQ(Map.locate(0x12800).Address, Tail.Address);
  EXPECT_EQ(Map.locate(0x13000).File, nullptr);
}

TEST(Run, ALongRunKeepsItsTimeInBoundedMemory) {
  Recording Run(/*MaxSamples=*/64);
  for (int Tick = 1; Tick <= 4096; ++Tick)
    Run.add(1, {double(Tick), 1, Tick % 4 == 0 ? 1 : 2, 0}, {}, {}, {});
  EXPECT_LT(Run.Samples.size(), 64U);
  Tally Sum;
  for (const Recording::Sample &S : Run.Samples)
    Sum.add(S);
  EXPECT_EQ(Sum.ByThread, (std::map<pid_t, double>{{1, 1024}, {2, 3072}}));
}

TEST(Run, WallTimeCountsOverlapOnce) {
  Tally Sum;
  for (Recording::Sample S : std::initializer_list<Recording::Sample>{
           {2, 2, 1, 0}, {3, 2, 2, 0}, {10, 2, 1, 0}})
    Sum.add(S);
  EXPECT_EQ(Sum.Seconds, 6);
  EXPECT_EQ(Sum.busiestThreadSeconds(), 4);
  EXPECT_EQ(Sum.wallSeconds(), 5);
}

TEST(Run, HardwareSamplesGiveAnEstimate) {
  Processor Cpu = cantFail(Processor::create("x86-64"));
  CodeIndex Code(Cpu);
  Binary Self("/proc/self/exe");
  Location Where;
  for (const Symbol &S : Self.file()->readSymbols())
    if (S.Name == "packed_triad")
      Where = {&Self, S.Range.Begin};
  LoopTime Time;
  for (int Tick = 1; Tick <= 16; ++Tick)
    Time.WithoutCalls.add({Tick / 4.0, 0.25, 1, 0});
  // Its 9 instructions do 16 operations.
  Figure Rate =
      Operations({{Where, 9e9}}, Code).rateOf(*Code.placeOf(Where).Loop, Time);
  EXPECT_DOUBLE_EQ(Rate.Value.value_or(0), 4);
  EXPECT_TRUE(Rate.IsEstimate);
}
