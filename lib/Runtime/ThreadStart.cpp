//===- ThreadStart.cpp - Whether threads can be started now ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/ThreadStart.h"

#include "weft/Runtime/Mutex.h"

#include <fcntl.h>
#include <initializer_list>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unwind.h>

using namespace weft::rt;

bool weft::rt::isInSignalHandler() {
  bool Found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Result) {
        int WasInterrupted = 0;
        _Unwind_GetIPInfo(Frame, &WasInterrupted);
        *static_cast<bool *>(Result) = WasInterrupted != 0;
        return WasInterrupted != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &Found);
  return Found;
}

size_t weft::rt::countStackBytesLeft() {
  static thread_local void *Lowest = nullptr;
  static thread_local size_t Bytes = 0;
  if (pthread_attr_t Own;
      !Lowest && pthread_getattr_np(pthread_self(), &Own) == 0) {
    pthread_attr_getstack(&Own, &Lowest, &Bytes);
    pthread_attr_destroy(&Own);
  }
  size_t Left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
                reinterpret_cast<uintptr_t>(Lowest);
  return Left <= Bytes ? Left : 0;
}

sigset_t weft::rt::blockAsynchronousSignals() {
  sigset_t Signals, Old;
  sigfillset(&Signals);
  for (int Signal : {SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP})
    sigdelset(&Signals, Signal);
  pthread_sigmask(SIG_BLOCK, &Signals, &Old);
  return Old;
}

void *weft::rt::mapMemory(size_t Bytes) {
  void *Memory = mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  return Memory == MAP_FAILED ? nullptr : Memory;
}

bool weft::rt::hasRoomForLibomp() {
  constexpr size_t Bytes = size_t{8} << 20U;
  void *Memory = mapMemory(Bytes);
  return Memory && munmap(Memory, Bytes) == 0;
}

namespace {
/// A thread that waits at a gate. Its stack is its own, since the C library
/// would keep one that it had mapped.
class Probe {
public:
  bool start(size_t StackBytes, Mutex &Gate) {
    Bytes = StackBytes;
    Stack = mapMemory(Bytes);
    if (!Stack)
      return false;
    auto Wait = [](void *Gate) -> void * {
      ScopedLock Passed(*static_cast<Mutex *>(Gate));
      return nullptr;
    };
    pthread_attr_t Attributes;
    pthread_attr_init(&Attributes);
    bool IsRunning = pthread_attr_setstack(&Attributes, Stack, Bytes) == 0 &&
                     pthread_create(&Thread, &Attributes, Wait, &Gate) == 0;
    pthread_attr_destroy(&Attributes);
    if (!IsRunning)
      munmap(Stack, Bytes);
    return IsRunning;
  }

  void finish() {
    pthread_join(Thread, nullptr);
    munmap(Stack, Bytes);
  }

private:
  pthread_t Thread;
  void *Stack;
  size_t Bytes;
};
} // namespace

int64_t weft::rt::countStartableThreads(int64_t Wanted, size_t StackBytes) {
  // One more leaves room for libomp's own memory.
  auto *Probes =
      static_cast<Probe *>(__builtin_alloca((Wanted + 1) * sizeof(Probe)));
  Mutex Gate;
  int64_t Started = 0;
  sigset_t Mask = blockAsynchronousSignals();
  Gate.lock();
  while (Started <= Wanted && Probes[Started].start(StackBytes, Gate))
    ++Started;
  Gate.unlock();
  pthread_sigmask(SIG_SETMASK, &Mask, nullptr);
  for (int64_t Number = 0; Number < Started; ++Number)
    Probes[Number].finish();
  // Near a limit, the program should keep some room too.
  return Started > Wanted ? Wanted : Started / 2;
}

bool weft::rt::findOtherCpus(int Cpu, cpu_set_t &Allowed, cpu_set_t &Others) {
  if (Cpu < 0 || sched_getaffinity(0, sizeof(Allowed), &Allowed) != 0)
    return false;
  Others = Allowed;
  CPU_CLR(Cpu, &Others);
  return CPU_COUNT(&Others) != 0;
}

/// Read at the start, as a forked child may inherit the lock of this list.
static const size_t ThreadLocalBytes = [] {
  size_t Bytes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Total) {
        for (int N = 0; N < Object->dlpi_phnum; ++N)
          if (Object->dlpi_phdr[N].p_type == PT_TLS)
            *static_cast<size_t *>(Total) += Object->dlpi_phdr[N].p_memsz;
        return 0;
      },
      &Bytes);
  return Bytes;
}();

size_t weft::rt::getThreadLocalBytes() { return ThreadLocalBytes; }

int64_t weft::rt::countThreads() {
  // A directory has a link for each one inside it, and two more.
  struct stat Tasks;
  return fstatat(AT_FDCWD, "/proc/self/task", &Tasks, 0) == 0
             ? int64_t(Tasks.st_nlink) - 2
             : 0;
}
