//===- Script.h - Between scope trees and named steps ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_SCRIPT_H
#define WEFT_LIB_TRANSFORMS_SCRIPT_H

#include "weft/Analysis/CostModel.h"
#include "weft/Schedules/ScheduleFile.h"
#include "weft/Transforms/Scheduler.h"
#include "weft/Transforms/Transforms.h"

namespace weft {

/// Sets the key and the loop orders of \p Entry, for the normalised \p R.
void fingerprint(const Region &R, RegionSchedule &Entry);

/// \p Steps, which were written for the loop orders \p From, for the orders \p
/// To. Nothing if they name tasklets that those do not describe.
std::optional<std::vector<ScheduleStep>>
translate(std::vector<ScheduleStep> Steps, llvm::ArrayRef<std::string> From,
          llvm::ArrayRef<std::string> To);

std::vector<StepOperand> operandsOf(const Band &Rows);

/// The steps that lead from any legal order of its tasklets to \p R's tree.
std::vector<ScheduleStep> describeTree(const Region &R);

// An error of these is a StepError.
/// Applies the leading steps that block a nest, and adds them to \p Done.
llvm::Error replayBlocks(Region &R, llvm::ArrayRef<ScheduleStep> Steps,
                         std::vector<ScheduleStep> &Done);
/// Applies the others.
llvm::Error replay(Schedule &S, llvm::ArrayRef<ScheduleStep> Steps,
                   const CostModel &Costs, const SchedulerOptions &Opts);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_SCRIPT_H
