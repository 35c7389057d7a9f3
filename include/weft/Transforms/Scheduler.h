//===- Scheduler.h - Chooses the steps for a region -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_SCHEDULER_H
#define WEFT_TRANSFORMS_SCHEDULER_H

#include "weft/Analysis/MachineModel.h"
#include "weft/Graph/Region.h"
#include "weft/Transforms/Step.h"

#include "llvm/Support/Error.h"

namespace weft {

struct RegionSchedule;

struct SchedulerOptions {
  StepSet Allowed = StepSet::all();
  /// Take the plan even if it gains nothing. Unless zero, this also seeds a
  /// pseudo-random choice among the legal plans.
  std::optional<uint64_t> Stress;
  /// Floating-point sums and products may be reordered whatever their flags.
  bool Reassociate = false;
  /// Products may call a vendor's library.
  bool UseBlas = false;
  /// If set, this gets the region's key, and in the end its steps.
  RegionSchedule *Record = nullptr;
  /// Given that key, the steps to take instead of a search, if any.
  llvm::function_ref<const RegionSchedule *()> FindStored = nullptr;
};

/// A stored step does not apply to its region.
class StepError : public llvm::ErrorInfo<StepError> {
public:
  static char ID;

  StepError(unsigned Line, std::string Message)
      : Line(Line), Message(std::move(Message)) {}
  void log(llvm::raw_ostream &OS) const override { OS << Message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  unsigned Line;
  std::string Message;
};

/// Normalises \p R and gives it its fastest schedule, checked against its
/// dependences. Refuses if that would not beat the loops as LLVM compiles them.
llvm::Error scheduleRegion(Region &R, const MachineModel &Machine,
                           const SchedulerOptions &Opts);

/// Normalises \p R and divides it into kernels and the host's loops around
/// them. Refuses if no kernel would have more than one thread.
llvm::Error scheduleForDevice(Region &R, const MachineModel &Host,
                              const SchedulerOptions &Opts);

} // namespace weft

#endif // WEFT_TRANSFORMS_SCHEDULER_H
