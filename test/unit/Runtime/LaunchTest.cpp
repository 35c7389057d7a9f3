//===- LaunchTest.cpp - Tests of how launches divide work -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launching.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

using namespace weft::test;

namespace {

using Launch = RuntimeTest;

struct Tile {
  int64_t RowBegin, RowEnd, ColumnBegin, ColumnEnd, Worker;
};

using Tiles = std::vector<Tile>;

struct Recorder {
  std::mutex Lock;
  Tiles Calls;

  static void addTile(void *Context, int64_t RowBegin, int64_t RowEnd,
                      int64_t ColumnBegin, int64_t ColumnEnd, int64_t Worker) {
    auto &Self = *static_cast<Recorder *>(Context);
    std::scoped_lock Guard(Self.Lock);
    Self.Calls.push_back({RowBegin, RowEnd, ColumnBegin, ColumnEnd, Worker});
  }

  static void addRange(void *Context, int64_t Begin, int64_t End,
                       int64_t Worker) {
    addTile(Context, Begin, End, 0, 1, Worker);
  }

  Tiles sorted() {
    std::sort(Calls.begin(), Calls.end(), [](const Tile &A, const Tile &B) {
      return std::tie(A.RowBegin, A.ColumnBegin) <
             std::tie(B.RowBegin, B.ColumnBegin);
    });
    return Calls;
  }
};

} // namespace

static Tiles runRange(int64_t Count, int64_t Grain, int64_t Workers,
                      int64_t Flags = 0, int64_t Cycles = Plenty) {
  Recorder Log;
  weft_rt_parallel_for(Recorder::addRange, &Log, Count, Grain, Cycles, Workers,
                       Flags);
  return Log.sorted();
}

static Tiles runTiles(int64_t Rows, int64_t Columns, int64_t Workers,
                      int64_t Flags = 0) {
  Recorder Log;
  weft_rt_parallel_tiles(Recorder::addTile, &Log, Rows, Columns, 4, 8, Plenty,
                         Workers, Flags);
  return Log.sorted();
}

static void expectRangeCovered(int64_t Count, int64_t Grain, int64_t Workers,
                               int64_t Flags) {
  SCOPED_TRACE(testing::Message() << Count << " by " << Grain);
  int64_t Next = 0;
  for (const Tile &Call : runRange(Count, Grain, Workers, Flags)) {
    EXPECT_EQ(Call.RowBegin, Next);
    EXPECT_EQ(Call.RowBegin % Grain, 0);
    EXPECT_LT(Call.RowBegin, Call.RowEnd);
    EXPECT_LT(Call.Worker, Workers);
    Next = Call.RowEnd;
  }
  EXPECT_EQ(Next, Count);
}

static void expectTilesCovered(int64_t Rows, int64_t Columns, int64_t Workers,
                               int64_t Flags) {
  SCOPED_TRACE(testing::Message() << Rows << " x " << Columns);
  std::vector<int> Visits(Rows * Columns);
  for (const Tile &Call : runTiles(Rows, Columns, Workers, Flags)) {
    EXPECT_EQ(Call.RowBegin % 4, 0);
    EXPECT_EQ(Call.ColumnBegin % 8, 0);
    EXPECT_LT(Call.Worker, Workers);
    ASSERT_LE(Call.ColumnEnd, Columns);
    for (int64_t Row = Call.RowBegin; Row < Call.RowEnd; ++Row)
      for (int64_t Column = Call.ColumnBegin; Column < Call.ColumnEnd; ++Column)
        ++Visits.at(Row * Columns + Column);
  }
  EXPECT_EQ(std::count(Visits.begin(), Visits.end(), 1), Rows * Columns);
}

TEST_F(Launch, RangesAreCoveredOnceAndCutAtGrains) {
  for (int64_t Workers : {1, 2, 7})
    for (int64_t Flags : {0, 1, 4})
      for (int64_t Count : {1L, 2L, 5L, 13L, 64L, 1001L, INT64_MAX})
        for (int64_t Grain : {1, 3, 16})
          expectRangeCovered(Count, Grain, Workers, Flags);
}

TEST_F(Launch, TilesCoverTheSpaceOnce) {
  for (int64_t Workers : {1, 2, 7})
    for (int64_t Flags : {0, 1, 2, 3})
      for (int64_t Rows : {1, 9, 101})
        for (int64_t Columns : {3, 17, 130})
          expectTilesCovered(Rows, Columns, Workers, Flags);
}

TEST_F(Launch, EmptySpacesRunNothing) {
  EXPECT_TRUE(runRange(0, 1, 2).empty());
  EXPECT_TRUE(runRange(-5, 1, 2).empty());
  EXPECT_TRUE(runTiles(10, 0, 2).empty());
}

TEST_F(Launch, TheSmallestLimitSetsTheWorkers) {
  EXPECT_EQ(runRange(1000, 1, 3).size(), 3U);
  EXPECT_EQ(runRange(1000, 1, 100).size(), 7U);
  EXPECT_EQ(runRange(1000, 250, 7).size(), 4U);
  runRange(1000, 1, 7, 0, WeftCyclesToStartWorker);
  EXPECT_EQ(runRange(1000, 1, 7, 0, 2 * WeftCyclesPerWorker).size(), 2U);
  EXPECT_EQ(runRange(1000, 1, 7, 0, 2 * WeftCyclesPerWorker - 1).size(), 1U);
  EXPECT_EQ(runRange(1000, 1, 0, WeftUneven).size(), 1U);
}

