//===- RanksTest.cpp - Plans for ranks, without MPI -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Ledger.h"
#include "weft/Runtime/Ranks/WorkerMemory.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

using namespace weft::rt;

using Bits = std::bitset<200>;

static Bits toBits(const ByteSet &Bytes) {
  Bits All;
  int64_t LastEnd = -1;
  for (Range Run : Bytes) {
    EXPECT_LT(std::exchange(LastEnd, Run.End), Run.Begin);
    for (int64_t Byte = Run.Begin; Byte < Run.End; ++Byte)
      All.set(Byte);
  }
  return All;
}

TEST(Ranks, ByteSetsAgreeWithBits) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed)
  auto Pick = [&] {
    Vector<Range> Ranges;
    auto Longest = static_cast<int64_t>(1 + (Random() % 40));
    for (auto Left = Random() % 30; Left > 0; --Left) {
      auto Begin = static_cast<int64_t>(Random() % 160);
      Ranges.push({Begin, Begin + static_cast<int64_t>(Random() % Longest)});
    }
    return ByteSet(std::move(Ranges));
  };
  for (int Round = 0; Round < 2000; ++Round) {
    ByteSet A = Pick(), B = Pick();
    ASSERT_EQ(toBits(A | B), toBits(A) | toBits(B));
    ASSERT_EQ(toBits(A & B), toBits(A) & toBits(B));
    ASSERT_EQ(toBits(A - B), toBits(A) & ~toBits(B));
    ByteSet Rest = A.copy(), First = Rest.takeFirst(50);
    ASSERT_EQ(First.countBytes(), std::min<int64_t>(A.countBytes(), 50));
    ASSERT_TRUE((First | Rest) == A && (First & Rest).empty());
  }
}

static constexpr int64_t GiB = int64_t(1) << 30;

/// Iteration I reads all of 3 GiB at address zero, and its own 3 GiB further
/// on, which it also writes.
static void touchGigabytes(const void *, const WeftPiece *Piece, void *Sink) {
  std::array<int64_t, 2> Own = {Piece->End[0] - Piece->Begin[0], 3 * GiB};
  weft_rt_ranks_touch(Sink, 1, 0, 3 * GiB, nullptr, 0);
  for (int64_t Kind : {int64_t(0), WeftTouchWrites})
    weft_rt_ranks_touch(Sink, Kind, (Piece->Begin[0] + 1) * 3 * GiB, 3 * GiB,
                        Own.data(), 1);
}

/// The bytes of each message in a script that only moves data and computes.
static std::vector<int64_t> listMessages(const Script &Whole) {
  std::vector<int64_t> Sizes;
  for (ScriptReader Text(Whole); !Text.atEnd();) {
    auto What = Text.take<Order>();
    if (What == Order::UseGrid)
      Text.take<std::array<int64_t, 4>>();
    if (What == Order::Expect)
      Text.take<Range>();
    if (What == Order::Compute)
      Text.take<WeftPiece>();
    for (int64_t Left = What == Order::Exchange ? Text.take<int64_t>()
                                                : What == Order::Broadcast;
         Left > 0; --Left) {
      Text.take<std::array<int64_t, 2>>();
      Vector<Subarray> Parts;
      Text.takeList(Parts);
      Sizes.push_back(0);
      for (const Subarray &Part : Parts)
        Sizes.back() += Part.Length * Part.Count;
    }
  }
  return Sizes;
}

TEST(Ranks, NoMessageOverflowsAnInt) {
  WeftRankSite Site = {};
  Site.Axes = 1;
  Site.Touches = touchGigabytes;
  WeftRankRun Run = {};
  Run.Whole = {{0, 0, 0}, {2, 1, 1}, 0, 0};
  Ledger Book(2);
  Plan &Out = Book.planRun(Site, Run);
  EXPECT_EQ(listMessages(Out.Scripts[1]), std::vector<int64_t>(6, GiB));
  Book.commit(Out);
  EXPECT_EQ(Book.planRun(Site, Run).Bytes, 0);
  EXPECT_EQ(listMessages(Book.planRead(AllMemory)->Scripts[0]),
            std::vector<int64_t>(3, GiB));
}

/// The work of each of three ranks on the rows [First, 960) of a triangle, and
/// the rank that has row 900.
static std::pair<std::array<int64_t, 3>, int64_t> dealTriangle(int64_t First) {
  WeftRankSite Site = {};
  Site.Axes = Site.CyclicAxes = 1;
  WeftRankRun Run = {};
  Run.Whole = {{First, 0, 0}, {960, 1, 1}, 0, 0};
  std::array<int64_t, 3> Work = {};
  int64_t Owner = -1;
  for (int64_t Rank = 0; Rank < 3; ++Rank)
    for (const WeftPiece &Piece : Layout(Site, Run, {3, 1, 1}).getPieces(Rank))
      for (int64_t Row = Piece.Begin[0]; Row < Piece.End[0]; ++Row) {
        Work[Rank] += Row;
        Owner = Row == 900 ? Rank : Owner;
      }
  return {Work, Owner};
}

TEST(Ranks, CyclicBlocksBalanceATriangleAndStayPut) {
  auto [Work, Owner] = dealTriangle(0);
  EXPECT_EQ(Work[0] + Work[1] + Work[2], 960 * 959 / 2);
  EXPECT_LT(Work[2], Work[0] * 115 / 100);
  EXPECT_EQ(dealTriangle(77).second, Owner);
}

TEST(Ranks, MirrorsKeepTheirDataWhenTheyMerge) {
  WorkerMemory Memory;
  auto At = [&](int64_t Address) -> char & {
    return *toPointer(Address + Memory.getOffset(Address));
  };
  for (int64_t Number : {1, 3, 6}) {
    Memory.cover({Number * GiB, (Number * GiB) + 1});
    At(Number * GiB) = static_cast<char>(Number);
  }
  Vector<Subarray> Rows;
  Memory.translate({GiB, 1, 2, 2 * GiB}, Rows);
  ASSERT_EQ(Rows.size(), 2U);
  EXPECT_EQ(*toPointer(Rows[1].Address), 3);

  Memory.cover({GiB, 4 * GiB});
  Memory.expect({2 * GiB, 3 * GiB});
  Memory.cover({2 * GiB, 7 * GiB});
  EXPECT_EQ(&At(6 * GiB) - &At(GiB), 5 * GiB);
  EXPECT_EQ(At(GiB) + At(3 * GiB) + At(6 * GiB), 10);
  EXPECT_LT(Memory.countResidentBytes(), GiB / 64);
  Memory.release();
}
