//===- Team.cpp - Runs a function on several threads ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Team.h"

#include "weft/Runtime/CpuCount.h"
#include "weft/Runtime/FloatEnvironment.h"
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

struct Settings {
  ProgramOpenMP Program;
  DefaultThreads Default;
  int64_t ThreadLimit = 1;
  bool UserChoseWaitPolicy = false;
};

/// What the workers of one launch share; it lives on the caller's stack.
struct alignas(64) Job {
  TeamBody Body;
  void *Argument;
  FloatEnvironment Environment;
  unsigned FlagsOnEntry;
  int CallerCpu = sched_getcpu();
  std::atomic<unsigned> NewFlags = 0;
  int64_t Workers = 1;
  /// If set, the caller has blocked its signals for new workers to inherit.
  const sigset_t *CallerMask = nullptr;
};

enum class EngineState : uint8_t { NotLoaded, Ready, Unavailable };

} // namespace

/// Long enough to bridge the gap between the launches of a time loop. libomp's
/// own default is 200.
static constexpr int SpinMilliseconds = 2;

static constexpr KmpLocation Location = {0, /*KMP_IDENT_KMPC*/ 2, 0, 0,
                                         ";weft;weft;0;0;;"};

static pthread_once_t SettingsOnce = PTHREAD_ONCE_INIT;
static Settings Config;
static std::atomic<bool> HasSettings = false;

static pthread_once_t EngineOnce = PTHREAD_ONCE_INIT;
static KmpInterface Kmp;
static std::atomic<EngineState> Engine = EngineState::NotLoaded;

/// The threads that are in a launch big enough for several workers.
alignas(64) static std::atomic<int64_t> ActiveCallers = 0;

/// The threads that run nothing but Weft's tasks.
static std::atomic<int64_t> OwnWorkers = 0;

static thread_local bool InTask = false;
static thread_local bool IsOwnWorker = false;
/// The largest team that this thread has had, and that it can have.
static thread_local int64_t LargestTeam = 1, PossibleTeam = INT64_MAX;

static void readSettings() {
  Config.Program = findProgramOpenMP();
  Config.Default = getDefaultThreads();
  Config.ThreadLimit = getThreadLimit();
  Config.UserChoseWaitPolicy = std::getenv("KMP_BLOCKTIME") ||
                               std::getenv("OMP_WAIT_POLICY") ||
                               std::getenv("KMP_LIBRARY");
  HasSettings = true;
}

static void loadEngine() {
  Kmp = loadLibomp();
  // libomp makes new workers in a forked child; only our counts are stale.
  pthread_atfork(nullptr, nullptr, [] {
    ActiveCallers = OwnWorkers = 0;
    LargestTeam = 1;
  });
  // Destructors may run loops after libomp has shut down.
  bool IsReady = Kmp.isComplete() &&
                 std::atexit([] { Engine = EngineState::Unavailable; }) == 0;
  Engine = IsReady ? EngineState::Ready : EngineState::Unavailable;
}

int64_t weft::rt::getMaxWorkers() {
  EngineState State = Engine.load(std::memory_order_acquire);
  if (InTask || State == EngineState::Unavailable)
    return 1;
  if (!HasSettings && isInSignalHandler())
    return 1;
  pthread_once(&SettingsOnce, readSettings);

  const ProgramOpenMP &Program = Config.Program;
  for (auto *GetLevel : Program.GetLevel)
    if (GetLevel && GetLevel() > 0)
      return 1;
  // A library that the program loads later shares the libomp that Weft loaded.
  if (State == EngineState::Ready && !Program.HasLibomp && Kmp.GetLevel() > 0)
    return 1;

  int64_t Threads =
      Program.GetMaxThreads ? Program.GetMaxThreads() : Config.Default.OfOpenMP;
  // Any other number is the program's own choice.
  if (Threads == Config.Default.OfOpenMP)
    Threads = Config.Default.Share;
  return std::clamp<int64_t>(Threads, 1, Config.ThreadLimit);
}

bool weft::rt::hasNoOtherThreads() { return countThreads() == 1 + OwnWorkers; }

/// libomp is not built with ThreadSanitizer, which so misses its barriers.
static void noteHandOver([[maybe_unused]] void *Token,
                         [[maybe_unused]] bool IsReceiver) {
#ifdef WEFT_THREAD_SANITIZER
  (IsReceiver ? __tsan_acquire : __tsan_release)(Token);
#endif
}

