//===- Performer.h - Carries scripts out ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_PERFORMER_H
#define WEFT_RUNTIME_RANKS_PERFORMER_H

#include "weft/Runtime/FloatEnvironment.h"
#include "weft/Runtime/Ranks/Objects.h"
#include "weft/Runtime/Ranks/Script.h"
#include "weft/Runtime/Ranks/Transport.h"
#include "weft/Runtime/Ranks/WorkerMemory.h"
#include "weft/Runtime/RanksAbi.h"

namespace weft::rt {

/// One rank. Rank 0 works in the program's own memory.
class Performer {
public:
  /// What workers tell rank 0 when they give up their data.
  struct Report {
    int64_t FloatFlags = 0, ReceivedBytes = 0, ResidentBytes = 0;
  };

  /// Joins the job.
  explicit Performer(const Transport &Mpi);

  int64_t getRank() const { return Rank; }
  int64_t countRanks() const { return Ranks; }

  /// Runs what rank 0 sends, until the job ends.
  [[noreturn]] void serve();
  /// On rank 0: has each rank run \p Common and then its own script, if there
  /// are any. This does not wait for the workers to finish.
  void direct(const Script &Common, const Vector<Script> &Own);

  /// Of the last run, or zero.
  int getErrno() const { return static_cast<int>(Scalars.Errno); }
  /// What rank 0 has learnt since the last call: sums, and the largest memory.
  Report takeReport() { return std::exchange(Findings, {}); }

private:
  struct alignas(16) Record {
    std::array<int64_t, WeftScalarWords> Words = {};
    int64_t Errno = 0;
  };

  void run(const Script &Text);
  void enter(ScriptReader &Text);
  void communicate(ScriptReader &Text, bool IsBroadcast);
  void compute(const WeftPiece &Piece);
  void forkScalars();
  void joinScalars();
  void release(bool MeasuresMemory);
  void wait();
  int64_t getOffset(int64_t Address) const {
    return Rank == 0 ? 0 : Memory.getOffset(Address);
  }

  const Transport &Mpi;
  int64_t Rank = 0, Ranks = 1;
  WorkerMemory Memory;
  int64_t BytesInFlight = 0;
  Report Findings;

  // The current run.
  const WeftRankSite *Site = nullptr;
  FloatEnvironment Mode;
  Vector<char> Context;
  Vector<char *> Bases;
  Record Scalars, BeforeFork;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_PERFORMER_H
