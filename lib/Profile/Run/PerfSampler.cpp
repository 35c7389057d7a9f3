//===- PerfSampler.cpp - Sampling with the kernel's perf events -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PerfSampler.h"

#include "llvm/Support/DataExtractor.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace weft::profile;

static constexpr size_t PageBytes = 4096;
/// What any user may lock for each processor, and the least that is of use.
static constexpr size_t MostRingBytes = 512 << 10, LeastRingBytes = 32 << 10;
/// Unwinding waits for this much, so that a short run has the processors to
/// itself.
static constexpr size_t MaxPendingBytes = 32 << 20;
/// A prime, so that samples fall on every instruction of a loop.
static constexpr uint64_t InstructionsPerSample = 10'000'019;

/// The general registers and rip, and DWARF's numbers for them in that order.
static constexpr uint64_t SampledRegisters = 0xFF01FF;
static constexpr std::array<uint8_t, Registers::Count> DwarfNumbers = {
    0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};

struct PerfSampler::Event {
  enum Kind : uint8_t { Time, Instructions, Map, Fork, Exec } K = Time;
  double Seconds = 0;
  pid_t Process = 0;
  /// For a fork, the parent.
  pid_t Thread = 0;
  Mapping Mapped;
  Registers State;
  std::vector<uint8_t> Stack;
};

PerfSampler::PerfSampler(unsigned Frequency, Recording &Out)
    // Out of step with the kernel's tick, and with timers of round periods.
    : PeriodNanoseconds(1'003'001'000 / Frequency), Out(Out) {}

PerfSampler::~PerfSampler() {
  for (const Ring &R : Rings)
    munmap(R.Memory, PageBytes + R.DataBytes);
}

static perf_event_attr eventFor(uint32_t Type, uint64_t Which,
                                uint64_t Period) {
  perf_event_attr Attr = {};
  Attr.size = sizeof Attr;
  Attr.type = Type;
  Attr.config = Which;
  Attr.sample_period = Period;
  Attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  Attr.disabled = Attr.enable_on_exec = Attr.inherit = 1;
  Attr.exclude_kernel = Attr.exclude_hv = 1;
  Attr.sample_id_all = Attr.use_clockid = 1;
  Attr.clockid = CLOCK_MONOTONIC;
  return Attr;
}

static Descriptor openEvent(perf_event_attr Attr, pid_t Program, int Cpu) {
  return Descriptor(syscall(SYS_perf_event_open, &Attr, Program, Cpu, -1,
                            PERF_FLAG_FD_CLOEXEC));
}

Error PerfSampler::openRing(pid_t Program, int Cpu) {
  perf_event_attr Attr =
      eventFor(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, PeriodNanoseconds);
  Attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  Attr.sample_regs_user = SampledRegisters;
  Attr.sample_stack_user = StackCopy::MaxBytes;
  Attr.mmap = Attr.comm = Attr.comm_exec = Attr.task = 1;
  Descriptor Event = openEvent(Attr, Program, Cpu);
  if (!Event)
    // The processor may be offline.
    return errno == ENODEV && !Rings.empty() ? Error::success()
                                             : systemError("perf_event_open");
  // Other profilers of this user, as on other ranks, share the allowance.
  for (size_t Bytes = MostRingBytes; Bytes >= LeastRingBytes; Bytes /= 2)
    if (void *Memory = mmap(nullptr, PageBytes + Bytes, PROT_READ | PROT_WRITE,
                            MAP_SHARED, Event.get(), 0);
        Memory != MAP_FAILED) {
      Rings.push_back(
          {Cpu, std::move(Event), static_cast<char *>(Memory), Bytes});
      return Error::success();
    }
  return systemError("cannot lock a buffer for perf events");
}

/// Unless every processor counts, none does.
void PerfSampler::countInstructions(pid_t Program) {
  for (const Ring &R : Rings) {
    Descriptor Counter =
        openEvent(eventFor(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS,
                           InstructionsPerSample),
                  Program, R.Cpu);
    if (!Counter ||
        ioctl(Counter.get(), PERF_EVENT_IOC_SET_OUTPUT, R.Event.get()) != 0)
      return InstructionCounters.clear();
    InstructionCounters.push_back(std::move(Counter));
  }
}

Expected<std::unique_ptr<PerfSampler>>
PerfSampler::open(const Child &Program, unsigned Frequency, Recording &Out) {
  // Each processor takes two descriptors. The program keeps its own limit.
  if (rlimit Files; getrlimit(RLIMIT_NOFILE, &Files) == 0) {
    Files.rlim_cur = Files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &Files);
  }
  std::unique_ptr<PerfSampler> New(new PerfSampler(Frequency, Out));
  for (int Cpu = 0, End = sysconf(_SC_NPROCESSORS_CONF); Cpu < End; ++Cpu)
    if (Error E = New->openRing(Program.id(), Cpu))
      return E;
  New->countInstructions(Program.id());
  return New;
}

