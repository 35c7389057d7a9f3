//===- ThreadPool.cpp - Weft's own worker threads -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libomp takes over a millisecond to start, which is longer than many a
// program's loops run, and a static executable cannot load it. Each thread that
// launches has its own workers, so a launch takes no lock.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Counter.h"
#include "weft/Runtime/Engine.h"
#include "weft/Runtime/ThreadStart.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <utility>

using namespace weft::rt;

namespace {

struct Worker {
  /// The caller writes this cache line, and the worker the next.
  alignas(64) Counter Orders;
  /// Null tells the thread to end.
  TeamBody Body = nullptr;
  void *Argument = nullptr;
  int64_t TeamSize = 0;

  alignas(64) Counter Done;

  alignas(64) int64_t Number = 0;
  /// The worker with the number below.
  Worker *Previous = nullptr;
  pthread_t Thread = {};
  /// The caller's CPUs, if the thread was started on only some of them.
  cpu_set_t Cpus = {};

  void order(TeamBody NewBody, void *NewArgument, int64_t Size) {
    Body = NewBody;
    Argument = NewArgument;
    TeamSize = Size;
    Orders.advanceTo(Orders.get() + 1);
  }
};

/// The workers of one calling thread.
class Pool {
public:
  int64_t reserve(int64_t Wanted);
  void run(int64_t Size, TeamBody Body, void *Argument) const;
  void shrink(int64_t Size);

private:
  int64_t size() const { return Last ? Last->Number + 1 : 1; }
  bool addWorker();

  Worker *Last = nullptr;
  /// Set once the process has run out of threads or memory.
  bool IsFull = false;
};

} // namespace

static thread_local Pool OwnPool;
static std::atomic<int64_t> AllWorkers = 0;

static void *serve(void *Argument) {
  Worker &Self = *static_cast<Worker *>(Argument);
  if (CPU_COUNT(&Self.Cpus) != 0)
    sched_setaffinity(0, sizeof(Self.Cpus), &Self.Cpus);
  for (uint32_t Order = 1;; ++Order) {
    Self.Orders.waitFor(Order);
    if (!Self.Body)
      return nullptr;
    Self.Body(Self.Argument, Self.Number, Self.TeamSize);
    Self.Done.advanceTo(Order);
    Self.Done.wake();
  }
}

/// As much as the main thread has, within libomp's bounds.
static size_t getStackBytes() {
  rlimit Limit = {};
  getrlimit(RLIMIT_STACK, &Limit);
  return std::clamp(Limit.rlim_cur, rlim_t{4} << 20U, rlim_t{64} << 20U) +
         getThreadLocalBytes();
}

static bool startThread(Worker &New) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, getStackBytes());
  if (cpu_set_t Others; findOtherCpus(sched_getcpu(), New.Cpus, Others))
    pthread_attr_setaffinity_np(&Attributes, sizeof(Others), &Others);
  sigset_t Mask = blockAsynchronousSignals();
  // A sandbox may forbid the choice of CPUs.
  bool IsRunning =
      pthread_create(&New.Thread, &Attributes, serve, &New) == 0 ||
      (pthread_attr_setaffinity_np(&Attributes, 0, &New.Cpus) == 0 &&
       pthread_create(&New.Thread, &Attributes, serve, &New) == 0);
  pthread_sigmask(SIG_SETMASK, &Mask, nullptr);
  pthread_attr_destroy(&Attributes);
  return IsRunning;
}

bool Pool::addWorker() {
  // A program that replaces malloc and free may lack aligned_alloc.
  void *Memory = mapMemory(sizeof(Worker));
  if (!Memory)
    return false;
  auto *New = new (Memory) Worker;
  New->Number = size();
  New->Previous = Last;
  if (!startThread(*New)) {
    munmap(Memory, sizeof(Worker));
    return false;
  }
  Last = New;
  ++AllWorkers;
  return true;
}

void Pool::shrink(int64_t Size) {
  NoCancellation WhileJoining;
  while (size() > Size) {
    Worker *Old = std::exchange(Last, Last->Previous);
    Old->order(nullptr, nullptr, 0);
    Old->Orders.wake();
    --AllWorkers;
    pthread_join(Old->Thread, nullptr);
    munmap(Old, sizeof(Worker));
  }
}

/// Sees to it that the workers end with the calling thread. They would keep the
/// process alive after a pthread_exit from main.
static bool tiePoolToThread() {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  static pthread_key_t Key;
  static bool HasHandlers = false;
  pthread_once(&Once, [] {
    auto EndWorkers = [](void *) { std::exchange(OwnPool, {}).shrink(1); };
    auto ForgetWorkers = [] {
      OwnPool = {};
      AllWorkers = 0;
    };
    HasHandlers = pthread_key_create(&Key, EndWorkers) == 0 &&
                  pthread_atfork(nullptr, nullptr, ForgetWorkers) == 0;
  });
  return HasHandlers && pthread_setspecific(Key, &OwnPool) == 0;
}

int64_t Pool::reserve(int64_t Wanted) {
  int64_t Before = size();
  if (Wanted <= Before || IsFull || isInSignalHandler() || !tiePoolToThread())
    return std::min(Wanted, Before);
  while (size() < Wanted && !IsFull)
    IsFull = !addWorker();
  // Near a limit, the program should keep some room too.
  if (IsFull)
    shrink((size() + 1) / 2);
  return size();
}

void Pool::run(int64_t Size, TeamBody Body, void *Argument) const {
  Worker *Highest = Last;
  while (Highest->Number >= Size)
    Highest = Highest->Previous;
  for (Worker *W = Highest; W; W = W->Previous)
    W->order(Body, Argument, Size);
  for (Worker *W = Highest; W; W = W->Previous)
    W->Orders.wake();
  Body(Argument, 0, Size);
  for (Worker *W = Highest; W; W = W->Previous)
    W->Done.waitFor(W->Orders.get());
}

const Engine &weft::rt::getThreadPool() {
  static constexpr Engine Calls = {
      [](int64_t Size) { return OwnPool.reserve(Size); },
      [](int64_t Size, TeamBody Body, void *Argument) {
        OwnPool.run(Size, Body, Argument);
      },
      [] { return AllWorkers.load(); }};
  return Calls;
}
