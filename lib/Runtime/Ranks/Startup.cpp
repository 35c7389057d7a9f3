//===- Startup.cpp - Joining the job --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This runs in the runtime's constructor, which comes before those of the
// program and of the libraries that it names. The workers never return from it.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Ranks.h"

#include "../Vendors/VendorLibrary.h"
#include "weft/Runtime/CpuCount.h"
#include "weft/Runtime/Environment.h"
#include "weft/Runtime/Ranks/Director.h"

#include <csignal>
#include <cstdio>
#include <pthread.h>
#include <unistd.h>

using namespace weft::rt;

/// Below this, a run cannot repay even the latency of a script.
static constexpr int64_t CyclesBeforeRanks = 100000;

/// Set on rank 0, whose children inherit the launcher's variables too.
static constexpr const char *TakenVariable = "WEFT_RANKS_TAKEN";

namespace {
struct Launcher {
  /// As in WEFT_MPI.
  const char *Name, *Title, *Library, *Fix;
  const char *SizeVariable, *RankVariable;
};
} // namespace

static constexpr std::array<Launcher, 2> Launchers = {{
    {"openmpi", "Weft's library for Open MPI", "libweft_openmpi.so",
     "install libopenmpi-dev and build Weft again", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_RANK"},
    {"mpich", "Weft's library for MPICH", "libweft_mpich.so",
     "install libmpich-dev and build Weft again", "PMI_SIZE", "PMI_RANK"},
}};

static int64_t readNumber(const char *Variable) {
  const char *Text = readVariable(Variable);
  return Text ? std::strtoll(Text, nullptr, 10) : 0;
}

static const Launcher *findLauncher() {
  if (readVariable(TakenVariable))
    return nullptr;
  const char *Named = readVariable("WEFT_MPI");
  for (const Launcher &Known : Launchers)
    if (Named ? std::strcmp(Named, Known.Name) == 0
              : readNumber(Known.SizeVariable) > 0)
      return &Known;
  if (Named)
    fatal("WEFT_MPI=%s: unknown MPI; use openmpi or mpich", Named);
  return nullptr;
}

/// MPI installs handlers that print backtraces, and starts threads. The program
/// must see neither take its signals.
static Performer &joinJob(const Launcher &Mpi) {
  std::array<struct sigaction, NSIG> Actions = {};
  for (int Signal = 1; Signal < NSIG; ++Signal)
    sigaction(Signal, nullptr, &Actions[Signal]);
  stack_t SignalStack = {};
  sigaltstack(nullptr, &SignalStack);
  sigset_t Blocked, Before;
  sigfillset(&Blocked);
  pthread_sigmask(SIG_SETMASK, &Blocked, &Before);

  void *Library = nullptr;
  if (Status Opened =
          vendor::openOwnLibrary(Mpi.Title, Mpi.Library, Mpi.Fix, Library);
      !Opened.ok())
    fatal("%s", Opened.Message.data());
  const void *Calls = vendor::findSymbol(Library, TransportSymbol);
  if (!Calls)
    fatal("%s is of another version; build Weft again", Mpi.Title);
  auto *Self = create<Performer>(*static_cast<const Transport *>(Calls));

  for (int Signal = 1; Signal < NSIG; ++Signal)
    sigaction(Signal, &Actions[Signal], nullptr);
  sigaltstack(&SignalStack, nullptr);
  vendor::forgetLoaderError();
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  return *Self;
}

/// After pthread_exit in main, a process lasts as long as its last thread, and
/// those of MPI would never end.
static void stopWithThisThread() {
  pthread_key_t Key;
  if (pthread_key_create(&Key, [](void *) { stopRanks(); }) == 0)
    pthread_setspecific(Key, TakenVariable);
}

/// Null if there is to be no job, and then \p Why says why.
static const Launcher *decide(const Requests &Asked, RankUse Use,
                              const char *&Why) {
  Why = "the program was not compiled with --weft-target=mpi";
  if (!Asked.AsksForRanks)
    return nullptr;
  Why = "the program was not started by mpirun";
  const Launcher *Mpi = findLauncher();
  if (!Mpi || (Use != RankUse::Always && readNumber(Mpi->SizeVariable) == 1))
    return nullptr;
  if (!vendor::isInProgram("weft_rt_ranks_run"))
    Why = "the code for ranks was loaded after the program started, so every "
          "rank runs all of the program";
  else if (Asked.CallsMpi || vendor::isInProgram("MPI_Init"))
    Why = "the program calls MPI itself, so Weft leaves the distribution to it";
  else
    return Mpi;
  if (Use != RankUse::Always && readNumber(Mpi->RankVariable) == 0)
    warnOnce("%s", Why);
  return nullptr;
}

void weft::rt::startRanks(RankUse Use) {
  Requests Asked = readObjects();
  const char *Why = nullptr;
  const Launcher *Mpi = decide(Asked, Use, Why);
  if (!Mpi) {
    // The variable that forces rank 0 reaches the programs that it starts.
    if (Use == RankUse::Always && !readVariable(TakenVariable))
      fatal("WEFT_DEVICE=mpi: %s", Why);
    if (const char *Counts = readVariable("WEFT_PREDICT_RANKS");
        Counts && Asked.AsksForRanks)
      installDirector(*createPredictor(Counts), 0);
    return;
  }

  Performer &Self = joinJob(*Mpi);
  // An MPI that does not know its launcher makes each process a job of its own.
  for (const Launcher &Known : Launchers)
    if (Self.countRanks() == 1 && readNumber(Known.SizeVariable) > 1)
      fatal("%s does not work with this launcher", Mpi->Title);
  if (Self.getRank() != 0) {
    // Launchers pass these to every rank, but they are meant for the program.
    for (int Signal : {SIGUSR1, SIGUSR2})
      signal(Signal, SIG_IGN);
    Self.serve();
  }
  setenv(TakenVariable, "1", /*overwrite=*/1);
  int64_t LocalRanks = countLocalRanks();
  Cluster Job = {Self.countRanks(), LocalRanks >= Self.countRanks(),
                 static_cast<double>(countSharedCpus()) / LocalRanks};
  installDirector(*createDirector(Self, Job, Use == RankUse::Always),
                  Use == RankUse::Always   ? 0
                  : Use == RankUse::ByCost ? CyclesBeforeRanks
                                           : INT64_MAX);
  at_quick_exit(stopRanks);
  stopWithThisThread();
}
