//===- MapToRanks.h - Divides a nest among ranks --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_MAPTORANKS_H
#define WEFT_TRANSFORMS_MAPTORANKS_H

#include "weft/Transforms/Scheduler.h"

namespace weft {

/// A worker has only the arrays that it is sent, at addresses of its own.
/// Refuses a region that needs more.
llvm::Error screenForRanks(const Region &R);

/// Normalises \p R, maps it onto a process grid, and cuts its tasklets down to
/// one rank's share, in source order. An error is a Refusal.
llvm::Error mapToRanks(Region &R, const SchedulerOptions &Opts);

/// Schedules the share \p R as scheduleRegion or scheduleForDevice would,
/// whatever it gains.
llvm::Error scheduleShare(Region &R, const MachineModel &Machine,
                          SchedulerOptions Opts, bool IsForDevice);

} // namespace weft

#endif // WEFT_TRANSFORMS_MAPTORANKS_H
