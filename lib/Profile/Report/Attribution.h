//===- Attribution.h - Adds up the samples, loop by loop ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_REPORT_ATTRIBUTION_H
#define WEFT_LIB_PROFILE_REPORT_ATTRIBUTION_H

#include "CodeIndex.h"
#include "Run/Recording.h"

#include "llvm/ADT/MapVector.h"

namespace weft::profile {

/// The time that some threads spent somewhere.
class Tally {
public:
  /// In the order in which they start.
  void add(const Recording::Sample &S);

  double busiestThreadSeconds() const;
  /// While at least one of the threads was there.
  double wallSeconds() const;

  double Seconds = 0;
  uint64_t Samples = 0;
  std::map<pid_t, double> ByThread;

private:
  double Covered = 0, CoveredUntil = 0;
};

struct LoopTime {
  double ExclusiveSeconds = 0;
  /// With the loops inside; and with callees too.
  Tally WithoutCalls, Inclusive;
};

struct NestTime {
  double Seconds = 0, GeneratedSeconds = 0;
};

struct Attribution {
  Attribution(Recording &Run, CodeIndex &Code);

  Tally Total;
  llvm::MapVector<const MachineLoop *, LoopTime> Loops;
  /// A sample counts for the nearest nest on its stack only, so that a nest
  /// that merely calls the hot ones is not at stake.
  llvm::MapVector<const Verdict *, NestTime> Nests;
  /// Of the innermost frames.
  std::map<Location, double> SecondsAt;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_REPORT_ATTRIBUTION_H