/// A new thread often starts on its parent's CPU, and Linux takes milliseconds
/// to part two threads that never sleep.
static void leaveCpu(int Cpu) {
  cpu_set_t Allowed;
  if (Cpu < 0 || sched_getcpu() != Cpu ||
      sched_getaffinity(0, sizeof(Allowed), &Allowed) != 0)
    return;
  cpu_set_t Others = Allowed;
  CPU_CLR(Cpu, &Others);
  if (sched_setaffinity(0, sizeof(Others), &Others) == 0)
    sched_setaffinity(0, sizeof(Allowed), &Allowed);
}

static void runWorker(const int32_t * /*GlobalId*/, const int32_t *TeamId,
                      void *Argument) {
  noteHandOver(Argument, /*IsReceiver=*/true);
  Job &Work = *static_cast<Job *>(Argument);
  int64_t Workers = Kmp.BoundNumThreads(&Location);
  // Set inside a region, this lasts only until the thread's next region.
  if (!Config.UserChoseWaitPolicy)
    Kmp.SetBlocktime(SpinMilliseconds);

  bool IsCaller = *TeamId == 0;
  if (IsCaller && Work.CallerMask)
    pthread_sigmask(SIG_SETMASK, Work.CallerMask, nullptr);
  if (!IsCaller && !IsOwnWorker && !Config.Program.HasLibomp) {
    IsOwnWorker = true;
    ++OwnWorkers;
    blockAsynchronousSignals();
    leaveCpu(Work.CallerCpu);
  }

  FloatEnvironment Own = FloatEnvironment::current();
  Work.Environment.install();
  InTask = true;
  Work.Body(Work.Argument, *TeamId, Workers);
  InTask = IsCaller;
  if (unsigned Flags = FloatEnvironment::getFlags() & ~Work.FlagsOnEntry)
    Work.NewFlags.fetch_or(Flags, std::memory_order_relaxed);
  Own.install();
  if (IsCaller)
    Work.Workers = Workers;
  noteHandOver(&Work.NewFlags, /*IsReceiver=*/false);
}

/// As much of \p Size as there are threads for, or can be.
static int64_t growTeam(int64_t Size) {
  if (isInSignalHandler() || !hasRoomForLibomp())
    return LargestTeam;
  pthread_once(&EngineOnce, loadEngine);
  if (Engine != EngineState::Ready)
    return 1;
  int64_t Possible = LargestTeam + countStartableThreads(Size - LargestTeam,
                                                         Kmp.GetStackBytes());
  if (Possible < Size)
    PossibleTeam = Possible;
  return Possible;
}

Team::Team(int64_t Wanted) : WasInTask(InTask) {
  int64_t Allowed = Wanted > 1 ? getMaxWorkers() : 1;
  InTask = true;
  if (Allowed == 1)
    return;

  // Concurrent callers divide the CPUs, or their workers would fight for them.
  IsCounted = true;
  int64_t Callers = ActiveCallers.fetch_add(1, std::memory_order_relaxed) + 1;
  Size =
      std::clamp<int64_t>(Allowed / Callers, 1, std::min(Wanted, PossibleTeam));
  if (Size > LargestTeam)
    Size = growTeam(Size);
}

Team::~Team() {
  if (IsCounted)
    ActiveCallers.fetch_sub(1, std::memory_order_relaxed);
  InTask = WasInTask;
}

int64_t Team::run(TeamBody Body, void *Argument) const {
  Job Work = {Body, Argument, FloatEnvironment::current(),
              FloatEnvironment::getFlags()};
  sigset_t Mask;
  if (Size > LargestTeam && !Config.Program.HasLibomp) {
    Mask = blockAsynchronousSignals();
    Work.CallerMask = &Mask;
  }
  LargestTeam = std::max(LargestTeam, Size);
  Kmp.PushNumThreads(&Location, Kmp.GlobalThreadNum(&Location),
                     static_cast<int32_t>(Size));
  noteHandOver(&Work, /*IsReceiver=*/false);
  Kmp.ForkCall(&Location, 1, runWorker, &Work);
  noteHandOver(&Work.NewFlags, /*IsReceiver=*/true);
  // Keep the flags that the tasks raised, and none that libomp did.
  Work.Environment.install();
  FloatEnvironment::addFlags(Work.NewFlags.load(std::memory_order_relaxed));
  return Work.Workers;
}
