//===- Launch.cpp - Spreads a loop's iterations over workers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A range is a space of tiles with one column, so both kinds of launch share
// one scheduler.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Abi.h"
#include "weft/Runtime/ErrnoKeeper.h"
#include "weft/Runtime/Partition.h"
#include "weft/Runtime/Statistics.h"
#include "weft/Runtime/Stealing.h"
#include "weft/Runtime/Team.h"
#include "weft/Runtime/Trace.h"
#include "weft/Runtime/Turns.h"

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstring>

using namespace weft::rt;

namespace {

struct Launch {
  WeftTileTask Task;
  void *Context;
  Axis Rows;
  Axis Columns;
  Grid Tiles = {1, 1};
  /// On a cache line of its own, as the members above are only read.
  alignas(64) std::atomic<int64_t> NextClaim = 0;

  /// With \p Count above 1, that many tiles down a column.
  void runTile(int64_t Index, int64_t Worker, int64_t Count = 1) const {
    int64_t Row = Index / Tiles.Columns;
    int64_t Column = Index % Tiles.Columns;
    Task(Context, Rows.getCut(Row, Tiles.Rows),
         Rows.getCut(Row + Count, Tiles.Rows),
         Columns.getCut(Column, Tiles.Columns),
         Columns.getCut(Column + 1, Tiles.Columns), Worker);
  }
};

struct RangeCall {
  WeftRangeTask Task;
  void *Context;
};

struct CopyCall {
  char *To;
  const char *From;
};

} // namespace

/// Uneven tiles are few, since each packs its own operands. Chunks of a range
/// cost only the claim, so there are more where the work hides that.
static constexpr int64_t FewestPiecesPerWorker = 4;
static constexpr int64_t MostPiecesPerWorker = 32;
static constexpr int64_t CyclesPerChunk = 5000;
/// A matrix that is sorted by row length has most of its work in a few rows.
static constexpr int64_t MostStolenPiecesPerWorker = 256;

static void runFixedShare(void *Argument, int64_t Worker, int64_t Workers) {
  const Launch &Work = *static_cast<const Launch *>(Argument);
  for (int64_t Tile = Worker; Tile < Work.Tiles.size(); Tile += Workers)
    Work.runTile(Tile, Worker);
}

/// A claim is a tile and its mirror image through the centre of the space. In a
/// triangle, whichever corner is heavy, all such pairs hold the same work.
static void runClaimedShare(void *Argument, int64_t Worker, int64_t Workers) {
  Launch &Work = *static_cast<Launch *>(Argument);
  int64_t Tiles = Work.Tiles.size();
  bool InPairs = Tiles >= 2 * Workers;
  int64_t End = InPairs ? (Tiles + 1) / 2 : Tiles;
  // The first claim of each worker is fixed, which saves a contended update.
  for (int64_t Claim = Worker; Claim < End;
       Claim =
           Workers + Work.NextClaim.fetch_add(1, std::memory_order_relaxed)) {
    Work.runTile(Claim, Worker);
    if (int64_t Mirror = Tiles - 1 - Claim; InPairs && Mirror != Claim)
      Work.runTile(Mirror, Worker);
  }
}

/// Returns the number of workers that took part.
static int64_t shareOut(Launch &Work, const Team &Workers, int64_t Cycles,
                        int64_t Flags, bool IsRange) {
  int64_t Chunks = Cycles / Workers.size() / CyclesPerChunk;
  if (IsRange && (Flags & WeftIrregular) != 0) {
    Work.Tiles =
        chooseGrid(Work.Rows, Work.Columns,
                   Workers.size() * std::clamp(Chunks, FewestPiecesPerWorker,
                                               MostStolenPiecesPerWorker));
    return runWithStealing(
        Workers, Work.Tiles.size(),
        [](void *Argument, int64_t Begin, int64_t End, int64_t Worker) {
          static_cast<const Launch *>(Argument)->runTile(Begin, Worker,
                                                         End - Begin);
        },
        &Work);
  }

  bool IsUneven = (Flags & WeftUneven) != 0;
  int64_t Pieces = IsUneven ? std::clamp(Chunks / 2 * 2, FewestPiecesPerWorker,
                                         IsRange ? MostPiecesPerWorker
                                                 : FewestPiecesPerWorker)
                            : 1;
  Work.Tiles = chooseGrid(Work.Rows, Work.Columns, Pieces * Workers.size());
  return Workers.run(IsUneven ? runClaimedShare : runFixedShare, &Work);
}

