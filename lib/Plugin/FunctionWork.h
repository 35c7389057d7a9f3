//===- FunctionWork.h - What is planned for one function ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_FUNCTIONWORK_H
#define WEFT_LIB_PLUGIN_FUNCTIONWORK_H

#include "weft/Analysis/Refusal.h"
#include "weft/CodeGen/Lowering.h"
#include "weft/Offload/Distributing.h"
#include "weft/Offload/Offloading.h"
#include "weft/Prepare/ScratchFunction.h"

namespace weft {

class Notes;

/// A nest that is ready to be lowered.
struct TakenNest {
  std::unique_ptr<Region> Graph;
  Lowering Code;
  MachineModel Machine;
  LoweringOptions How;
};

/// A nest that is ready to be offloaded. It has a graph of its own.
struct OffloadedNest {
  std::unique_ptr<Region> Graph;
  Offloading Code;
  DeviceOptions Devices;
  HostFallback Host;
};

/// A nest that is ready to run on ranks. Its graph is one rank's share.
struct DistributedNest {
  std::unique_ptr<Region> Graph;
  Distributing Code;
  DeviceOptions Devices;
};

struct RefusedNest {
  const llvm::Loop *Where;
  Refusal Why;
  /// The loop around has been refused for the same cause.
  bool IsRepeat;
};
using Refusals = std::vector<RefusedNest>;

void remarkRefusals(const llvm::Function &F,
                    llvm::ArrayRef<RefusedNest> Refused);

/// The scratch copy is declared first, since regions point into it.
struct FunctionWork {
  llvm::Function &Original;
  std::unique_ptr<ScratchFunction> Scratch;
  std::vector<TakenNest> Taken = {};
  std::vector<OffloadedNest> Offloaded = {};
  std::vector<DistributedNest> Distributed = {};
  Refusals OnHost = {}, OnDevice = {}, OnRanks = {};

  const TakenNest *takenAt(const llvm::Loop &L) const;
  const OffloadedNest *offloadedAround(const llvm::Loop &L) const;
  const DistributedNest *distributedAround(const llvm::Loop &L) const;
  /// The graph of the code that the host, or else a device, has for just \p L.
  Region *graphOnRootAt(const llvm::Loop &L) const;
  /// The outermost such graph of a loop around \p L.
  Region *graphOnRootAround(const llvm::Loop &L) const;
  /// Whether all loops in \p L that matter are distributed.
  bool isCoveredByRanks(const llvm::Loop &L) const;
  /// False if the loops around \p Own are better left whole on rank 0.
  bool gainsFromRanks(const DistributedNest &Own) const;
  void dropUselessRanks();
  /// Whether the sequences are worth a second copy of the callees' other nests.
  /// The function had \p OwnNests before they were inlined.
  bool chainsPay(size_t OwnNests) const;
  /// What the host would run in the place of \p L.
  HostFallback fallbackFor(const llvm::Loop &L,
                           const MachineModel &Machine) const;

  /// Which refusals, of the host, a device and the ranks, are worth a remark.
  bool isLeftAlone(const RefusedNest &Nest) const;
  bool addsToHostRefusal(const RefusedNest &Nest) const;
  bool staysOnRoot(const RefusedNest &Nest) const;

  void remarkOn(const llvm::Loop &L) const;
  /// Emits all nests, and makes the scratch copy the function's body. At a
  /// link, nests may come with different options, and so need several device
  /// modules.
  void lower(std::deque<DeviceModule> &DeviceModules, Notes &Verdicts);
};

} // namespace weft

#endif // WEFT_LIB_PLUGIN_FUNCTIONWORK_H
