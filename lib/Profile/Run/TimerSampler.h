//===- TimerSampler.h - Sampling where perf events are denied -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_TIMERSAMPLER_H
#define WEFT_LIB_PROFILE_RUN_TIMERSAMPLER_H

#include "Recording.h"
#include "Tracer.h"

namespace weft::profile {

/// At each tick of a timer, stops the threads that are running and have used
/// more user time. Nothing is loaded into the program, so it may be static and
/// may have signals and timers of its own.
class TimerSampler : public Tracer {
public:
  explicit TimerSampler(Recording &Out);

private:
  void onTick() override;
  void onStart(pid_t Thread) override;
  void onExec(pid_t Thread) override;
  void onInterrupt(pid_t Thread) override;
  void onExit(pid_t Thread) override;

  struct Clock {
    pid_t Process = 0;
    /// User time in the kernel's ticks, and how much of it has a sample.
    uint64_t Used = 0, Sampled = 0;
  };
  struct Process {
    AddressMap Map;
    double ReadSeconds = 0;
  };
  const AddressMap &mapFor(pid_t Thread, uint64_t Address);

  Recording &Out;
  std::map<pid_t, Clock> Clocks;
  std::map<pid_t, Process> Processes;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_TIMERSAMPLER_H
