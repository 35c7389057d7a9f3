//===- DeviceModule.h - The kernels of one object file --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_OFFLOAD_DEVICEMODULE_H
#define WEFT_OFFLOAD_DEVICEMODULE_H

#include "weft/Offload/DeviceOptions.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <array>

namespace weft {

/// Checks that LLVM knows each architecture, and that its vendor is a target.
llvm::Error checkArchitectures(const DeviceOptions &Opts);

/// Checks that every target can compute \p Callee, a libm function or an
/// intrinsic. The error's message says what is missing, or what to install.
llvm::Error checkDeviceFunction(const llvm::Function &Callee,
                                const DeviceOptions &Opts);

/// Checks that every target has its maths library, which frem needs.
llvm::Error checkMathLibraries(const DeviceOptions &Opts);

class DeviceModule {
public:
  DeviceModule(llvm::Module &Host, DeviceOptions Opts);

  const DeviceOptions &options() const { return Opts; }
  /// The WeftModule, which finish() fills in.
  llvm::GlobalVariable &descriptor() const { return Descriptor; }

  /// Threads along each axis; all zero if the runtime is to choose.
  using BlockShape = std::array<unsigned, 3>;
  /// Takes over \p Kernel, an unused function of the host's module as
  /// KernelOps.h describes it, and returns its number.
  unsigned add(llvm::Function &Kernel, BlockShape Block);

  /// The kernels added so far.
  std::vector<const llvm::Function *> kernels() const;

  /// Compiles the kernels for each target, and embeds the results. A target
  /// that fails gets a warning and no image, so its regions run on the host.
  /// With no kernels, an unused descriptor is erased.
  void finish();

private:
  llvm::Module &Host;
  DeviceOptions Opts;
  llvm::GlobalVariable &Descriptor;
  std::vector<std::pair<llvm::Function *, BlockShape>> Kernels;
};

} // namespace weft

#endif // WEFT_OFFLOAD_DEVICEMODULE_H
