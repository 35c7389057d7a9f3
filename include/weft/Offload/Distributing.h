//===- Distributing.h - From a share to a run on ranks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_OFFLOAD_DISTRIBUTING_H
#define WEFT_OFFLOAD_DISTRIBUTING_H

#include "weft/Analysis/MachineModel.h"
#include "weft/Offload/Offloading.h"
#include "weft/Transforms/Scheduler.h"

namespace weft {

/// Has the two phases of Lowering, for a region that mapToRanks has divided.
class Distributing {
public:
  /// Schedules \p Share too, once it has noted what that touches.
  static llvm::Expected<Distributing> prepare(Region &Share,
                                              const MachineModel &Machine,
                                              const SchedulerOptions &Opts);
  Distributing(Distributing &&) noexcept;
  ~Distributing();

  /// Lets each rank try \p Share, another graph of the same, on a device first.
  llvm::Error addDevice(std::unique_ptr<Region> Share,
                        const DeviceOptions &Devices,
                        const SchedulerOptions &Opts);
  bool hasDevice() const;

  /// What runs if the ranks do not.
  enum class Fallback : uint8_t {
    OriginalLoops,
    HostCode,
    /// The host has code for a loop around the nest, and has stepped aside.
    None,
  };

  /// Puts an attempt on the ranks in front of the nest. Any other lowering of
  /// the nest, and of loops inside it, must come after this. \p Device is null
  /// unless one has been added.
  void emit(DeviceModule *Device, Fallback Otherwise);

private:
  struct Prepared;
  explicit Distributing(std::unique_ptr<Prepared> Parts);

  std::unique_ptr<Prepared> Parts;
};

/// A way past the code that the host or a device has for a nest, to its
/// original loops and the distributed regions in them.
class TakeOver {
public:
  /// Call before \p Whole is lowered.
  explicit TakeOver(Region &Whole);
  /// Call after it is, and before \p Inside are.
  void emit(llvm::ArrayRef<const Region *> Inside);

private:
  Region &Whole;
  llvm::BasicBlock *Before;
};

/// The function of MPI's that \p M calls, if any.
const llvm::Function *findMpiCall(const llvm::Module &M);

/// Makes a program that holds \p M start its ranks, or leave that to \p M if it
/// calls MPI. Does nothing, and returns false, unless \p M has `main`, a
/// distributed region or such a call.
bool askForRanks(llvm::Module &M);

} // namespace weft

#endif // WEFT_OFFLOAD_DISTRIBUTING_H
