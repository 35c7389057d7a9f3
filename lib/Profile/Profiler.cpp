//===- Profiler.cpp - Every phase of a profile, in order ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Profiler.h"

#include "Report/Excerpts.h"
#include "Report/Notices.h"
#include "Report/Tables.h"
#include "Run/GuardLog.h"
#include "Run/PerfSampler.h"
#include "Run/TimerSampler.h"
#include "weft/Runtime/RegionCounts.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace weft::profile;

static Expected<Ending> sample(Child &Program, const ProfilerOptions &Opts,
                               Recording &Run, Profile &P) {
  std::string Denied;
  if (Opts.Sampler != SamplerChoice::Timer) {
    auto Perf = PerfSampler::open(Program, Opts.Frequency, Run);
    P.Run.Sampler = "perf events";
    if (Perf)
      return (*Perf)->run(Program);
    Denied =
        "perf events are not available (" + toString(Perf.takeError()) + ")";
    if (Opts.Sampler == SamplerChoice::PerfEvents)
      return createStringError(Denied + "; try --sampler=timer");
    P.Notices.push_back(Denied + ", so a timer took fewer samples");
    Denied += ", and ";
  }
  P.Run.Sampler = "a timer";
  Expected<Ending> End = TimerSampler(Run).run(Program);
  if (!End)
    return createStringError(Denied + "the timer cannot follow the program (" +
                             toString(End.takeError()) + ")");
  return End;
}

/// \p InputOffset is where the first run began to read; negative if the input
/// is not a file, and so cannot be read twice.
static Error runAgain(BlockCounter &Counter, const ProfilerOptions &Opts,
                      const Ending &First, off_t InputOffset,
                      SignalRelay &Signals) {
  if (Signals.wasInterrupted() || WIFSIGNALED(First.Status))
    return createStringError("the run was cut short, so it was not repeated");
  bool HasNoInput = InputOffset < 0 || isatty(STDIN_FILENO) ||
                    lseek(STDIN_FILENO, InputOffset, SEEK_SET) < 0;
  auto Program =
      Child::fork({Opts.Command, {}, /*IsMuted=*/true, HasNoInput}, Signals);
  Expected<Ending> End = Program ? Counter.run(**Program) : Program.takeError();
  if (!End)
    return End.takeError();
  if (End->Status != First.Status || Signals.wasInterrupted())
    return createStringError("the second run ended differently from the first");
  return Error::success();
}

static void summarise(const Recording &Run, const Attribution &Time,
                      const Ending &End, RunSummary &Out) {
  if (WIFSIGNALED(End.Status))
    Out.Signal = WTERMSIG(End.Status);
  else
    Out.ExitStatus = WEXITSTATUS(End.Status);
  Out.WallSeconds = End.WallSeconds;
  Out.CpuSeconds = Time.Total.Seconds;
  Out.Samples = Run.Taken;
  Out.Threads = Time.Total.ByThread.size();
  Out.Processes = Run.Processes.size();
}

Expected<Profile> weft::profile::profileProgram(const ProfilerOptions &Opts) {
  Expected<Processor> Cpu = Processor::create(Opts.Cpu);
  if (!Cpu)
    return Cpu.takeError();
  Profile P;
  P.Run.Command = Opts.Command;
  P.Run.Cpu = Cpu->name();
  P.Run.VectorBits = Cpu->widestVectorBits();

  // 1. Run the program and sample it.
  off_t InputOffset = lseek(STDIN_FILENO, 0, SEEK_CUR);
  SignalRelay Signals;
  GuardLog Guards;
  Recording Run;
  auto Program = Child::fork(
      {Opts.Command, {{rt::RegionCountsVariable, Guards.directory()}}},
      Signals);
  Expected<Ending> End =
      Program ? sample(**Program, Opts, Run, P) : Program.takeError();
  if (Error E = End ? (*Program)->launchError() : End.takeError())
    return E;
  rusage Used = {};
  getrusage(RUSAGE_CHILDREN, &Used);
  Run.UserSeconds = Used.ru_utime.tv_sec + (1e-6 * Used.ru_utime.tv_usec);

  // 2. Find the loops that the samples are in.
  Run.Files.checkForChanges();
  CodeIndex Code(*Cpu);
  Attribution Time(Run, Code);
  summarise(Run, Time, *End, P.Run);

  // 3. Count their operations.
  Operations Counts(Run.Retired, Code);
  if (Opts.CountOperations) {
    BlockCounter Counter(Run.Files);
    Operations::watch(Time, Counter);
    if (Error E = runAgain(Counter, Opts, *End, InputOffset, Signals))
      Counts.noteFailure(
          P.Notices.emplace_back("--count failed: " + toString(std::move(E))));
    else
      Counts.useCounts(Time, Counter);
    if (InputOffset < 0 && !isatty(STDIN_FILENO))
      P.Notices.emplace_back("--count gave the second run no input; if the "
                             "program reads any, redirect that from a file");
  }

  // 4. Analyse each loop.
  addTables(Time, Counts, Guards.read(Run.Files), Code, P);
  addExcerpts(P);
  addNotices(Run, Time, Code, P);
  return P;
}
