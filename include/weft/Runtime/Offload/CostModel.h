//===- CostModel.h - Whether a device pays --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Nothing here reads a clock, so a program makes the same choices every time.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOAD_COSTMODEL_H
#define WEFT_RUNTIME_OFFLOAD_COSTMODEL_H

#include "weft/Runtime/Driver.h"

namespace weft::rt {

/// The copies between host and device that a choice brings about.
struct Traffic {
  /// The uploads still needed, and what the run adds to the write-back.
  int64_t Bytes = 0, Copies = 0;
  /// These come back after every run, even if the data stays.
  int64_t Results = 0;
  /// What goes home, and may have to return, if the host runs instead.
  int64_t HeldBytes = 0;
  /// What one thread of the host must do to learn which bytes to copy.
  double ScanCycles = 0;
};

/// In seconds.
struct Costs {
  double Host = 0;
  /// With all data in place.
  double Device = 0;
  double Transfers = 0;
  /// Of giving up what the device holds.
  double Eviction = 0;

  double getSavingInPlace() const { return Host - Device; }
  double getSaving() const { return Host - Device - Transfers; }
};

/// Stands in for a device that is not open yet.
DeviceFacts getTypicalFacts();

Costs estimateCosts(const WeftWork &Work, int64_t HostThreads,
                    const DeviceFacts &Facts, const Traffic &Moved);

/// Opening a device takes long, so it waits until not having it has cost as
/// much.
class OpeningAccount {
public:
  bool shouldOpen(const Costs &Run);

private:
  double Forgone = 0;
};

/// A run that loses a little on the device stays there to keep the thread's
/// data in place, until such losses add up to the cost of moving it.
class ThreadAccount {
public:
  bool shouldStay(const Costs &Run);

private:
  double Lost = 0;
};

/// One step of a time loop never pays for its transfers, though the data would
/// then stay. So a site bets on that once it has forgone as much as they cost,
/// and waits twice as long after each bet that it loses.
class SiteAccount {
public:
  bool shouldOffload(const Costs &Run, ThreadAccount &Thread);
  /// The run could not go ahead, so the next tries are ever further apart.
  void backOff();

private:
  double Forgone = 0;
  /// What the last bet has yet to win back.
  double Stake = 0;
  double Patience = 1;
  int64_t RunsToSkip = 0;
  int64_t NextSkip = 1;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_OFFLOAD_COSTMODEL_H
