//===- BlockCounter.cpp - A run that counts how often blocks run ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BlockCounter.h"

#include "llvm/Support/MathExtras.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace weft::profile;

static constexpr uint64_t PageBytes = 4096;
/// Far from where the kernel puts programs, heaps and libraries.
static constexpr uint64_t SlotsAddress = 0x3d00'0000'0000;
static constexpr size_t MaxSlots = 16384;

namespace {
/// Even what the process itself may not write.
class ProcessMemory {
public:
  explicit ProcessMemory(pid_t Thread)
      : File(open(("/proc/" + Twine(Thread) + "/mem").str().c_str(),
                  O_RDWR | O_CLOEXEC)) {}

  /// Empty on failure.
  template <class T> std::vector<T> read(uint64_t Address, size_t Count) const {
    std::vector<T> Data(Count);
    ssize_t Bytes = Count * sizeof(T);
    if (pread(File.get(), Data.data(), Bytes, Address) != Bytes)
      Data.clear();
    return Data;
  }
  bool write(uint64_t Address, ArrayRef<uint8_t> Data) const {
    return pwrite(File.get(), Data.data(), Data.size(), Address) ==
           ssize_t(Data.size());
  }

private:
  Descriptor File;
};
} // namespace

/// Any other event is left for the tracer to find.
static bool runToSystemCallStop(pid_t Thread) {
  siginfo_t Info = {};
  return ptrace(PTRACE_SYSCALL, Thread, nullptr, nullptr) == 0 &&
         waitid(P_PID, Thread, &Info, WSTOPPED | WEXITED | WNOWAIT | __WALL) ==
             0 &&
         Info.si_code == CLD_TRAPPED && Info.si_status == (SIGTRAP | 0x80) &&
         waitpid(Thread, nullptr, __WALL) == Thread;
}

/// Has \p Thread call mmap. It must be leaving a system call, and so be just
/// after such an instruction; or else be alone in its process.
static bool mapInto(pid_t Thread, AddressRange Range, int Protection) {
  static constexpr std::array<uint8_t, 2> SystemCall = {0x0F, 0x05};
  user_regs_struct Saved;
  uint64_t OldMask = 0, AllSignals = -1;
  if (ptrace(PTRACE_GETREGS, Thread, nullptr, &Saved) != 0 ||
      ptrace(PTRACE_GETSIGMASK, Thread, sizeof OldMask, &OldMask) != 0)
    return false;
  user_regs_struct Call = Saved;
  Call.rip -= Saved.orig_rax == SYS_mmap ? SystemCall.size() : 0;
  ProcessMemory Memory(Thread);
  std::vector<uint8_t> Code = Memory.read<uint8_t>(Call.rip, SystemCall.size());
  if (Code.empty() || !Memory.write(Call.rip, SystemCall))
    return false;
  uint64_t CodeAddress = Call.rip;
  Call.rax = SYS_mmap;
  Call.rdi = Range.Begin;
  Call.rsi = Range.size();
  Call.rdx = Protection;
  Call.r10 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  Call.r8 = -1;
  Call.r9 = 0;
  ptrace(PTRACE_SETSIGMASK, Thread, sizeof AllSignals, &AllSignals);
  bool IsDone = ptrace(PTRACE_SETREGS, Thread, nullptr, &Call) == 0;
  // Into the call, and out of it.
  for (int Stop = 0; Stop < 2; ++Stop)
    IsDone = IsDone && runToSystemCallStop(Thread);
  IsDone = IsDone && ptrace(PTRACE_GETREGS, Thread, nullptr, &Call) == 0;
  Memory.write(CodeAddress, Code);
  ptrace(PTRACE_SETREGS, Thread, nullptr, &Saved);
  ptrace(PTRACE_SETSIGMASK, Thread, sizeof OldMask, &OldMask);
  return IsDone && Call.rax == Range.Begin;
}

BlockCounter::BlockCounter(Binaries &Files)
    : Tracer(/*TickSeconds=*/0.1, /*StopsAtSystemCalls=*/true), Files(Files) {}

void BlockCounter::watch(const ControlFlow &Function, const Block &B) {
  if (CounterOf.count(&B))
    return;
  if (std::optional<Probe> Site = Probe::plan(Function, B)) {
    CounterOf[&B] = Counters.size();
    Counters.push_back({&Function.File, *Site});
  }
}

std::optional<uint64_t> BlockCounter::countOf(const Block &B) const {
  auto It = CounterOf.find(&B);
  if (It == CounterOf.end())
    return std::nullopt;
  const Counter &C = Counters[It->second];
  return C.WasInstalled && !C.HasFailed ? std::optional(C.Count) : std::nullopt;
}

size_t BlockCounter::slotBytes() const {
  return alignTo(sizeof(uint64_t) * (Counters.size() + 1), PageBytes);
}

