//===- RegionCounts.h - Guard outcomes, region by region ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// With WEFT_REGION_COUNTS=DIR, each program maps a file in DIR that holds this
// table, so that weft profile finds the counts even after a crash.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_REGIONCOUNTS_H
#define WEFT_RUNTIME_REGIONCOUNTS_H

#include <array>
#include <atomic>
#include <cstdint>

namespace weft::rt {

inline constexpr const char *RegionCountsVariable = "WEFT_REGION_COUNTS";

struct RegionCountTable {
  static constexpr uint64_t CurrentVersion = 1;

  /// One call of weft_rt_count in a region's code.
  struct Site {
    /// In the running process; zero if the entry is free.
    std::atomic<uintptr_t> ReturnAddress;
    /// The ELF file, and the address in it.
    uint64_t Device, Inode, Address;
    /// One call may report both, since LLVM merges the paths to them.
    std::atomic<uint64_t> Runs, Failures;
  };

  uint64_t Version;
  std::array<Site, 8192> Sites;
};

void startRegionCounts(const char *Directory);
/// Does nothing unless counting has been started.
void countForRegion(uintptr_t ReturnAddress, int64_t Event);

} // namespace weft::rt

#endif // WEFT_RUNTIME_REGIONCOUNTS_H
