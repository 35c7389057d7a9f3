//===- Offloading.h - Runs a region on a device ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_OFFLOAD_OFFLOADING_H
#define WEFT_OFFLOAD_OFFLOADING_H

#include "weft/Graph/Region.h"
#include "weft/Offload/DeviceModule.h"

namespace weft {

class Emitter;

/// Checks, before it is scheduled, that devices can run \p R. An error is a
/// Refusal.
llvm::Error screenForDevice(const Region &R, const DeviceOptions &Opts);

/// As in "multiply (gemm.c:16)".
std::string siteNameOf(const Region &R);

/// What runs if the device does not.
struct HostFallback {
  bool HasFma = false;
  /// Weft's code for the host, which counts the failures of its own guard.
  bool IsOptimized = false;
  bool UsesThreads = false;
};

/// Has the two phases of Lowering, for a region that is divided into kernels.
class Offloading {
public:
  static llvm::Expected<Offloading> prepare(Region &R);
  Offloading(Offloading &&) noexcept;
  ~Offloading();

  /// Puts an attempt on a device in front of the nest. The host's own lowering
  /// of the nest, and of loops inside it, must come after this.
  void emit(DeviceModule &Device, const HostFallback &Host);
  /// Emits only the attempt, where \p E stands. Returns whether it has run, and
  /// so needs a write-back.
  llvm::Value *emitAttempt(Emitter &E, DeviceModule &Device,
                           const HostFallback &Host);

private:
  struct Prepared;
  explicit Offloading(std::unique_ptr<Prepared> Parts);
  std::unique_ptr<Prepared> Parts;
};

} // namespace weft

#endif // WEFT_OFFLOAD_OFFLOADING_H
