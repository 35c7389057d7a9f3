//===- RanksAbi.cpp - The program's threads and the ranks -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The ranks serve one thread at a time: from its first distributed region to
// its write-back. Other threads run their regions themselves meanwhile.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/RanksAbi.h"

#include "weft/Runtime/Mutex.h"
#include "weft/Runtime/OffloadAbi.h"
#include "weft/Runtime/Ranks/Director.h"
#include "weft/Runtime/Ranks/Ranks.h"
#include "weft/Runtime/ThreadStart.h"

#include <atomic>
#include <cerrno>
#include <cinttypes>

using namespace weft::rt;

int64_t weft_rt_ranks_threshold = INT64_MAX;

static std::atomic<Director *> Installed = nullptr;
static int64_t IdleThreshold = INT64_MAX;
/// The thread that is served, or zero.
static std::atomic<pthread_t> Owner = 0;
/// The owner is in a call, of which a share's own calls are no concern.
static std::atomic<bool> IsInCall = false;
/// Keeps an exit on another thread out of a call.
static Mutex CallLock;

/// MPICH overflows a stack of 128 KiB, and runs on one of 256 KiB.
static constexpr size_t StackBytesForMpi = size_t{384} << 10U;

static void setThreshold(int64_t Cycles) {
  __atomic_store_n(&weft_rt_ranks_threshold, Cycles, __ATOMIC_RELAXED);
}

/// Runs \p Body if the ranks serve this thread or, with \p MayClaim, are free.
template <typename Call> static bool withRanks(bool MayClaim, Call Body) {
  pthread_t Self = pthread_self(), Nobody = 0;
  if (Owner == Self ? IsInCall.load()
                    : !MayClaim || countStackBytesLeft() < StackBytesForMpi ||
                          !Owner.compare_exchange_strong(Nobody, Self))
    return false;
  IsInCall = true;
  NoCancellation WhileWaiting;
  ScopedLock Guard(CallLock);
  Director *Ranks = Installed;
  bool Result = false, Holds = false;
  if (Ranks) {
    int Errno = errno;
    FloatEnvironment Mode = FloatEnvironment::current();
    FloatEnvironment::standard().install();
    bool Held = Ranks->HoldsData;
    Result = Body(*Ranks, Mode);
    Holds = Ranks->HoldsData;
    if (Holds != Held) {
      __atomic_fetch_add(&weft_rt_holders, Holds ? 1 : -1, __ATOMIC_RELAXED);
      setThreshold(Holds ? 0 : IdleThreshold);
    }
    Director::Effects Left = std::exchange(Ranks->Pending, {});
    Mode.install();
    FloatEnvironment::addFlags(Left.FloatFlags);
    errno = Left.Errno != 0 ? Left.Errno : Errno;
  }
  IsInCall = false;
  if (!Holds)
    Owner = 0;
  return Result;
}

template <typename Call> static void ifHolding(Call Body) {
  withRanks(/*MayClaim=*/false, [&](Director &Ranks, const FloatEnvironment &) {
    Body(Ranks);
    return true;
  });
}

void weft::rt::installDirector(Director &Chosen, int64_t FewestCycles) {
  Installed = &Chosen;
  setThreshold(IdleThreshold = FewestCycles);
}

void weft::rt::leaveRanks() {
  Installed = nullptr;
  setThreshold(IdleThreshold = INT64_MAX);
  // The thread that had these may not exist in a child.
  Owner = 0;
  CallLock = Mutex();
}

void weft::rt::stopRanks() {
  // A signal handler that exits during a call leaves the job to the launcher.
  if (!Installed || (Owner == pthread_self() && IsInCall))
    return;
  NoCancellation WhileWaiting;
  ScopedLock Guard(CallLock);
  FloatKeeper Float;
  FloatEnvironment::standard().install();
  Director *Ranks = Installed.exchange(nullptr);
  setThreshold(IdleThreshold = INT64_MAX);
  // Another thread may still look at its data before the process is gone.
  Ranks->writeBack();
  Ranks->stop();
}

void weft::rt::writeBackRanks() {
  ifHolding([](Director &Ranks) { Ranks.writeBack(); });
}

void weft::rt::readFromRanks(Range Bytes) {
  ifHolding([&](Director &Ranks) { Ranks.read(Bytes); });
}

void weft::rt::overwriteOnRanks(Range Bytes) {
  ifHolding([&](Director &Ranks) { Ranks.overwrite(Bytes); });
}

int64_t weft_rt_ranks_run(WeftRankSite *Site, const WeftRankRun *Run) {
  if (Site->Version > WeftRankSiteVersion)
    fatal("%s was compiled for a newer libweft_rt; use the runtime of the Weft "
          "that compiled it",
          Site->Name);
  for (int64_t Axis = 0; Axis < WeftGridRank; ++Axis)
    if (Run->Whole.End[Axis] <= Run->Whole.Begin[Axis])
      return 0;
  // A pointer that the loops never follow may have any value.
  for (int64_t Index = 0; Index < Run->ArrayCount; ++Index)
    if (Range Whole = {Run->Arrays[Index].Begin, Run->Arrays[Index].End};
        Whole.Begin < Whole.End && !AllMemory.contains(Whole))
      return 0;
  // A trap must stop the program where it happens.
  return Installed && !FloatEnvironment::current().traps() &&
         withRanks(/*MayClaim=*/true,
                   [&](Director &Ranks, const FloatEnvironment &Mode) {
                     return Ranks.run(*Site, *Run, Mode);
                   });
}

int64_t weft_rt_ranks_take_over(int64_t Cycles, int64_t InnerCycles,
                                int64_t Runs, int64_t Bytes) {
  return Installed && !FloatEnvironment::current().traps() &&
         withRanks(/*MayClaim=*/true,
                   [&](Director &Ranks, const FloatEnvironment &) {
                     return Ranks.takeOver(Cycles, InnerCycles, Runs, Bytes);
                   });
}

void weft_rt_ranks_out_of_memory() {
  fatal("a rank has no memory left for its share of a region");
}
