//===- DeviceOptions.h - Which devices to compile for ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_OFFLOAD_DEVICEOPTIONS_H
#define WEFT_OFFLOAD_DEVICEOPTIONS_H

#include "weft/Fp64/PassOptions.h"

#include <string>
#include <vector>

namespace weft {

struct DeviceOptions {
  bool Cuda = false, Rocm = false, Emulator = false;
  /// arch=NAME,...: of both vendors.
  std::vector<std::string> Architectures;
  /// device-math: kernels may use the device's own maths library.
  bool DeviceMath = false;
  /// cuda-path=DIR and rocm-path=DIR; if empty, Toolchain.h searches.
  std::string CudaPath, RocmPath;
  /// keep-device-code=DIR, or empty.
  std::string KeepDir;
  fp64::PassOptions Fp64;

  bool any() const { return Cuda || Rocm || Emulator; }
  bool operator==(const DeviceOptions &O) const {
    return Cuda == O.Cuda && Rocm == O.Rocm && Emulator == O.Emulator &&
           Architectures == O.Architectures && DeviceMath == O.DeviceMath &&
           CudaPath == O.CudaPath && RocmPath == O.RocmPath &&
           KeepDir == O.KeepDir && Fp64 == O.Fp64;
  }
};

} // namespace weft

#endif // WEFT_OFFLOAD_DEVICEOPTIONS_H
