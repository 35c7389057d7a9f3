//===- RankCosts.h - What running on ranks costs --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nothing here reads a clock, so a job makes the same choices every time.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_RANKCOSTS_H
#define WEFT_RUNTIME_RANKS_RANKCOSTS_H

#include "weft/Runtime/Offload/CostModel.h"
#include "weft/Runtime/Ranks/Ledger.h"

namespace weft::rt {

/// All results are in seconds. For Costs, the ranks are the device.
struct Cluster {
  int64_t Ranks = 1;
  bool IsOneNode = true;
  /// Below one if there are more ranks than processors.
  double ProcessorsPerRank = 1;

  /// On one rank.
  static double estimateWork(int64_t Cycles, bool UsesThreads);
  /// With the data in place, where the busiest rank has \p Share of \p Work.
  double estimateRun(double Work, double Share, int64_t Rounds) const;
  double estimateTransfer(int64_t Bytes, int64_t Runs = 0) const;

  /// Without planning, for a run whose data starts and ends on rank 0.
  Costs estimate(const Layout &Cuts) const;
  /// A plan takes time and memory for each row, and under a stride each element
  /// is one. That must not exceed the work and the moving of all the data.
  bool isWorthPlanning(const Layout &Cuts, int64_t BytesAway) const;
  /// Its transfers include what it adds to the write-back.
  Costs estimate(const WeftRankSite &Site, const WeftRankRun &Run,
                 const Plan &Planned) const;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_RANKCOSTS_H
