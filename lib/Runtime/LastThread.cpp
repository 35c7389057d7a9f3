//===- LastThread.cpp - Ends a process that has only workers left ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/LastThread.h"

#include "weft/Runtime/ReadFile.h"
#include "weft/Runtime/ThreadStart.h"

#include <array>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <unistd.h>

using namespace weft::rt;

static constexpr timespec PollInterval = {0, 50'000'000};

/// It stays among the threads, as a zombie.
static bool hasMainEnded() {
  std::array<char, 128> Status;
  readFile("/proc/self/stat", Status);
  const char *AfterName = std::strrchr(Status.data(), ')');
  return AfterName && std::strncmp(AfterName, ") Z", 3) == 0;
}

static void *watch(void *Count) {
  auto &OwnThreads = *static_cast<std::atomic<int64_t> *>(Count);
  ++OwnThreads;
  while (countThreads() != OwnThreads + 1 || !hasMainEnded())
    nanosleep(&PollInterval, nullptr);
  std::exit(0);
}

static void startWatching(void *Count) {
  static std::atomic<pid_t> Watched = 0;
  if (Watched.exchange(getpid()) == getpid())
    return;
  sigset_t Mask = blockAsynchronousSignals();
  if (pthread_t Watcher; pthread_create(&Watcher, nullptr, watch, Count) == 0)
    pthread_detach(Watcher);
  pthread_sigmask(SIG_SETMASK, &Mask, nullptr);
}

void weft::rt::exitWithLastThread(std::atomic<int64_t> &OwnThreads) {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  static pthread_key_t Key;
  static bool HasKey = false;
  pthread_once(&Once,
               [] { HasKey = pthread_key_create(&Key, startWatching) == 0; });
  if (HasKey)
    pthread_setspecific(Key, &OwnThreads);
}
