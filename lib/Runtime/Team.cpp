//===- Team.cpp - Runs a function on several threads ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Team.h"

#include "weft/Runtime/CpuCount.h"
#include "weft/Runtime/Engine.h"
#include "weft/Runtime/FloatEnvironment.h"
#include "weft/Runtime/OpenMP.h"
#include "weft/Runtime/ThreadStart.h"

#include <algorithm>
#include <atomic>
#include <pthread.h>
#include <utility>

using namespace weft::rt;

namespace {
/// What the workers of one launch share; it lives on the caller's stack.
struct alignas(64) Job {
  TeamBody Body;
  void *Argument;
  FloatEnvironment Environment;
  unsigned FlagsOnEntry;
  std::atomic<unsigned> NewFlags = 0;
  int64_t Workers = 1;
};
} // namespace

static DefaultThreads Default;
static int64_t ThreadLimit = 1;
static std::atomic<const Engine *> ChosenEngine = nullptr;

/// The threads that are in a launch big enough for several workers.
alignas(64) static std::atomic<int64_t> ActiveCallers = 0;

static thread_local bool InTask = false;

/// A thread's first call looks for OpenMP again: the thread may belong to a
/// runtime that the program has loaded since.
static bool readSettings() {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  static thread_local bool HasRead = false;
  if (HasRead)
    return true;
  if (isInSignalHandler())
    return false;
  pthread_once(&Once, [] {
    Default = getDefaultThreads();
    ThreadLimit = getThreadLimit();
  });
  lookForProgramOpenMP();
  HasRead = true;
  return true;
}

/// The program's fork handlers may run regions before the engine's have
/// forgotten the parent's workers. Those regions get one worker.
static void runAloneWhileForking() {
  static thread_local bool WasInTask = false;
  pthread_atfork([] { WasInTask = std::exchange(InTask, true); },
                 [] { InTask = WasInTask; },
                 [] {
                   InTask = WasInTask;
                   ActiveCallers = 0;
                 });
}

/// Two sets of spinning workers would fight for the CPUs, so a program's libomp
/// is shared. Otherwise libomp is worth its start only for what it can be told.
static void chooseEngine() {
  NoCancellation WhileLoading;
  runAloneWhileForking();
  bool ProgramHasIt = getProgramOpenMP().HasLibomp;
  const Engine *Libomp = ProgramHasIt || hasSettingsForOpenMP()
                             ? openLibomp(ProgramHasIt)
                             : nullptr;
  ChosenEngine = Libomp ? Libomp : &getThreadPool();
}

static int64_t reserveThreads(int64_t Size) {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  if (Size == 1 || (!ChosenEngine && isInSignalHandler()))
    return 1;
  pthread_once(&Once, chooseEngine);
  return ChosenEngine.load()->Reserve(Size);
}

int64_t weft::rt::getMaxWorkers() {
  if (InTask || hasLibompShutDown() || !readSettings())
    return 1;
  const ProgramOpenMP &Program = getProgramOpenMP();
  for (auto *GetLevel : Program.GetLevel)
    if (GetLevel && GetLevel() > 0)
      return 1;

  int64_t Threads =
      Program.GetMaxThreads ? Program.GetMaxThreads() : Default.OfOpenMP;
  // Any other number is the program's own choice.
  if (Threads == Default.OfOpenMP)
    Threads = Default.Share;
  return std::clamp<int64_t>(Threads, 1, ThreadLimit);
}

bool weft::rt::hasNoOtherThreads() {
  const Engine *Threads = ChosenEngine;
  return countThreads() == 1 + (Threads ? Threads->CountOwnThreads() : 0);
}

static void runWorker(void *Argument, int64_t Worker, int64_t Workers) {
  Job &Work = *static_cast<Job *>(Argument);
  FloatKeeper Own;
  Work.Environment.install();
  InTask = true;
  Work.Body(Work.Argument, Worker, Workers);
  InTask = Worker == 0;
  if (unsigned Flags = FloatEnvironment::getFlags() & ~Work.FlagsOnEntry)
    Work.NewFlags.fetch_or(Flags, std::memory_order_relaxed);
  if (Worker == 0)
    Work.Workers = Workers;
}

Team::Team(int64_t Wanted) : WasInTask(InTask) {
  int64_t Allowed = Wanted > 1 ? getMaxWorkers() : 1;
  InTask = true;
  if (Allowed == 1)
    return;

  // Concurrent callers divide the CPUs, or their workers would fight for them.
  IsCounted = true;
  int64_t Callers = ActiveCallers.fetch_add(1, std::memory_order_relaxed) + 1;
  Size = reserveThreads(std::clamp<int64_t>(Allowed / Callers, 1, Wanted));
}

Team::~Team() {
  if (IsCounted)
    ActiveCallers.fetch_sub(1, std::memory_order_relaxed);
  InTask = WasInTask;
}

int64_t Team::run(TeamBody Body, void *Argument) const {
  Job Work = {Body, Argument, FloatEnvironment::current(),
              FloatEnvironment::getFlags()};
  ChosenEngine.load()->Run(Size, runWorker, &Work);
  // Keep the flags that the tasks raised, and none that the engine did.
  Work.Environment.install();
  FloatEnvironment::addFlags(Work.NewFlags.load(std::memory_order_relaxed));
  return Work.Workers;
}
