//===- Statistics.h - The totals behind WEFT_STATS ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_STATISTICS_H
#define WEFT_RUNTIME_STATISTICS_H

#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <sys/types.h>

namespace weft::rt {

enum class Total : uint8_t {
  RegionRuns,
  ParallelRuns,
  GuardFailures,
  KernelLaunches,
  BytesToDevice,
  BytesFromDevice,
  BytesBetweenRanks,
  DeviceRuns,
  IndexScans,
  BlasCalls,
  RankRuns,
  WorkerBytes,
};

class Statistics {
public:
  /// Starts counting, for a report in \p File.
  void enable(const char *File);

  bool isEnabled() const { return Owner != 0; }

  /// Counts only when enabled, so that threads share no cache line otherwise.
  void add(Total Which, uint64_t Amount = 1) {
    if (Owner != 0)
      Totals[static_cast<size_t>(Which)].fetch_add(Amount,
                                                   std::memory_order_relaxed);
  }

  uint64_t get(Total Which) const { return Totals[static_cast<size_t>(Which)]; }

  /// Writes the report, unless this is a fork of the process that enabled it.
  void write() const;

private:
  pid_t Owner = 0;
  std::array<std::atomic<uint64_t>, 12> Totals = {};
  /// Room for a directory and a file name, so that only a path that is too long
  /// to open is cut short.
  std::array<char, size_t{2} * PATH_MAX> Path = {};
};

extern Statistics Stats;

} // namespace weft::rt

#endif // WEFT_RUNTIME_STATISTICS_H
