//===- Statistics.cpp - The totals behind WEFT_STATS ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Statistics.h"

#include "weft/Runtime/Abi.h"
#include "weft/Runtime/RegionCounts.h"

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <unistd.h>

using namespace weft::rt;

/// Indexed by Total.
static constexpr std::array<const char *, 12> TotalNames = {
    "region_runs",         "parallel_runs",   "guard_failures",
    "kernel_launches",     "bytes_to_device", "bytes_from_device",
    "bytes_between_ranks", "device_runs",     "index_scans",
    "blas_calls",          "rank_runs",       "worker_bytes"};

void Statistics::enable(const char *File) {
  Owner = getpid();
  // The program may change directory before it exits.
  bool IsRelative = File[0] != '/' && getcwd(Path.data(), PATH_MAX);
  size_t Length = IsRelative ? std::strlen(Path.data()) : 0;
  std::snprintf(&Path[Length], Path.size() - Length, "%s%s",
                IsRelative ? "/" : "", File);
}

void Statistics::write() const {
  if (Owner != getpid())
    return;
  if (std::FILE *File = std::fopen(Path.data(), "we")) {
    std::fputs("{\n  \"version\": 1", File);
    for (size_t I = 0; I < Totals.size(); ++I)
      std::fprintf(File, ",\n  \"%s\": %" PRIu64, TotalNames[I],
                   Totals[I].load());
    std::fputs("\n}\n", File);
    if (std::fclose(File) == 0)
      return;
  }
  std::fprintf(stderr, "weft: warning: cannot write WEFT_STATS file '%s': %s\n",
               Path.data(), std::strerror(errno));
}

void weft_rt_count(int64_t Event) {
  countForRegion(reinterpret_cast<uintptr_t>(__builtin_return_address(0)),
                 Event);
  if (Event == WeftRegionRun)
    Stats.add(Total::RegionRuns);
  else if (Event == WeftGuardFailure)
    Stats.add(Total::GuardFailures);
}
