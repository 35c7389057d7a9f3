//===- RegionTimes.cpp - How long regions take, for weft tune -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Abi.h"

#include <array>
#include <atomic>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <ctime>

namespace {
struct Clock {
  std::atomic<uint64_t> Key, Runs, Nanoseconds;
};
} // namespace

/// A hash table. The regions that find it full go untimed.
static std::array<Clock, 1024> Clocks;
/// A copy, since the library that gave it may be closed before the end.
static std::array<char, PATH_MAX> Path;
static std::atomic<bool> HasPath;

int64_t weft_rt_now() {
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return Now.tv_sec * 1000000000 + Now.tv_nsec;
}

void weft_rt_add_time(uint64_t Key, int64_t Since, const char *File) {
  int64_t Taken = weft_rt_now() - Since;
  if (!HasPath.exchange(true))
    std::snprintf(Path.data(), Path.size(), "%s", File);
  for (size_t Probe = 0; Probe < Clocks.size(); ++Probe) {
    Clock &Own = Clocks[(Key + Probe) % Clocks.size()];
    if (uint64_t Found = 0;
        Own.Key.compare_exchange_strong(Found, Key) || Found == Key) {
      ++Own.Runs;
      Own.Nanoseconds += Taken;
      return;
    }
  }
}

/// Each line is appended whole, so several processes can share the file.
[[gnu::destructor]] static void writeTimes() {
  std::FILE *File = HasPath ? std::fopen(Path.data(), "ae") : nullptr;
  if (!File)
    return;
  for (const Clock &Own : Clocks)
    if (Own.Runs > 0) {
      std::fprintf(File, "%016" PRIx64 " %" PRIu64 " %" PRIu64 "\n",
                   Own.Key.load(), Own.Runs.load(), Own.Nanoseconds.load());
      std::fflush(File);
    }
  std::fclose(File);
}