/// The layouts are in perf_event_open(2).
void PerfSampler::parse(StringRef Record) {
  DataExtractor Data(Record, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  uint64_t At = 0;
  uint32_t Type = Data.getU32(&At);
  uint16_t Misc = Data.getU16(&At);
  At = sizeof(perf_event_header);
  // Every record but a sample ends in its time.
  uint64_t TimeAt = Record.size() - 8;

  Event E;
  if (Type == PERF_RECORD_SAMPLE) {
    E.State.Values[Registers::ProgramCounter] = Data.getU64(&At);
    E.Process = Data.getU32(&At);
    E.Thread = Data.getU32(&At);
    TimeAt = std::exchange(At, At + 8);
    if (At == Record.size()) {
      E.K = Event::Instructions;
    } else if (Data.getU64(&At) != PERF_SAMPLE_REGS_ABI_NONE) {
      for (uint8_t Number : DwarfNumbers)
        E.State.Values[Number] = Data.getU64(&At);
      StringRef Stack = Data.getBytes(&At, Data.getU64(&At));
      Stack = Stack.take_front(Data.getU64(&At));
      E.Stack.assign(Stack.begin(), Stack.end());
    }
  } else if (Type == PERF_RECORD_MMAP) {
    E.K = Event::Map;
    E.Process = Data.getU32(&At);
    E.Thread = Data.getU32(&At);
    E.Mapped.Range.Begin = Data.getU64(&At);
    E.Mapped.Range.End = E.Mapped.Range.Begin + Data.getU64(&At);
    E.Mapped.FileOffset = Data.getU64(&At);
    // The file is opened now, since a script may soon remove it.
    StringRef Path = Data.getCStrRef(&At);
    E.Mapped.File = &Out.Files.open(Path == "//anon" ? "[anonymous]" : Path);
  } else if (Type == PERF_RECORD_FORK ||
             (Type == PERF_RECORD_COMM && Misc & PERF_RECORD_MISC_COMM_EXEC)) {
    E.K = Type == PERF_RECORD_FORK ? Event::Fork : Event::Exec;
    E.Process = Data.getU32(&At);
    E.Thread = Data.getU32(&At);
  } else {
    At += 8;
    Out.Lost += Type == PERF_RECORD_LOST ? Data.getU64(&At) : 0;
    return;
  }
  E.Seconds = 1e-9 * Data.getU64(&TimeAt);
  PendingBytes += sizeof E + E.Stack.size();
  Pending.push_back(std::move(E));
}

void PerfSampler::drain(const Ring &R) {
  auto *Control = reinterpret_cast<perf_event_mmap_page *>(R.Memory);
  StringRef Data(R.Memory + PageBytes, R.DataBytes);
  uint64_t Head = __atomic_load_n(&Control->data_head, __ATOMIC_ACQUIRE);
  for (uint64_t Tail = Control->data_tail; Tail < Head;) {
    StringRef Rest = Data.drop_front(Tail % R.DataBytes);
    size_t Size =
        reinterpret_cast<const perf_event_header *>(Rest.data())->size;
    if (Size <= Rest.size())
      parse(Rest.take_front(Size));
    else
      parse((Rest + Data.take_front(Size - Rest.size())).str());
    Tail += Size;
  }
  __atomic_store_n(&Control->data_tail, Head, __ATOMIC_RELEASE);
}

void PerfSampler::applyEventsBefore(double Seconds) {
  Out.Files.checkForChanges();
  stable_sort(Pending, [](const Event &A, const Event &B) {
    return A.Seconds < B.Seconds;
  });
  auto Later = partition_point(
      Pending, [&](const Event &E) { return E.Seconds < Seconds; });
  for (const Event &E : make_range(Pending.begin(), Later)) {
    AddressMap &Own = Maps[E.Process];
    PendingBytes -= sizeof E + E.Stack.size();
    switch (E.K) {
    case Event::Time:
      Out.add(E.Process, {E.Seconds, 1e-9 * PeriodNanoseconds, E.Thread, 0},
              Own, E.State, E.Stack);
      break;
    case Event::Instructions:
      Out.Retired[Own.locate(E.State.pc())] += InstructionsPerSample;
      break;
    case Event::Map:
      Own.add(E.Mapped);
      break;
    case Event::Fork:
      Own = Maps[E.Thread];
      break;
    case Event::Exec:
      Own = {};
      break;
    }
  }
  Pending.erase(Pending.begin(), Later);
}

Ending PerfSampler::run(Child &Program) {
  constexpr double RoundSeconds = 0.05;
  std::vector<int> Events;
  Events.reserve(Rings.size());
  for (const Ring &R : Rings)
    Events.push_back(R.Event.get());
  Program.release();
  Ending End;
  while (waitpid(Program.id(), &End.Status, WNOHANG) == 0) {
    double Start = monotonicSeconds();
    for (const Ring &R : Rings)
      drain(R);
    if (PendingBytes > MaxPendingBytes)
      applyEventsBefore(Start - RoundSeconds);
    Program.wait(RoundSeconds, Events);
  }
  End.WallSeconds = monotonicSeconds() - Program.StartSeconds;
  for (const Ring &R : Rings)
    drain(R);
  applyEventsBefore(monotonicSeconds());
  return End;
}