void BlockCounter::giveSlot(pid_t Thread) {
  size_t Slot = 0;
  while (UsedSlots.count(Slot))
    ++Slot;
  if (Slot == MaxSlots) {
    // It goes on counting in its parent's, where counts get lost.
    for (Counter &C : Counters)
      C.HasFailed = true;
    return;
  }
  UsedSlots.insert(SlotOf[Thread] = Slot);
  // A fork has copies of its parent's counts.
  uint64_t Address = SlotsAddress + Slot * slotBytes();
  ProcessMemory(Thread).write(Address, std::vector<uint8_t>(slotBytes()));
  ptrace(PTRACE_POKEUSER, Thread, offsetof(user_regs_struct, gs_base), Address);
}

void BlockCounter::collect(pid_t Thread) {
  auto It = SlotOf.find(Thread);
  if (It == SlotOf.end())
    return;
  uint64_t Address = SlotsAddress + It->second * slotBytes();
  ProcessMemory Memory(Thread);
  for (auto [C, Count] :
       zip(Counters, Memory.read<uint64_t>(Address, Counters.size())))
    C.Count += Count;
  Memory.write(Address, std::vector<uint8_t>(slotBytes()));
}

void BlockCounter::onStart(pid_t Thread) {
  // It has inherited gs, if its process has slots.
  std::optional<user_regs_struct> State = registersOf(Thread);
  if (State && State->gs_base - SlotsAddress < MaxSlots * slotBytes())
    giveSlot(Thread);
}

void BlockCounter::onExit(pid_t Thread) {
  collect(Thread);
  if (auto Slot = SlotOf.extract(Thread))
    UsedSlots.erase(Slot.mapped());
}

void BlockCounter::onExec(pid_t Thread) {
  onExit(Thread);
  Starting.insert(Thread);
}

void BlockCounter::onSystemCall(pid_t Thread) {
  constexpr uint64_t CodeSegment64 = 0x33;
  std::optional<user_regs_struct> R = registersOf(Thread);
  if (!R || R->cs != CodeSegment64)
    return;
  bool IsEntry = int64_t(R->rax) == -ENOSYS;
  if (Starting.erase(Thread)) {
    if (mapInto(Thread, {SlotsAddress, SlotsAddress + MaxSlots * slotBytes()},
                PROT_READ | PROT_WRITE))
      giveSlot(Thread);
    instrument(Thread, std::nullopt);
  } else if (IsEntry &&
             (R->orig_rax == SYS_execve || R->orig_rax == SYS_execveat)) {
    collect(Thread);
  } else if (R->orig_rax == SYS_mmap && R->rdx & PROT_EXEC &&
             !(R->r10 & MAP_SHARED) && int64_t(R->rax) > 0) {
    instrument(Thread, R->rax);
  }
}

void BlockCounter::instrument(pid_t Thread,
                              std::optional<uint64_t> NewMapping) {
  for (const Mapping &M : readMappings(Thread, Files))
    if (M.File && (!NewMapping || M.Range.contains(*NewMapping)))
      instrumentMapping(Thread, M);
}

/// The nearest free range below \p Address.
static std::optional<AddressRange> findGap(ArrayRef<Mapping> Mappings,
                                           uint64_t Address, uint64_t Bytes) {
  for (const Mapping &M : reverse(Mappings)) {
    if (M.Range.Begin > Address)
      continue;
    if (M.Range.End <= Address && Address - M.Range.End >= Bytes)
      break;
    Address = M.Range.Begin;
  }
  if (Address < Bytes)
    return std::nullopt;
  return AddressRange{Address - Bytes, Address};
}

void BlockCounter::instrumentMapping(pid_t Thread, const Mapping &Code) {
  std::vector<std::pair<size_t, uint64_t>> Sites;
  for (auto [Index, C] : enumerate(Counters))
    if (C.File == Code.File && C.File->file())
      if (uint64_t Address = Code.Range.Begin - Code.FileOffset +
                             *C.File->file()->offsetOfAddress(C.Site.address());
          Code.Range.contains(Address))
        Sites.emplace_back(Index, Address);
  if (Sites.empty())
    return;

  std::optional<AddressRange> Stubs =
      findGap(readMappings(Thread, Files), Code.Range.Begin,
              alignTo(Sites.size() * Probe::MaxStubBytes, PageBytes));
  bool HasRoom = SlotOf.count(Thread) && Stubs &&
                 mapInto(Thread, *Stubs, PROT_READ | PROT_EXEC);
  ProcessMemory Memory(Thread);
  uint64_t Stub = HasRoom ? Stubs->Begin : 0;
  for (auto [Index, Address] : Sites) {
    Counter &C = Counters[Index];
    ArrayRef<uint8_t> Original = C.Site.original();
    auto Patch = C.Site.encode(Address, Stub, Index * sizeof(uint64_t));
    bool IsDone =
        HasRoom && Patch &&
        Original.equals(Memory.read<uint8_t>(Address, Original.size())) &&
        Memory.write(Stub, Patch->Stub) && Memory.write(Address, Patch->Jump);
    (IsDone ? C.WasInstalled : C.HasFailed) = true;
    Stub += Probe::MaxStubBytes;
  }
}
