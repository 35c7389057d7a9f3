//===- Abi.h - What compiled programs call --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The C interface of libweft_rt. Object files outlive releases, so a function
// here never changes its signature or meaning: a new need gets a new name.
// No function changes errno.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_ABI_H
#define WEFT_RUNTIME_ABI_H

#include <cstdint>

extern "C" {

/// Runs the iterations [Begin, End). No two tasks that run at the same time
/// have the same \p Worker, which is below the launch's MaxWorkers.
using WeftRangeTask = void (*)(void *Context, int64_t Begin, int64_t End,
                               int64_t Worker);

/// Runs one rectangle of a two-dimensional space.
using WeftTileTask = void (*)(void *Context, int64_t RowBegin, int64_t RowEnd,
                              int64_t ColumnBegin, int64_t ColumnEnd,
                              int64_t Worker);

// NOLINTNEXTLINE(performance-enum-size): passed as int64_t.
enum WeftLaunchFlags : int64_t {
  /// Iterations differ in cost, so equal counts would not be equal work.
  WeftUneven = 1,
  /// Tiles must span all rows.
  WeftWholeColumns = 2,
  /// The cost of a range's iterations depends on the data.
  WeftIrregular = 4,
};

// NOLINTNEXTLINE(performance-enum-size): passed as int64_t.
enum WeftEvent : int64_t {
  /// A region ran Weft's code to the end.
  WeftRegionRun = 0,
  /// A region was big enough, but an assumption failed and the original ran.
  WeftGuardFailure = 1,
};

/// The addresses [Begin, End), which belong to one of at most 64 owners.
struct WeftSpan {
  int64_t Begin, End, Owner;
};

/// The least work, in estimated cycles, that pays for one more worker.
constexpr int64_t WeftCyclesPerWorker = 20000;
/// The work that a thread must have launched for each worker that it starts.
constexpr int64_t WeftCyclesToStartWorker = 400000;

/// The number of workers that a launch from this thread may use; at least 1.
int64_t weft_rt_max_workers();

/// Covers [0, Count) with calls of \p Task, cut only at multiples of \p Grain,
/// and returns when all are done. \p Cycles estimates the serial time.
void weft_rt_parallel_for(WeftRangeTask Task, void *Context, int64_t Count,
                          int64_t Grain, int64_t Cycles, int64_t MaxWorkers,
                          int64_t Flags);

/// Covers [0, Rows) x [0, Columns) with few, near-square tiles, since each tile
/// packs its own rows and columns.
void weft_rt_parallel_tiles(WeftTileTask Task, void *Context, int64_t Rows,
                            int64_t Columns, int64_t RowGrain,
                            int64_t ColumnGrain, int64_t Cycles,
                            int64_t MaxWorkers, int64_t Flags);

/// Covers [0, Count) with calls of \p Task, one after another and in order. If
/// the calling thread has just shared out a range of about this length, each
/// worker gets the same share again, since its cache holds that data.
void weft_rt_run_in_turn(WeftRangeTask Task, void *Context, int64_t Count,
                         int64_t MaxWorkers);

/// memcpy, on several workers where that pays.
void weft_rt_copy(void *To, const void *From, int64_t Bytes,
                  int64_t MaxWorkers);

/// Returns \p Bytes of scratch memory aligned to 64, or null.
void *weft_rt_acquire(int64_t Bytes);
void weft_rt_release(void *Workspace);

/// Whether no span overlaps another whose owner's bit is set in
/// Avoids[Owner]; \p Avoids must be symmetric. \p Spans has room for twice
/// \p Count, all of which may be overwritten.
int64_t weft_rt_are_apart(WeftSpan *Spans, int64_t Count,
                          const uint64_t *Avoids);

/// Whether the processor and the operating system support AVX2.
int64_t weft_rt_has_avx2();

/// In nanoseconds.
int64_t weft_rt_now();
/// Notes a run of the region \p Key that began at \p Since. The totals are
/// appended to \p File at exit.
void weft_rt_add_time(uint64_t Key, int64_t Since, const char *File);

/// Counts a WeftEvent for WEFT_STATS.
void weft_rt_count(int64_t Event);
}

#endif // WEFT_RUNTIME_ABI_H
