//===- RanksAbi.h - Regions on MPI ranks ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of libweft_rt's C interface that runs regions on ranks. The rules of
// OffloadAbi.h hold here too, and its write-back serves both. A region runs as
//
//   if (cycles >= weft_rt_ranks_threshold && weft_rt_ranks_run(...))
//     weft_rt_write_back();
//   else
//     the host's code;
//
// All addresses are rank 0's, except those that a share is given.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKSABI_H
#define WEFT_RUNTIME_RANKSABI_H

#include <cstdint>

extern "C" {

// NOLINTBEGIN(modernize-avoid-c-arrays, performance-enum-size): a C interface.

/// The types of the ELF notes of owner "Weft", which the runtime looks for
/// before any constructor of the program has run.
enum WeftNote : uint32_t { WeftAsksForRanks = 1, WeftCallsMpi = 2 };

constexpr int64_t WeftGridRank = 3;
/// The room for a region's scalars, each of which takes two words.
constexpr int64_t WeftScalarWords = 16;

/// Some of a region's work: a box of iterations along the axes of the grid, and
/// the statements around its loops.
struct WeftPiece {
  int64_t Begin[WeftGridRank], End[WeftGridRank];
  int64_t RunsBefore, RunsAfter;
};

enum WeftRankSiteFlags : int64_t {
  /// Each rank updates its own copy of the scalars, and the copies are joined.
  WeftRanksReduce = 1,
  /// The ranks run one after another, and pass the scalars on.
  WeftRanksTakeTurns = 2,
  /// The source runs the first axis from its end to its beginning.
  WeftRanksDescend = 4,
  WeftRanksRunBefore = 8,
  WeftRanksRunAfter = 16,
  WeftRanksHaveScalars = 32,
  WeftRanksSetErrno = 64,
  WeftRanksUseThreads = 128,
  /// The host has no code of its own for this nest, only for a loop around it.
  WeftRanksStandInForHost = 256,
};

constexpr int64_t WeftRankSiteVersion = 1;

/// One distributed region of the program.
struct WeftRankSite {
  int64_t Version;
  /// As in "multiply (gemm.c:16)".
  const char *Name;
  int64_t Flags, Axes;
  /// The axes along which the work is uneven, as bits.
  int64_t CyclicAxes;
  /// How far an iteration reaches into its neighbours' data. All zero if a rank
  /// must run its iterations in order.
  int64_t Halo[WeftGridRank];
  /// Runs a piece on the arrays at \p Bases.
  void (*Share)(const void *Context, char *const *Bases, const WeftPiece *Piece,
                int64_t *Scalars);
  /// Calls weft_rt_ranks_touch for all that a piece reads before writing it,
  /// and for exactly what it may write.
  void (*Touches)(const void *Key, const WeftPiece *Piece, void *Sink);
  /// With WeftRanksReduce: makes the scalars a rank's starting values, and
  /// folds what the next rank has left into the total. Neither uses a context.
  void (*Reset)(const void *Context, int64_t *Scalars);
  void (*Join)(const void *Context, int64_t *Total, const int64_t *Next);
  /// The runtime's own; null at first.
  void *State;
};

enum WeftRankArrayFlags : int64_t {
  /// The touches include reads that the loops may not perform.
  WeftReadsInDoubt = 1,
  /// Likewise, writes.
  WeftWritesInDoubt = 2,
};

/// [Begin, End) holds all touches of the array at Base.
struct WeftRankArray {
  int64_t Flags, Base, Begin, End;
};

/// One run of a site.
struct WeftRankRun {
  /// On one thread.
  int64_t Cycles;
  WeftPiece Whole;
  /// Plain values, which mean the same in any process.
  const void *Context;
  int64_t ContextBytes;
  /// All that the touches depend on.
  const void *Key;
  int64_t KeyBytes;
  const WeftRankArray *Arrays;
  int64_t ArrayCount;
};

/// A touch that is no write is a read. Its kind holds, as bits, the axes along
/// which all ranks read alike.
constexpr int64_t WeftTouchWrites = int64_t(1) << WeftGridRank;

// NOLINTEND(modernize-avoid-c-arrays, performance-enum-size)

/// A run of fewer cycles need not ask for ranks.
extern int64_t weft_rt_ranks_threshold;

/// Returns nonzero if the region has run. Its outputs are then spread over the
/// ranks until a write-back. With zero, the program's data is as it was before.
int64_t weft_rt_ranks_run(WeftRankSite *Site, const WeftRankRun *Run);

/// Whether the host should leave a nest to the distributed regions inside it.
/// Its own code takes \p Cycles; theirs take \p InnerCycles in \p Runs runs.
int64_t weft_rt_ranks_take_over(int64_t Cycles, int64_t InnerCycles,
                                int64_t Runs, int64_t Bytes);

/// \p ElementBytes at \p Address + sum(K[D] * pitch D), for all K[D] below
/// count D. \p Shape holds \p Rank pairs of a count and a pitch in bytes.
void weft_rt_ranks_touch(void *Sink, int64_t Kind, int64_t Address,
                         int64_t ElementBytes, const int64_t *Shape,
                         int64_t Rank);

/// A share has found no scratch memory, and cannot be undone.
[[noreturn]] void weft_rt_ranks_out_of_memory();
}

#endif // WEFT_RUNTIME_RANKSABI_H
