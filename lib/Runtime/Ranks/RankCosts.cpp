//===- RankCosts.cpp - What running on ranks costs ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/RankCosts.h"

#include "weft/Runtime/Abi.h"

using namespace weft::rt;

// Round figures for shared memory, with fresh pages to receive into, and for
// ten-gigabit Ethernet.
static constexpr double CyclesPerSecond = 3e9;
static constexpr double NodeLatency = 5e-6, NetworkLatency = 30e-6;
static constexpr double NodeBytesPerSecond = 2e9, NetworkBytesPerSecond = 1e9;
/// For rank 0 to send one worker its script.
static constexpr double ScriptSeconds = 1e-6;
/// To plan and to describe one row of an array.
static constexpr double RunSeconds = 50e-9;

double Cluster::estimateWork(int64_t Cycles, bool UsesThreads) {
  int64_t Workers = std::clamp<int64_t>(
      Cycles / WeftCyclesPerWorker, 1, UsesThreads ? weft_rt_max_workers() : 1);
  return static_cast<double>(Cycles) / Workers / CyclesPerSecond;
}

double Cluster::estimateRun(double Work, double Share, int64_t Rounds) const {
  return (Work *
          std::min(std::max(Share, 1 / (Ranks * ProcessorsPerRank)), 1.0)) +
         (Ranks * ScriptSeconds) +
         ((Rounds + 1) * (IsOneNode ? NodeLatency : NetworkLatency));
}

double Cluster::estimateTransfer(int64_t Bytes, int64_t Runs) const {
  return (Bytes / (IsOneNode ? NodeBytesPerSecond : NetworkBytesPerSecond)) +
         (Runs * RunSeconds);
}

static Costs estimateInPlace(const Cluster &Job, const Layout &Cuts,
                             int64_t Rounds) {
  auto Has = [&](int64_t Flag) { return (Cuts.Site->Flags & Flag) != 0; };
  Costs Run;
  Run.Host = Cluster::estimateWork(Cuts.Run->Cycles, Has(WeftRanksUseThreads));
  Run.Device = Job.estimateRun(
      Run.Host, Has(WeftRanksTakeTurns) ? 1 : Cuts.getLargestShare(), Rounds);
  return Run;
}

Costs Cluster::estimate(const Layout &Cuts) const {
  Costs Run = estimateInPlace(*this, Cuts, 1);
  Run.Transfers = estimateTransfer(Cuts.Bytes, Cuts.Runs);
  return Run;
}

bool Cluster::isWorthPlanning(const Layout &Cuts, int64_t BytesAway) const {
  return estimateTransfer(0, Cuts.Runs) <=
         estimate(Cuts).Host + estimateTransfer(2 * (Cuts.Bytes + BytesAway));
}

Costs Cluster::estimate(const WeftRankSite &Site, const WeftRankRun &Run,
                        const Plan &Planned) const {
  Costs Total =
      estimateInPlace(*this, Layout(Site, Run, Planned.Shape), Planned.Rounds);
  int64_t Away = Planned.Before.countBytesAway();
  int64_t Added = std::max<int64_t>(Planned.After.countBytesAway() - Away, 0);
  Total.Transfers = estimateTransfer(Planned.BusiestBytes + Added,
                                     Planned.IsRecalled ? 0 : Planned.Runs);
  // What comes home would have to go out again.
  Total.Eviction = estimateTransfer(2 * Away);
  return Total;
}
