//===- KernelBuilder.h - Outlines kernels and launches them ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_KERNELBUILDER_H
#define WEFT_LIB_OFFLOAD_KERNELBUILDER_H

#include "KernelPlan.h"
#include "weft/CodeGen/LoopEmitter.h"
#include "weft/Offload/DeviceModule.h"
#include "weft/Offload/KernelOps.h"

namespace weft {

class KernelBuilder {
public:
  /// \p Run is the region's WeftRun.
  KernelBuilder(Emitter &E, LoopEmitter &Loops, DeviceModule &Device,
                llvm::Value *Run, bool HostFuses)
      : E(E), Loops(Loops), Run(Run), Device(Device), HostFuses(HostFuses) {}

  Emitter &E;
  LoopEmitter &Loops;
  llvm::Value *const Run;

  /// Launches a new kernel that \p Body fills. It may use the host's values.
  /// \p Extents start with x; see weft_rt_launch.
  void launch(const llvm::Twine &Kind, DeviceModule::BlockShape Block,
              llvm::ArrayRef<llvm::Value *> Extents,
              llvm::function_ref<void()> Body);

  // For use inside a kernel. Integers are 64 bits wide.

  llvm::Value *query(KernelOp Op, unsigned Axis);
  void barrier() { emitKernelOp(E.B, KernelOp::Barrier); }
  llvm::Value *shuffleDown(llvm::Value *V, llvm::Value *Distance);
  llvm::Value *sharedArray(llvm::Type *Element, uint64_t Count);
  /// Shares out the points below \p Extents among the blocks, or among all
  /// threads. \p Each gets a point's coordinates, starting with x.
  using PointBody = llvm::function_ref<void(llvm::ArrayRef<llvm::Value *>)>;
  void forEachPoint(llvm::ArrayRef<llvm::Value *> Extents, bool ByBlock,
                    PointBody Each);

private:
  DeviceModule &Device;
  bool HostFuses;
};

// Each of these runs a kernel scope, in the iteration Outer of the host's
// loops.

void launchMap(KernelBuilder &K, const KernelPlan &Plan, const Values &Outer);
/// Needs isStaged().
void launchStaged(KernelBuilder &K, const KernelPlan &Plan,
                  const Values &Outer);
bool isStaged(const KernelPlan &Plan);
void launchProduct(KernelBuilder &K, const KernelPlan &Plan,
                   const Values &Outer);
/// \p Partials is device memory of ReductionOrder::partsBytes().
void launchReduction(KernelBuilder &K, const KernelPlan &Plan,
                     const Values &Outer, llvm::Value *Partials);

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_KERNELBUILDER_H
