//===- TeamTest.cpp - Tests of the state that workers see -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Launching.h"

#include <array>
#include <atomic>
#include <cerrno>
#include <cfenv>
#include <csignal>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace weft::test;

using Team = RuntimeTest;

static int64_t countWorkers() {
  std::atomic<int64_t> Workers = 0;
  onEachWorker(Threads, [&](int64_t) { ++Workers; });
  return Workers;
}

TEST_F(Team, WorkersKeepTheirThreadsAndTheCallerIsFirst) {
  std::array<pid_t, Threads> Ids = {};
  onEachWorker(Threads, [&](int64_t Worker) { Ids[Worker] = gettid(); });
  EXPECT_EQ(Ids[0], gettid());
  EXPECT_NE(Ids[1], gettid());
  onEachWorker(Threads,
               [&](int64_t Worker) { EXPECT_EQ(Ids[Worker], gettid()); });
}

TEST_F(Team, TasksGetOneWorker) {
  onEachWorker(3, [](int64_t) {
    EXPECT_EQ(countWorkers(), 1);
    EXPECT_EQ(weft_rt_max_workers(), 1);
  });
  EXPECT_EQ(countWorkers(), Threads);
}

TEST_F(Team, ALaunchLimitedToOneWorkerLeavesTheOthersToItsTask) {
  onEachWorker(1, [](int64_t) { EXPECT_EQ(countWorkers(), Threads); });
}

TEST_F(Team, ErrnoIsUnchanged) {
  for (int64_t Workers : {1, 3}) {
    errno = EILSEQ;
    onEachWorker(Workers, [](int64_t) { errno = EDOM; });
    EXPECT_EQ(errno, EILSEQ);
  }
}

TEST_F(Team, WorkersGetTheCurrentRoundingMode) {
  for (int Mode : {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}) {
    std::fesetround(Mode);
    onEachWorker(Threads, [&](int64_t) {
      volatile double Tiny = 1e-30;
      EXPECT_EQ(std::fegetround(), Mode);
      EXPECT_EQ(1.0 + Tiny > 1.0, Mode == FE_UPWARD);
    });
    EXPECT_EQ(std::fegetround(), Mode);
  }
}

#ifdef __x86_64__
TEST_F(Team, WorkersGetTheCurrentFlushModes) {
  constexpr unsigned FlushAndDenormalsAreZero = 0x8040;
  unsigned Usual = __builtin_ia32_stmxcsr();
  for (unsigned Modes : {0U, FlushAndDenormalsAreZero, 0U}) {
    __builtin_ia32_ldmxcsr(Usual | Modes);
    onEachWorker(Threads, [&](int64_t) {
      EXPECT_EQ(__builtin_ia32_stmxcsr() & FlushAndDenormalsAreZero, Modes);
    });
  }
}
#endif

template <typename Float> static void expectFlagsReturnFrom(int64_t Raiser) {
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(FE_INVALID);
  onEachWorker(Threads, [&](int64_t Worker) {
    volatile Float Value = 0;
    if (Worker == Raiser)
      Value = 1 / Value;
  });
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), FE_INVALID | FE_DIVBYZERO);

  // The worker must not report the same flag again.
  std::feclearexcept(FE_ALL_EXCEPT);
  countWorkers();
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
}

TEST_F(Team, ExceptionFlagsComeBack) {
  for (int64_t Raiser : {0, 5}) {
    expectFlagsReturnFrom<double>(Raiser);
    expectFlagsReturnFrom<long double>(Raiser);
  }
}

TEST_F(Team, OnlyTheCallerTakesAsynchronousSignals) {
  onEachWorker(Threads, [](int64_t Worker) {
    sigset_t Blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &Blocked);
    EXPECT_EQ(sigismember(&Blocked, SIGTERM), Worker != 0);
    EXPECT_EQ(sigismember(&Blocked, SIGSEGV), 0);
  });
}

static void *launchRepeatedly(void *Total) {
  for (int Round = 0; Round < 50; ++Round)
    weft_rt_parallel_for(
        [](void *Sum, int64_t Begin, int64_t End, int64_t) {
          *static_cast<std::atomic<int64_t> *>(Sum) += End - Begin;
        },
        Total, 1000, 1, Plenty, Threads, Round % 2);
  return nullptr;
}

TEST_F(Team, ConcurrentCallersOnSmallStacks) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, size_t{64} << 10U);
  std::array<pthread_t, 4> Callers = {};
  std::array<std::atomic<int64_t>, 4> Totals = {};
  for (size_t I = 0; I < Callers.size(); ++I)
    ASSERT_EQ(
        pthread_create(&Callers[I], &Attributes, launchRepeatedly, &Totals[I]),
        0);
  for (size_t I = 0; I < Callers.size(); ++I) {
    pthread_join(Callers[I], nullptr);
    EXPECT_EQ(Totals[I], 50 * 1000);
  }
  pthread_attr_destroy(&Attributes);
  EXPECT_EQ(countWorkers(), Threads);
}

TEST_F(Team, OwnWorkersEndWithTheirCaller) {
  static std::array<pid_t, Threads> Ids;
  std::thread([] {
    onEachWorker(Threads, [](int64_t Worker) { Ids[Worker] = gettid(); });
  }).join();
  for (pid_t Id : Ids) {
    ASSERT_NE(Id, 0);
    // The kernel forgets a thread a little after it can be joined.
    for (int Tries = 0; Tries < 10000 && tgkill(getpid(), Id, 0) == 0; ++Tries)
      usleep(1000);
    EXPECT_NE(tgkill(getpid(), Id, 0), 0);
  }
}

TEST_F(Team, SleepersAreWoken) {
  constexpr useconds_t LongerThanTheSpin = 5000;
  for (int64_t Slow : {0, 3, 0, 6}) {
    std::atomic<int64_t> Done = 0;
    onEachWorker(Threads, [&](int64_t Worker) {
      if (Worker == Slow)
        usleep(LongerThanTheSpin);
      ++Done;
    });
    EXPECT_EQ(Done, Threads);
  }
}

TEST_F(Team, WorkersMayUseAllOfTheCallersCpus) {
  cpu_set_t Own;
  ASSERT_EQ(sched_getaffinity(0, sizeof(Own), &Own), 0);
  onEachWorker(Threads, [&](int64_t) {
    cpu_set_t Cpus;
    sched_getaffinity(0, sizeof(Cpus), &Cpus);
    EXPECT_TRUE(CPU_EQUAL(&Cpus, &Own));
  });
}

TEST_F(Team, AForkedChildGetsNewWorkers) {
  ASSERT_EQ(countWorkers(), Threads);
  pid_t Child = fork();
  if (Child == 0) {
    alarm(60); // A deadlock fails the test instead of hanging it.
    std::exit(countWorkers() == Threads ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  int Status = -1;
  ASSERT_EQ(waitpid(Child, &Status, 0), Child);
  EXPECT_EQ(Status, 0);
  EXPECT_EQ(countWorkers(), Threads);
}
