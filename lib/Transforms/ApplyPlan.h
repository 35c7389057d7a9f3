//===- ApplyPlan.h - Carry out what the search has chosen -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_APPLYPLAN_H
#define WEFT_LIB_TRANSFORMS_APPLYPLAN_H

#include "PlanSearch.h"

namespace weft {

/// Applies \p Best step by step, and then fuses and collapses where that pays.
llvm::Error applyPlan(Schedule &S, const Plan &Best, const CostModel &Costs,
                      StepSet Allowed);

/// Notes in each leaf what one instance costs, for the run-time thresholds.
void recordCosts(Region &R, const CostModel &Costs);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_APPLYPLAN_H
