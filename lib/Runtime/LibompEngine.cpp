//===- LibompEngine.cpp - Teams on LLVM's OpenMP runtime ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Engine.h"
#include "weft/Runtime/LastThread.h"
#include "weft/Runtime/OpenMP.h"
#include "weft/Runtime/ThreadStart.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <pthread.h>
#include <sched.h>

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define WEFT_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif
#endif

using namespace weft::rt;

namespace {
struct Region {
  TeamBody Body;
  void *Argument;
  int CallerCpu = sched_getcpu();
  /// If set, the caller has blocked its signals for new workers to inherit.
  const sigset_t *CallerMask = nullptr;
};
} // namespace

static constexpr KmpLocation Location = {0, /*KMP_IDENT_KMPC*/ 2, 0, 0,
                                         ";weft;weft;0;0;;"};

static KmpInterface Kmp;
static bool SharesThreadsWithProgram = false;
static bool UserChoseWaitPolicy = false;
static std::atomic<bool> IsShutDown = false;
static std::atomic<int64_t> OwnWorkers = 0;

static thread_local bool IsOwnWorker = false;
/// The largest team that this thread has had, and that it can have.
static thread_local int64_t LargestTeam = 1, PossibleTeam = INT64_MAX;

/// libomp is not built with ThreadSanitizer, which so misses its barriers.
static void noteHandOver([[maybe_unused]] void *Token,
                         [[maybe_unused]] bool IsReceiver) {
#ifdef WEFT_THREAD_SANITIZER
  (IsReceiver ? __tsan_acquire : __tsan_release)(Token);
#endif
}

static void leaveCpu(int Cpu) {
  cpu_set_t Allowed, Others;
  if (sched_getcpu() == Cpu && findOtherCpus(Cpu, Allowed, Others) &&
      sched_setaffinity(0, sizeof(Others), &Others) == 0)
    sched_setaffinity(0, sizeof(Allowed), &Allowed);
}

static void runWorker(const int32_t * /*GlobalId*/, const int32_t *TeamId,
                      void *Argument) {
  noteHandOver(Argument, /*IsReceiver=*/true);
  Region &Work = *static_cast<Region *>(Argument);
  // Set inside a region, this lasts only until the thread's next region.
  if (!UserChoseWaitPolicy)
    Kmp.SetBlocktime(SpinMilliseconds);

  bool IsCaller = *TeamId == 0;
  if (IsCaller && Work.CallerMask)
    pthread_sigmask(SIG_SETMASK, Work.CallerMask, nullptr);
  if (!IsCaller && !IsOwnWorker && !SharesThreadsWithProgram) {
    IsOwnWorker = true;
    ++OwnWorkers;
    blockAsynchronousSignals();
    leaveCpu(Work.CallerCpu);
  }
  Work.Body(Work.Argument, *TeamId, Kmp.BoundNumThreads(&Location));
  noteHandOver(&Work.CallerCpu, /*IsReceiver=*/false);
}

static int64_t reserveThreads(int64_t Size) {
  Size = std::min(Size, PossibleTeam);
  if (Size <= LargestTeam)
    return Size;
  if (isInSignalHandler() || !hasRoomForLibomp())
    return LargestTeam;
  NoCancellation InLibomp;
  int64_t Possible = LargestTeam + countStartableThreads(Size - LargestTeam,
                                                         Kmp.GetStackBytes());
  if (Possible < Size)
    PossibleTeam = Possible;
  return Possible;
}

static void runRegion(int64_t Size, TeamBody Body, void *Argument) {
  NoCancellation InLibomp;
  Region Work = {Body, Argument};
  sigset_t Mask;
  if (Size > LargestTeam && !SharesThreadsWithProgram) {
    Mask = blockAsynchronousSignals();
    Work.CallerMask = &Mask;
    exitWithLastThread(OwnWorkers);
  }
  LargestTeam = std::max(LargestTeam, Size);
  Kmp.PushNumThreads(&Location, Kmp.GlobalThreadNum(&Location),
                     static_cast<int32_t>(Size));
  noteHandOver(&Work, /*IsReceiver=*/false);
  Kmp.ForkCall(&Location, 1, runWorker, &Work);
  noteHandOver(&Work.CallerCpu, /*IsReceiver=*/true);
}

const Engine *weft::rt::openLibomp(bool BelongsToProgram) {
  if (!BelongsToProgram && !hasRoomForLibomp())
    return nullptr;
  Kmp = loadLibomp();
  if (!Kmp.isComplete() || std::atexit([] { IsShutDown = true; }) != 0)
    return nullptr;
  SharesThreadsWithProgram = BelongsToProgram;
  if (!BelongsToProgram)
    Kmp.SetStackBytes(Kmp.GetStackBytes() + getThreadLocalBytes());
  UserChoseWaitPolicy = std::getenv("KMP_BLOCKTIME") ||
                        std::getenv("OMP_WAIT_POLICY") ||
                        std::getenv("KMP_LIBRARY");
  // libomp makes new workers in a forked child; only our counts are stale.
  pthread_atfork(nullptr, nullptr, [] {
    OwnWorkers = 0;
    LargestTeam = 1;
  });
  static constexpr Engine Calls = {reserveThreads, runRegion,
                                   [] { return OwnWorkers.load(); }};
  return &Calls;
}

bool weft::rt::hasLibompShutDown() { return IsShutDown; }