TEST_F(Launch, ACallerEarnsItsWorkersOneByOne) {
  std::thread([] {
    for (size_t Workers : {1U, 2U, 2U, 3U, 3U, 4U})
      EXPECT_EQ(runRange(1000, 1, 7, 0, WeftCyclesToStartWorker / 2).size(),
                Workers);
  }).join();
}

TEST_F(Launch, EvenSharesAreEqualAndInWorkerOrder) {
  Tiles Calls = runRange(703, 1, 7);
  ASSERT_EQ(Calls.size(), 7U);
  for (int64_t Worker = 0; Worker < 7; ++Worker) {
    EXPECT_EQ(Calls[Worker].Worker, Worker);
    EXPECT_NEAR(Calls[Worker].RowEnd - Calls[Worker].RowBegin, 100.5, 0.5);
  }
}

TEST_F(Launch, TilesAreNearlySquare) {
  Tiles Square = runTiles(800, 800, 4);
  ASSERT_EQ(Square.size(), 4U);
  EXPECT_EQ(Square[0].RowEnd, 400);
  EXPECT_EQ(Square[0].ColumnEnd, 400);
  EXPECT_EQ(runTiles(100, 8000, 4)[0].RowEnd, 100);
}

TEST_F(Launch, WholeColumnsSpanAllRows) {
  Tiles Calls = runTiles(8000, 64, 4, WeftWholeColumns);
  ASSERT_EQ(Calls.size(), 4U);
  for (const Tile &Call : Calls)
    EXPECT_EQ(Call.RowEnd - Call.RowBegin, 8000);
}

TEST_F(Launch, UnevenPiecesGoOutInMirroredPairs) {
  for (const Tiles &Calls :
       {runRange(6400, 1, 2, WeftUneven), runTiles(640, 640, 2, WeftUneven)}) {
    ASSERT_GE(Calls.size(), 8U);
    for (size_t I = 0; I < Calls.size(); ++I) {
      const Tile &Mirror = Calls[Calls.size() - 1 - I];
      EXPECT_EQ(Calls[I].Worker, Mirror.Worker);
      EXPECT_NEAR(Calls[I].RowBegin + Mirror.RowEnd, Calls.back().RowEnd, 1);
    }
  }
}

TEST_F(Launch, OthersTakeOverTheRowsBehindAHeavyOne) {
  constexpr int64_t Rows = 100000;
  struct Progress {
    std::atomic<int64_t> Left = Rows;
    int64_t Heavy = 0;
  } State;
  // The first piece ends only after all others, whichever worker owns them.
  weft_rt_parallel_for(
      [](void *Context, int64_t Begin, int64_t End, int64_t) {
        auto &State = *static_cast<Progress *>(Context);
        State.Left -= End - Begin;
        if (Begin != 0)
          return;
        State.Heavy = End;
        while (State.Left > 0)
          std::this_thread::yield();
      },
      &State, Rows, 1, Plenty, 2, WeftIrregular);
  EXPECT_EQ(State.Left, 0);
  EXPECT_LE(State.Heavy, Rows / 500);
}

/// In the order of the calls.
static Tiles runInTurn(int64_t Count, int64_t Workers) {
  Recorder Log;
  weft_rt_run_in_turn(Recorder::addRange, &Log, Count, Workers);
  return Log.Calls;
}

TEST_F(Launch, TurnsFollowTheSharesOfARecentLaunch) {
  EXPECT_EQ(runInTurn(70001, 7).size(), 1U);
  Tiles Shares = runRange(70001, 1, 7), Turns = runInTurn(70001, 7);
  ASSERT_EQ(Turns.size(), Shares.size());
  for (size_t I = 0; I < Turns.size(); ++I)
    EXPECT_EQ(std::tie(Turns[I].RowBegin, Turns[I].RowEnd, Turns[I].Worker),
              std::tie(Shares[I].RowBegin, Shares[I].RowEnd, Shares[I].Worker));
  EXPECT_EQ(runInTurn(70001, 1).size(), 1U);
  EXPECT_EQ(runInTurn(30000, 7).size(), 1U);
  for (int Repeat = 0; Repeat < 20; ++Repeat)
    Turns = runInTurn(70001, 7);
  EXPECT_EQ(Turns.size(), 1U);
}

TEST_F(Launch, CopyMovesExactlyTheBytes) {
  for (int64_t Bytes : {0, 1, 4097, 5000003}) {
    std::vector<unsigned> From(Bytes / 4 + 2);
    std::iota(From.begin(), From.end(), 1);
    std::vector<char> To(Bytes + 1, 'x');
    weft_rt_copy(To.data(), From.data(), Bytes, Threads);
    EXPECT_TRUE(std::equal(To.begin(), To.end() - 1,
                           reinterpret_cast<const char *>(From.data())));
    EXPECT_EQ(To.back(), 'x');
  }
}
