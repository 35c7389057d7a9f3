//===- Tracer.cpp - Follows a program's threads with ptrace ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tracer.h"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <thread>

using namespace llvm;
using namespace weft::profile;

std::optional<user_regs_struct> Tracer::registersOf(pid_t Thread) {
  user_regs_struct State;
  if (ptrace(PTRACE_GETREGS, Thread, nullptr, &State) != 0)
    return std::nullopt;
  return State;
}

/// A tracer's stop, or a signal that would be ignored without one, makes calls
/// such as epoll_wait fail. This restarts them unless a handler runs.
void Tracer::hideInterruption(pid_t Thread) {
  constexpr long RestartUnlessHandled = -514;
  if (std::optional<user_regs_struct> R = registersOf(Thread);
      R && int64_t(R->orig_rax) >= 0 && int64_t(R->rax) == -EINTR)
    ptrace(PTRACE_POKEUSER, Thread, offsetof(user_regs_struct, rax),
           RestartUnlessHandled);
}

void Tracer::handleStop(pid_t Thread, int Status) {
  int Signal = WSTOPSIG(Status), Event = Status >> 16;
  if (Threads.insert(Thread).second)
    onStart(Thread);
  if (Event == PTRACE_EVENT_STOP && Signal != SIGTRAP) {
    // The whole process has been stopped, until SIGCONT.
    ptrace(PTRACE_LISTEN, Thread, nullptr, nullptr);
    return;
  }
  bool IsSystemCall = Signal == (SIGTRAP | 0x80);
  if (IsSystemCall)
    onSystemCall(Thread);
  else if (Event == PTRACE_EVENT_STOP)
    onInterrupt(Thread);
  else if (Event == PTRACE_EVENT_EXEC)
    onExec(Thread);
  else if (Event == PTRACE_EVENT_EXIT)
    onExit(Thread);
  long Delivered = Event == 0 && !IsSystemCall ? Signal : 0;
  if (Delivered != 0 || Event == PTRACE_EVENT_STOP)
    hideInterruption(Thread);
  ptrace(StopsAtSystemCalls ? PTRACE_SYSCALL : PTRACE_CONT, Thread, nullptr,
         Delivered);
}

Expected<Ending> Tracer::trace(Child &Program) {
  constexpr long Options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                           PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
                           PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD;
  if (ptrace(PTRACE_SEIZE, Program.id(), nullptr, Options) != 0)
    return systemError("ptrace");
  Program.release();
  for (double NextTick = Program.StartSeconds + TickSeconds;;) {
    Program.wait(NextTick - monotonicSeconds());
    int Status = 0;
    for (pid_t Thread = 0;
         (Thread = waitpid(-1, &Status, WNOHANG | __WALL)) > 0;) {
      if (WIFSTOPPED(Status))
        handleStop(Thread, Status);
      else if (Thread == Program.id())
        return Ending{Status, monotonicSeconds() - Program.StartSeconds};
      else
        Threads.erase(Thread);
      // Stops may come without end, and signals are waiting.
      if (monotonicSeconds() >= NextTick)
        break;
    }
    if (double Now = monotonicSeconds(); Now >= NextTick) {
      onTick();
      NextTick = Now + TickSeconds;
    }
  }
}

Expected<Ending> Tracer::run(Child &Program) {
  // When the tracing thread ends, processes that outlive the program go free.
  std::optional<Expected<Ending>> Result;
  std::thread([&] { Result.emplace(trace(Program)); }).join();
  return std::move(*Result);
}
