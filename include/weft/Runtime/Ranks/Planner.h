//===- Planner.h - Which bytes go where -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every transfer follows from one rule: before a rank runs a piece it gets the
// bytes that the piece reads and it lacks, from a rank that has them, and
// afterwards it alone has the bytes that the piece wrote. A scatter, a halo
// exchange, a change of layout and a gather differ only in who has what.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_PLANNER_H
#define WEFT_RUNTIME_RANKS_PLANNER_H

#include "weft/Runtime/Ranks/Layout.h"
#include "weft/Runtime/Ranks/Script.h"

namespace weft::rt {

/// For each rank, the bytes of which it has the current value.
using Directory = Vector<ByteSet>;

/// Beyond any address, and short enough to be counted.
inline constexpr Range AllMemory = {-(int64_t(1) << 60), int64_t(1) << 60};

/// What a plan makes the ranks do.
struct Actions {
  /// By rank.
  Vector<Script> Scripts;
  GridShape Shape = {};
  /// Of all ranks, of the one that sends and receives most, and out of rank 0.
  int64_t Bytes = 0, BusiestBytes = 0, BytesFromRoot = 0;
  /// Collective operations, and the contiguous runs that the planner has seen.
  int64_t Rounds = 0, Runs = 0;
  bool OverlapsHalos = false;
  ByteSet SentByRoot;
};

/// Adds to one plan. Nothing moves until its scripts are run.
class Planner {
public:
  /// The most that one message holds. MPI counts in ints.
  static constexpr int64_t MessageBytes = int64_t(1) << 30;

  Planner(Directory &Valid, Actions &Plan, const GridShape &Shape);

  void run(const Layout &Cuts);
  /// Rank 0 is about to use these bytes itself.
  void read(Range Bytes);
  void overwrite(Range Bytes);

private:
  /// By rank.
  using Footprints = Vector<Footprint>;
  struct Transfer {
    int64_t From, To;
    ByteSet Bytes;
  };
  using Transfers = Vector<Transfer>;

  void runAlone(const Layout &Cuts, int64_t Rank, const PieceList &Pieces);
  void runInTurn(const Layout &Cuts);
  void runTogether(const Layout &Cuts);
  bool overlapHalos(const Layout &Cuts, Transfers &Halos);
  void expect(int64_t Rank, const Footprint &Own);
  void compute(int64_t Rank, const PieceList &Pieces);
  void noteWrites(int64_t Writer, const ByteSet &Written);
  void noteWrites(const Footprints &All);

  void findSources(int64_t To, const ByteSet &Wanted, Transfers &Found) const;
  void startExchange(Transfers &All);
  void exchange(Transfers &All);
  void broadcast(const Footprints &All, int64_t Axes);
  void count(int64_t Rank, const ByteSet &Bytes, bool IsIncoming);
  void orderAll(Order What);
  void useGrid(int64_t Axes);

  Directory &Valid;
  Actions &Plan;
  int64_t Ranks;
  /// The bytes that each rank has sent and received.
  Vector<int64_t> Load;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_PLANNER_H
