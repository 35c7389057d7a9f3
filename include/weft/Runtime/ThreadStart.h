//===- ThreadStart.h - Whether threads can be started now -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libomp ends the process if it cannot start a thread, and starting one from a
// signal handler may deadlock in malloc.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_THREADSTART_H
#define WEFT_RUNTIME_THREADSTART_H

#include <csignal>
#include <cstdint>
#include <pthread.h>
#include <sched.h>

namespace weft::rt {

/// The loops that a launch replaces have no cancellation point, but libraries,
/// sleeping and joining a thread do.
class NoCancellation {
public:
  NoCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Old); }
  ~NoCancellation() { pthread_setcancelstate(Old, nullptr); }
  NoCancellation(const NoCancellation &) = delete;
  NoCancellation &operator=(const NoCancellation &) = delete;

private:
  int Old = PTHREAD_CANCEL_ENABLE;
};

/// Walks the calling thread's stack.
bool isInSignalHandler();

/// Zero on any stack but the thread's own, such as a coroutine's.
size_t countStackBytesLeft();

/// Whole pages, fit for a stack; or null.
void *mapMemory(size_t Bytes);

/// Whether there is memory to load libomp, and for its start-up.
bool hasRoomForLibomp();

/// How many of \p Wanted more threads the process's limits leave room for.
int64_t countStartableThreads(int64_t Wanted, size_t StackBytes);

/// A program that believes it has one thread expects that thread to get its
/// signals, and expects a signal that it blocks to stay pending. Returns the
/// old mask.
sigset_t blockAsynchronousSignals();

/// A new thread often starts on its parent's CPU, and Linux takes milliseconds
/// to part two threads that never sleep. Gives the calling thread's CPUs, and
/// those but \p Cpu; false if there are no others.
bool findOtherCpus(int Cpu, cpu_set_t &Allowed, cpu_set_t &Others);

/// What the C library takes out of a new thread's stack for its variables.
size_t getThreadLocalBytes();

/// The process's threads, or 0 if they cannot be counted.
int64_t countThreads();

} // namespace weft::rt

#endif // WEFT_RUNTIME_THREADSTART_H