/// A caller earns each of its workers with launches that take about as long as
/// to start one.
static int64_t countEarnedWorkers(int64_t Cycles) {
  static thread_local int64_t Launched = 0;
  Launched += std::min(Cycles, INT64_MAX - Launched);
  return 1 + Launched / WeftCyclesToStartWorker;
}

static int64_t countUsefulWorkers(const Launch &Work, int64_t Cycles,
                                  int64_t MaxWorkers) {
  int64_t Grains = 0;
  if (__builtin_mul_overflow(Work.Rows.countWholeGrains(),
                             Work.Columns.countWholeGrains(), &Grains))
    Grains = INT64_MAX;
  int64_t Useful = std::min({MaxWorkers, Cycles / WeftCyclesPerWorker, Grains});
  return Useful > 1 ? std::min(Useful, countEarnedWorkers(Cycles)) : Useful;
}

static void launch(Launch &Work, int64_t Cycles, int64_t MaxWorkers,
                   int64_t Flags, bool IsRange) {
  ErrnoKeeper Errno;
  // The caller has kept the workers for the launches inside this one.
  if (MaxWorkers <= 1)
    return Work.Task(Work.Context, 0, Work.Rows.size(), 0, Work.Columns.size(),
                     0);
  Team Workers(countUsefulWorkers(Work, Cycles, MaxWorkers));
  if (Workers.size() == 1) {
    Work.Task(Work.Context, 0, Work.Rows.size(), 0, Work.Columns.size(), 0);
    return;
  }

  TraceSpan Span;
  int64_t Used = shareOut(Work, Workers, Cycles, Flags, IsRange);
  if (Used == 1 || Work.Tiles.size() == 1)
    return;
  if (IsRange && (Flags & WeftUneven) == 0)
    noteSharedRange(Work.Rows.size(), Used);
  Stats.add(Total::ParallelRuns);
  Span.record("region", "parallel launch",
              R"("device": "host", "workers": %)" PRId64 R"(, "rows": %)" PRId64
              R"(, "columns": %)" PRId64,
              Used, Work.Rows.size(), Work.Columns.size());
}

int64_t weft_rt_max_workers() {
  ErrnoKeeper Errno;
  return getMaxWorkers();
}

void weft_rt_parallel_for(WeftRangeTask Task, void *Context, int64_t Count,
                          int64_t Grain, int64_t Cycles, int64_t MaxWorkers,
                          int64_t Flags) {
  if (Count <= 0)
    return;
  WeftTileTask RunRows = [](void *Argument, int64_t Begin, int64_t End, int64_t,
                            int64_t, int64_t Worker) {
    const RangeCall &Call = *static_cast<const RangeCall *>(Argument);
    Call.Task(Call.Context, Begin, End, Worker);
  };
  RangeCall Call = {Task, Context};
  Launch Work = {RunRows, &Call, Axis(Count, Grain), Axis(1, 1)};
  launch(Work, Cycles, MaxWorkers, Flags, /*IsRange=*/true);
}

void weft_rt_parallel_tiles(WeftTileTask Task, void *Context, int64_t Rows,
                            int64_t Columns, int64_t RowGrain,
                            int64_t ColumnGrain, int64_t Cycles,
                            int64_t MaxWorkers, int64_t Flags) {
  if (Rows <= 0 || Columns <= 0)
    return;
  if ((Flags & WeftWholeColumns) != 0)
    RowGrain = Rows;
  Launch Work = {Task, Context, Axis(Rows, RowGrain),
                 Axis(Columns, ColumnGrain)};
  launch(Work, Cycles, MaxWorkers, Flags, /*IsRange=*/false);
}

void weft_rt_copy(void *To, const void *From, int64_t Bytes,
                  int64_t MaxWorkers) {
  constexpr int64_t BytesPerCycle = 16;
  constexpr int64_t PageBytes = 4096;
  WeftRangeTask CopyRange = [](void *Argument, int64_t Begin, int64_t End,
                               int64_t) {
    const CopyCall &Call = *static_cast<const CopyCall *>(Argument);
    std::memcpy(Call.To + Begin, Call.From + Begin, End - Begin);
  };
  CopyCall Call = {static_cast<char *>(To), static_cast<const char *>(From)};
  weft_rt_parallel_for(CopyRange, &Call, Bytes, PageBytes,
                       Bytes / BytesPerCycle, MaxWorkers, 0);
}
