//===- CudaBackend.cpp - PTX and cubins -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaBackend.h"

#include "weft/Offload/Toolchain.h"

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace weft;

static constexpr StringLiteral TripleName = "nvptx64-nvidia-cuda";
/// The first to have both shuffles and loads through the read-only cache.
static constexpr unsigned OldestVersion = 35;
/// Before it, LLVM's default is a version of PTX without synchronised shuffles.
static constexpr unsigned Volta = 70;
static constexpr unsigned WarpSize = 32;

/// 90 for sm_90 and for sm_90a; 0 for another vendor's name.
static unsigned versionOf(StringRef Name) {
  unsigned Version = 0;
  return Name.consume_front("sm_") && !Name.consumeInteger(10, Version)
             ? Version
             : 0;
}

namespace {

class CudaBackend final : public GpuBackend {
public:
  CudaBackend(unsigned Version, bool WantsCubin, const DeviceOptions &Opts)
      : GpuBackend(TripleName, "sm_" + utostr(Version), Opts),
        WantsCubin(WantsCubin) {}

  Error build(const GpuInput &Input,
              std::vector<DeviceImage> &Images) const override;

private:
  std::string features() const override {
    return versionOf(Architecture) < Volta ? "+ptx60" : "";
  }
  void markKernel(Function &F, const NeutralKernel &Kernel) const override;
  Value *lowerOp(IRBuilderBase &B, KernelOp Op, CallInst &Call) const override;
  Expected<std::string> findLibrary() const override {
    return findLibdevice(Opts);
  }
  std::string librarySymbol(StringRef Name, bool IsFloat) const override {
    return ("__nv_" + Name + (IsFloat ? "f" : "")).str();
  }
  void configure(Module &M) const override {
    M.setModuleFlag(Module::Override, "nvvm-reflect-ftz", 0U);
  }

  bool WantsCubin;
};

} // namespace

void CudaBackend::markKernel(Function &F, const NeutralKernel &Kernel) const {
  F.setCallingConv(CallingConv::PTX_Kernel);
  // ptxas would otherwise spill to fit more blocks on a processor.
  F.addFnAttr("nvvm.minctasm", "1");
  auto [X, Y, Z] = Kernel.Block;
  if (Kernel.hasFixedBlock())
    F.addFnAttr("nvvm.reqntid", formatv("{0},{1},{2}", X, Y, Z).str());
  else
    F.addFnAttr("nvvm.maxntid", utostr(WeftBlockThreads));
}

Value *CudaBackend::lowerOp(IRBuilderBase &B, KernelOp Op,
                            CallInst &Call) const {
  auto AlongAxis = [&](std::array<Intrinsic::ID, 3> Registers) {
    return B.CreateIntrinsic(Registers[axisOf(Call)], {});
  };
  switch (Op) {
  case KernelOp::ThreadId:
    return AlongAxis({Intrinsic::nvvm_read_ptx_sreg_tid_x,
                      Intrinsic::nvvm_read_ptx_sreg_tid_y,
                      Intrinsic::nvvm_read_ptx_sreg_tid_z});
  case KernelOp::BlockId:
    return AlongAxis({Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                      Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                      Intrinsic::nvvm_read_ptx_sreg_ctaid_z});
  case KernelOp::BlockSize:
    return AlongAxis({Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                      Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                      Intrinsic::nvvm_read_ptx_sreg_ntid_z});
  case KernelOp::GridSize:
    return AlongAxis({Intrinsic::nvvm_read_ptx_sreg_nctaid_x,
                      Intrinsic::nvvm_read_ptx_sreg_nctaid_y,
                      Intrinsic::nvvm_read_ptx_sreg_nctaid_z});
  case KernelOp::WavefrontSize:
    return B.getInt32(WarpSize);
  case KernelOp::Barrier:
    return B.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all,
                             {B.getInt32(0)});
  case KernelOp::ShuffleDown:
    return B.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_down_i32,
                             {/*Lanes=*/B.getInt32(~0U), Call.getArgOperand(0),
                              Call.getArgOperand(1),
                              /*LastLane=*/B.getInt32(WarpSize - 1)});
  }
  llvm_unreachable("every operation is handled");
}

Error CudaBackend::build(const GpuInput &Input,
                         std::vector<DeviceImage> &Images) const {
  // Each operation gets an explicit rounding mode, which forbids ptxas and the
  // driver to fuse it.
  Expected<std::string> Ptx = compile(Input, CodeGenFileType::AssemblyFile);
  if (!Ptx)
    return Ptx.takeError();
  // Comments may hold paths, and ptxas takes nothing but ASCII.
  std::replace_if(
      Ptx->begin(), Ptx->end(), [](char C) { return !isASCII(C); }, '?');
  Images.push_back({WeftPtx, Architecture, *Ptx});
  if (!WantsCubin)
    return Error::success();
  std::optional<std::string> Ptxas = expectedToOptional(findPtxas(Opts));
  if (!Ptxas)
    return Error::success();

  Expected<std::string> Cubin = runTool(*Ptxas, {"-arch", Architecture}, *Ptx);
  if (Cubin) {
    Images.push_back({WeftCubin, Architecture, std::move(*Cubin)});
    return Error::success();
  }
  // A toolkit may be too old or too new for the architecture.
  std::string Message = toString(Cubin.takeError());
  if (StringRef(Message).contains("'gpu-name'") ||
      StringRef(Message).contains("Unsupported .version"))
    return Error::success();
  return createStringError(Message);
}

Error weft::checkCudaArchitecture(StringRef Name) {
  if (!describeProcessor(TripleName, Name))
    return createStringError("LLVM does not know the NVIDIA architecture '" +
                             Name + "'");
  if (versionOf(Name) < OldestVersion)
    return createStringError("'" + Name + "' is too old; Weft needs sm_" +
                             Twine(OldestVersion) + " or later");
  return Error::success();
}

GpuBackends weft::createCudaBackends(const DeviceOptions &Opts) {
  // Kernels use nothing that a suffix adds, and code for sm_90a would not load
  // on newer cards.
  std::set<unsigned> Versions;
  for (StringRef Name : Opts.Architectures)
    if (unsigned Version = versionOf(Name))
      Versions.insert(Version);
  GpuBackends Backends;
  for (unsigned Version : Versions)
    Backends.push_back(
        std::make_unique<CudaBackend>(Version, /*WantsCubin=*/true, Opts));
  if (Backends.empty())
    Backends.push_back(std::make_unique<CudaBackend>(
        OldestVersion, /*WantsCubin=*/false, Opts));
  return Backends;
}
