//===- PerfSampler.h - Sampling with the kernel's perf events -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_PERFSAMPLER_H
#define WEFT_LIB_PROFILE_RUN_PERFSAMPLER_H

#include "Child.h"
#include "Recording.h"

namespace weft::profile {

/// Samples user time, which needs no privileges by the kernel's default.
class PerfSampler {
public:
  /// Fails if perf events are denied. They follow every thread and process that
  /// \p Program starts.
  static llvm::Expected<std::unique_ptr<PerfSampler>>
  open(const Child &Program, unsigned Frequency, Recording &Out);
  ~PerfSampler();

  Ending run(Child &Program);

private:
  /// Where the kernel writes what happens on one processor.
  struct Ring {
    int Cpu;
    Descriptor Event;
    char *Memory;
    size_t DataBytes;
  };
  struct Event;

  PerfSampler(unsigned Frequency, Recording &Out);
  llvm::Error openRing(pid_t Program, int Cpu);
  void countInstructions(pid_t Program);
  void drain(const Ring &R);
  void parse(llvm::StringRef Record);
  void applyEventsBefore(double Seconds);

  uint64_t PeriodNanoseconds;
  Recording &Out;
  std::vector<Ring> Rings;
  std::vector<Descriptor> InstructionCounters;
  /// Each ring is in order, but they are not among each other.
  std::vector<Event> Pending;
  size_t PendingBytes = 0;
  std::map<pid_t, AddressMap> Maps;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_PERFSAMPLER_H
