//===- CpuCount.cpp - How many threads the user allows --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libomp could answer, but asking it means loading it, and a program whose
// loops all turn out to be small should not pay for that.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/CpuCount.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

static constexpr int64_t MostThreads = 4096;

/// Reads the first number of a list such as "4,2"; 0 if there is none.
static int64_t readCount(const char *Variable) {
  const char *Text = std::getenv(Variable);
  if (!Text)
    return 0;
  char *End = nullptr;
  int64_t Count = std::strtoll(Text, &End, 10);
  if (*End != '\0' && *End != ',' && *End != ' ')
    return 0;
  return std::clamp<int64_t>(Count, 0, MostThreads);
}

static int64_t countAllowedCpus() {
  std::array<cpu_set_t, 8> Mask = {};
  if (sched_getaffinity(0, sizeof(Mask), Mask.data()) != 0)
    return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof(Mask), Mask.data());
}

/// A container often sees all of its host's CPUs but has the time of only a
/// few.
static int64_t countCpusInQuota() {
  int File = open("/sys/fs/cgroup/cpu.max", O_RDONLY | O_CLOEXEC);
  if (File < 0)
    return MostThreads;
  std::array<char, 64> Text = {};
  bool HasText = read(File, Text.data(), Text.size() - 1) > 0;
  close(File);

  char *End = nullptr;
  int64_t Quota = std::strtoll(Text.data(), &End, 10);
  int64_t Period = std::strtoll(End, nullptr, 10);
  if (!HasText || Quota <= 0 || Period <= 0)
    return MostThreads;
  return (Quota + Period - 1) / Period;
}

int64_t weft::rt::getDefaultThreadCount() {
  if (int64_t Count = readCount("OMP_NUM_THREADS"))
    return Count;
  return std::max<int64_t>(std::min(countAllowedCpus(), countCpusInQuota()), 1);
}

int64_t weft::rt::getThreadLimit() {
  int64_t Limit = readCount("OMP_THREAD_LIMIT");
  return Limit != 0 ? Limit : MostThreads;
}
