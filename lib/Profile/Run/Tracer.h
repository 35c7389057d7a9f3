//===- Tracer.h - Follows a program's threads with ptrace -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_TRACER_H
#define WEFT_LIB_PROFILE_RUN_TRACER_H

#include "Child.h"

#include <set>
#include <sys/user.h>

namespace weft::profile {

/// Signals and job control reach the program as they would without it.
class Tracer {
public:
  virtual ~Tracer() = default;

  /// Runs \p Program to its end. Fails if ptrace is denied.
  llvm::Expected<Ending> run(Child &Program);

protected:
  Tracer(double TickSeconds, bool StopsAtSystemCalls)
      : TickSeconds(TickSeconds), StopsAtSystemCalls(StopsAtSystemCalls) {}

  static std::optional<user_regs_struct> registersOf(pid_t Thread);

  std::set<pid_t> Threads;

private:
  virtual void onTick() {}
  /// For all these, the thread is stopped.
  virtual void onStart(pid_t /*Thread*/) {}
  virtual void onExec(pid_t /*Thread*/) {}
  virtual void onInterrupt(pid_t /*Thread*/) {}
  /// On the way in, and again on the way out.
  virtual void onSystemCall(pid_t /*Thread*/) {}
  virtual void onExit(pid_t /*Thread*/) {}

  llvm::Expected<Ending> trace(Child &Program);
  static void hideInterruption(pid_t Thread);
  void handleStop(pid_t Thread, int Status);

  double TickSeconds;
  bool StopsAtSystemCalls;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_TRACER_H
