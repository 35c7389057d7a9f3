//===- CostModel.cpp - Whether a device pays ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/CostModel.h"

#include "weft/Runtime/Abi.h"

#include <algorithm>

using namespace weft::rt;

// Round figures for a card on PCI Express, copying from pageable memory.
static constexpr double HostCyclesPerSecond = 3e9;
static constexpr double OpenSeconds = 0.3;
static constexpr double LaunchSeconds = 5e-6;
static constexpr double CopySeconds = 10e-6;
static constexpr double CopiedBytesPerSecond = 10e9;
/// A lone thread hides no latency.
static constexpr double SerialStepSeconds = 30e-9;
static constexpr double ShareOfPeakBandwidth = 0.7;
static constexpr double ShareOfPeakArithmetic = 0.4;

DeviceFacts weft::rt::getTypicalFacts() {
  DeviceFacts Facts;
  Facts.MemoryBandwidth = 900e9;
  Facts.DoubleOperations = 5e12;
  Facts.OtherOperations = 20e12;
  return Facts;
}

static double estimateDevice(const WeftWork &Work, const DeviceFacts &Facts) {
  auto Divide = [](double Amount, double Rate) {
    return Amount > 0 ? Amount / Rate : 0;
  };
  double Memory = Divide(Work.MemoryBytes, Facts.MemoryBandwidth);
  double Arithmetic = Divide(Work.DoubleOperations, Facts.DoubleOperations) +
                      Divide(Work.OtherOperations, Facts.OtherOperations);
  return (Work.Launches * LaunchSeconds) +
         (Work.SerialSteps * SerialStepSeconds) +
         std::max(Memory / ShareOfPeakBandwidth,
                  Arithmetic / ShareOfPeakArithmetic);
}

static double estimateCopies(int64_t Copies, int64_t Bytes) {
  return (Copies * CopySeconds) + (Bytes / CopiedBytesPerSecond);
}

Costs weft::rt::estimateCosts(const WeftWork &Work, int64_t HostThreads,
                              const DeviceFacts &Facts, const Traffic &Moved) {
  // Perfect scaling flatters the host, which is the safe side to err on.
  double Workers =
      std::clamp<double>(Work.HostCycles / WeftCyclesPerWorker, 1, HostThreads);
  Costs Run;
  Run.Host = Work.HostCycles / Workers / HostCyclesPerSecond;
  Run.Device = estimateDevice(Work, Facts) + estimateCopies(Moved.Results, 0);
  Run.Transfers = estimateCopies(Moved.Copies, Moved.Bytes) +
                  (Moved.ScanCycles / HostCyclesPerSecond);
  if (Moved.HeldBytes != 0)
    Run.Eviction = estimateCopies(2, Moved.HeldBytes);
  return Run;
}

bool OpeningAccount::shouldOpen(const Costs &Run) {
  if (!(Run.getSavingInPlace() > 0))
    return false;
  if (Forgone + Run.getSaving() >= OpenSeconds)
    return true;
  Forgone += Run.getSavingInPlace();
  return false;
}

bool ThreadAccount::shouldStay(const Costs &Run) {
  double Total = Lost - Run.getSaving();
  bool Stays = Total < Run.Eviction;
  Lost = Stays && Run.Eviction > 0 ? std::max(Total, 0.0) : 0;
  return Stays;
}

bool SiteAccount::shouldOffload(const Costs &Run, ThreadAccount &Thread) {
  if (RunsToSkip > 0) {
    --RunsToSkip;
    return false;
  }
  if (Thread.shouldStay(Run) || Run.getSaving() > 0) {
    if (Stake > 0 && Run.getSaving() >= Stake)
      Patience = 1;
    if (Stake > 0)
      Stake -= Run.getSaving();
    return true;
  }

  if (Stake > 0)
    Patience *= 2;
  Stake = 0;
  if (!(Run.getSavingInPlace() > 0))
    return false;
  if (Forgone < Patience * Run.Transfers) {
    Forgone += Run.getSavingInPlace();
    return false;
  }
  Forgone = 0;
  Stake = -Run.getSaving();
  return true;
}

void SiteAccount::backOff() {
  RunsToSkip = NextSkip;
  NextSkip *= 2;
}
