//===- MachineModel.cpp - What the target can do --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/MachineModel.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <unistd.h>

using namespace llvm;
using namespace weft;

/// For a target whose caches LLVM does not know.
static constexpr std::array<uint64_t, 3> CommonCaches = {32 << 10, 512 << 10,
                                                         8 << 20};

static bool hasFeature(const Function &F, StringRef Feature) {
  return is_contained(
      split(F.getFnAttribute("target-features").getValueAsString(), ','),
      Feature);
}

bool weft::hasFma(const Function &F) {
  return !F.getParent()->getTargetTriple().isX86() || hasFeature(F, "+fma");
}

/// LLVM has one pair of cache sizes for all of x86, so when the code is for the
/// compiling machine, that machine is asked.
static std::array<uint64_t, 3> hostCaches(const Function &F) {
  std::array<uint64_t, 3> Bytes = {};
#ifdef _SC_LEVEL1_DCACHE_SIZE
  static const StringRef Host = sys::getHostCPUName();
  Attribute Tune = F.getFnAttribute("tune-cpu");
  if ((Tune.isValid() ? Tune : F.getFnAttribute("target-cpu"))
          .getValueAsString() == Host)
    for (auto [Size, Name] :
         zip(Bytes, std::array{_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE,
                               _SC_LEVEL3_CACHE_SIZE}))
      Size = std::max(sysconf(Name), 0L);
#endif
  return Bytes;
}

MachineModel MachineModel::of(const Function &F, const TargetTransformInfo &TTI,
                              const std::array<uint64_t, 3> &GivenCaches,
                              bool CanTestCpu) {
  MachineModel M;
  M.VectorBytes =
      TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector) / 8;
  M.WidestVectorBytes = M.VectorBytes;
  if (hasFeature(F, "+avx512f") && !F.hasFnAttribute("prefer-vector-width"))
    M.WidestVectorBytes = 64;
  // Many makefiles name no CPU. AVX2 without FMA is twice as fast as SSE2, and
  // rounds alike.
  M.WidestNeedsAvx2 =
      CanTestCpu && M.VectorBytes == 16 &&
      F.getFnAttribute("target-cpu").getValueAsString() == "x86-64" &&
      !hasFeature(F, "-avx2") && !F.hasFnAttribute("prefer-vector-width");
  if (M.WidestNeedsAvx2)
    M.WidestVectorBytes = 32;
  M.VectorRegisters = std::max(
      TTI.getNumberOfRegisters(TTI.getRegisterClassForType(/*Vector=*/true)),
      8U);
  if (TTI.getCacheLineSize() != 0)
    M.LineBytes = TTI.getCacheLineSize();
  M.HasFma = hasFma(F);
  M.HasMaskedMemory = TTI.isLegalMaskedStore(
      FixedVectorType::get(Type::getFloatTy(F.getContext()), 8), Align(4), 0);

  std::array<uint64_t, 3> Host = hostCaches(F);
  std::array<uint64_t, 3> Known = {
      TTI.getCacheSize(TargetTransformInfo::CacheLevel::L1D).value_or(0),
      TTI.getCacheSize(TargetTransformInfo::CacheLevel::L2D).value_or(0), 0};
  for (unsigned Level = 0; Level < 3; ++Level)
    for (const auto &Source : {CommonCaches, Known, Host, GivenCaches})
      if (Source[Level] != 0)
        M.CacheBytes[Level] = Source[Level];
  return M;
}
