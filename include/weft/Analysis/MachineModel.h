//===- MachineModel.h - What the target can do ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_MACHINEMODEL_H
#define WEFT_ANALYSIS_MACHINEMODEL_H

#include <array>
#include <cstdint>
#include <memory>

namespace llvm {
class Function;
class TargetTransformInfo;
} // namespace llvm

namespace weft {

class VectorMath;

/// Whether code in \p F fuses a multiply and an add where it may.
bool hasFma(const llvm::Function &F);

struct MachineModel {
  /// The width that LLVM prefers for ordinary loops; zero if there are no
  /// vectors.
  unsigned VectorBytes = 16;
  /// The width for code that is bound by arithmetic.
  unsigned WidestVectorBytes = 16;
  /// That width is beyond the target, and needs a test for AVX2 at run time.
  bool WidestNeedsAvx2 = false;
  unsigned VectorRegisters = 16;
  unsigned LineBytes = 64;
  bool HasFma = false;
  bool HasMaskedMemory = false;
  std::array<uint64_t, 3> CacheBytes = {};
  /// Null where libm is called for each element, as on a device.
  std::shared_ptr<const VectorMath> Math;

  /// A nonzero entry of \p GivenCaches overrides the target's.
  static MachineModel of(const llvm::Function &F,
                         const llvm::TargetTransformInfo &TTI,
                         const std::array<uint64_t, 3> &GivenCaches,
                         bool CanTestCpu);
};

} // namespace weft

#endif // WEFT_ANALYSIS_MACHINEMODEL_H
