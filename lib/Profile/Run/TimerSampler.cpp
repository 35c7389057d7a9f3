//===- TimerSampler.cpp - Sampling where perf events are denied -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TimerSampler.h"

#include "llvm/ADT/StringExtras.h"

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace llvm;
using namespace weft::profile;

/// The unit in which /proc gives CPU time.
static double tickSeconds() { return 1.0 / sysconf(_SC_CLK_TCK); }

TimerSampler::TimerSampler(Recording &Out)
    : Tracer(tickSeconds(), /*StopsAtSystemCalls=*/false), Out(Out) {}

void TimerSampler::onStart(pid_t Thread) {
  std::string Status = readProcFile(Thread, "status");
  Clock &Own = Clocks[Thread] = {Thread};
  StringRef(Status).split("\nTgid:").second.ltrim().consumeInteger(10,
                                                                   Own.Process);
}

void TimerSampler::onExec(pid_t Thread) { Processes.erase(Thread); }

void TimerSampler::onExit(pid_t Thread) {
  Clocks.erase(Thread);
  Processes.erase(Thread);
}

void TimerSampler::onTick() {
  for (auto &[Thread, Own] : Clocks) {
    // After the name in brackets come the state, and 11 fields on, user time.
    std::string Stat = readProcFile(Thread, "task/" + Twine(Thread) + "/stat");
    SmallVector<StringRef, 16> Fields;
    StringRef(Stat).rsplit(") ").second.split(Fields, ' ', /*MaxSplit=*/12);
    // Stopping a thread that sleeps could make its system call fail.
    if (Fields.size() > 11 && Fields[0] == "R" &&
        to_integer(Fields[11], Own.Used) && Own.Used > Own.Sampled)
      ptrace(PTRACE_INTERRUPT, Thread, nullptr, nullptr);
  }
}

const AddressMap &TimerSampler::mapFor(pid_t Thread, uint64_t Address) {
  constexpr double MaxAgeSeconds = 0.5;
  Process &Own = Processes[Clocks[Thread].Process];
  double Now = monotonicSeconds();
  if (Now - Own.ReadSeconds > MaxAgeSeconds || !Own.Map.locate(Address).File) {
    Out.Files.checkForChanges();
    Own = {{}, Now};
    for (const Mapping &M : readMappings(Thread, Out.Files))
      Own.Map.add(M);
  }
  return Own.Map;
}

void TimerSampler::onInterrupt(pid_t Thread) {
  Clock &Own = Clocks[Thread];
  std::optional<user_regs_struct> R = registersOf(Thread);
  // A thread in a system call did not spend its user time there.
  if (Own.Used <= Own.Sampled || !R || int64_t(R->orig_rax) >= 0)
    return;
  Registers State = {{R->rax, R->rdx, R->rcx, R->rbx, R->rsi, R->rdi, R->rbp,
                      R->rsp, R->r8, R->r9, R->r10, R->r11, R->r12, R->r13,
                      R->r14, R->r15, R->rip}};
  std::array<uint8_t, StackCopy::MaxBytes> Stack;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  iovec From = {reinterpret_cast<void *>(R->rsp), Stack.size()};
  iovec To = {Stack.data(), Stack.size()};
  size_t Copied =
      std::max<ssize_t>(0, process_vm_readv(Thread, &To, 1, &From, 1, 0));
  double Seconds = tickSeconds() * (Own.Used - Own.Sampled);
  Own.Sampled = Own.Used;
  Out.add(Own.Process, {monotonicSeconds(), Seconds, Thread, 0},
          mapFor(Thread, R->rip), State, ArrayRef(Stack).take_front(Copied));
}
