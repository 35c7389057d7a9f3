//===- CpuCount.cpp - How many threads the user allows --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// libomp could answer, but most programs never load it.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/CpuCount.h"

#include "weft/Runtime/CpuQuota.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <sched.h>
#include <unistd.h>

using namespace weft::rt;

static constexpr int64_t MostThreads = 4096;

/// Reads the first number of a list such as "4,2"; 0 if there is none.
static int64_t readCount(const char *Variable, int64_t Most = MostThreads) {
  const char *Text = std::getenv(Variable);
  if (!Text)
    return 0;
  char *End = nullptr;
  int64_t Count = std::strtoll(Text, &End, 10);
  if (*End != '\0' && *End != ',' && *End != ' ')
    return 0;
  return std::clamp<int64_t>(Count, 0, Most);
}

/// Of the calling thread, if \p Process is zero.
static int64_t countAllowedCpus(pid_t Process) {
  std::array<cpu_set_t, 8> Mask = {};
  if (sched_getaffinity(Process, sizeof(Mask), Mask.data()) != 0)
    return sysconf(_SC_NPROCESSORS_ONLN);
  return CPU_COUNT_S(sizeof(Mask), Mask.data());
}

/// The tasks that srun has put on this node; 0 if it did not start the process.
/// "4(x2),3" stands for two nodes with four tasks and one with three.
static int64_t countSlurmTasks() {
  const char *Text = std::getenv("SLURM_STEP_TASKS_PER_NODE");
  for (int64_t Node = readCount("SLURM_NODEID", INT32_MAX); Text;) {
    char *End = nullptr;
    int64_t Tasks = std::strtoll(Text, &End, 10);
    int64_t Nodes =
        std::strncmp(End, "(x", 2) == 0 ? std::strtoll(End + 2, &End, 10) : 1;
    if (Node < Nodes)
      return std::clamp<int64_t>(Tasks, 0, MostThreads);
    Node -= std::max<int64_t>(Nodes, 0);
    const char *Comma = std::strchr(End, ',');
    Text = Comma ? Comma + 1 : nullptr;
  }
  return 0;
}

/// Under mpirun, Slurm's tasks are only its daemons.
int64_t weft::rt::countLocalRanks() {
  for (const char *Variable : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                               "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE"})
    if (int64_t Count = readCount(Variable))
      return Count;
  return std::max<int64_t>(countSlurmTasks(), 1);
}

/// The ranks divide their launcher's CPUs, whether or not it has bound them.
int64_t weft::rt::countSharedCpus() {
  int64_t Shared = countAllowedCpus(0);
  if (countLocalRanks() > 1)
    Shared = std::max(Shared, countAllowedCpus(getppid()));
  return std::min(Shared,
                  countCpusInQuota("/proc/self/cgroup", "/sys/fs/cgroup"));
}

DefaultThreads weft::rt::getDefaultThreads() {
  if (int64_t Count = readCount("OMP_NUM_THREADS"))
    return {Count, Count};
  int64_t Own = countAllowedCpus(0);
  return {std::clamp<int64_t>(countSharedCpus() / countLocalRanks(), 1, Own),
          Own};
}

int64_t weft::rt::getThreadLimit() {
  int64_t Limit = readCount("OMP_THREAD_LIMIT");
  return Limit != 0 ? Limit : MostThreads;
}
