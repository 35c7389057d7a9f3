//===- DeviceModule.cpp - The kernels of one object file ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Offload/DeviceModule.h"

#include "Cuda/CudaBackend.h"
#include "Emulator/EmulatorBackend.h"
#include "ModuleTables.h"
#include "Rocm/RocmBackend.h"
#include "weft/Offload/Toolchain.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft;

Error weft::checkArchitectures(const DeviceOptions &Opts) {
  for (StringRef Name : Opts.Architectures) {
    bool IsCuda = Name.starts_with("sm_");
    if (!IsCuda && !Name.starts_with("gfx"))
      return createStringError(
          "'" + Name + "' is not an architecture such as sm_90 or gfx942");
    if (Error E =
            IsCuda ? checkCudaArchitecture(Name) : checkRocmArchitecture(Name))
      return E;
    if (!(IsCuda ? Opts.Cuda : Opts.Rocm))
      return createStringError(
          "the architecture '" + Name +
          "' needs --weft-target=" + (IsCuda ? "cuda" : "rocm"));
  }
  return Error::success();
}

Error weft::checkMathLibraries(const DeviceOptions &Opts) {
  if (Opts.Cuda)
    if (Error E = findLibdevice(Opts).takeError())
      return E;
  return Opts.Rocm ? findOcml(Opts).takeError() : Error::success();
}

Error weft::checkDeviceFunction(const Function &Callee,
                                const DeviceOptions &Opts) {
  // The emulator could do more, but it stands in for the GPUs.
  DeviceSupport Support = deviceSupportFor(Callee);
  if (Support == DeviceSupport::None)
    return createStringError("GPUs cannot compute '" + Callee.getName() + "'");
  return Support == DeviceSupport::Library ? checkMathLibraries(Opts)
                                           : Error::success();
}

DeviceModule::DeviceModule(Module &Host, DeviceOptions Opts)
    : Host(Host), Opts(std::move(Opts)), Descriptor(createDescriptor(Host)) {}

unsigned DeviceModule::add(Function &Kernel, BlockShape Block) {
  assert(Kernel.getParent() == &Host && Kernel.use_empty());
  Kernels.emplace_back(&Kernel, Block);
  return Kernels.size() - 1;
}

std::vector<const Function *> DeviceModule::kernels() const {
  auto Bodies = make_first_range(Kernels);
  return {Bodies.begin(), Bodies.end()};
}

/// A name that PTX and ELF both take, and that a profiler's user recognises.
static std::string symbolFor(const Function &Kernel, size_t Number) {
  constexpr size_t MaxLength = 100;
  std::string Name = Kernel.getName().take_front(MaxLength).str();
  std::replace_if(Name.begin(), Name.end(), std::not_fn(isAlnum), '_');
  return formatv("weft{0}_{1}", Number, Name);
}

static void warn(const Module &Host, const Twine &Message) {
  Host.getContext().diagnose(
      DiagnosticInfoGeneric("weft: " + Message, DS_Warning));
}

static std::vector<DeviceImage> buildImages(const Module &Host,
                                            const Module &Neutral,
                                            ArrayRef<NeutralKernel> Kernels,
                                            const DeviceOptions &Opts) {
  GpuBackends Backends;
  if (Opts.Cuda)
    Backends = createCudaBackends(Opts);
  if (Opts.Rocm)
    move(createRocmBackends(Opts), std::back_inserter(Backends));

  std::string Bitcode;
  raw_string_ostream OS(Bitcode);
  WriteBitcodeToFile(Neutral, OS);
  std::vector<DeviceImage> Images;
  // One cause, such as a missing tool, often stops several architectures.
  SmallVector<std::pair<std::string, std::string>> Failures;
  for (const std::unique_ptr<GpuBackend> &Backend : Backends)
    if (Error E = Backend->build({Bitcode, Kernels}, Images)) {
      std::string Cause = toString(std::move(E));
      if (!Failures.empty() && Failures.back().second == Cause)
        Failures.back().first += ", " + Backend->architecture();
      else
        Failures.emplace_back(Backend->architecture(), Cause);
    }
  for (const auto &[Names, Cause] : Failures)
    warn(Host, formatv("cannot compile kernels for {0}: {1}", Names, Cause));
  return Images;
}

static std::string fileStemFor(const GlobalVariable &Descriptor,
                               const Module &Neutral) {
  StringRef Source = Descriptor.getParent()->getSourceFileName();
  // flang gives all modules this name, so the first kernel tells them apart.
  if (Source == "FIRModule")
    return Neutral.getFunctionDefs().begin()->getName().split('_').second.str();
  // Under LTO there may be several descriptors, which LLVM has numbered.
  return (sys::path::filename(Source) +
          sys::path::extension(Descriptor.getName()))
      .str();
}

static Error keepDeviceCode(StringRef Dir, const GlobalVariable &Descriptor,
                            const Module &Neutral,
                            ArrayRef<DeviceImage> Images) {
  if (std::error_code Code = sys::fs::create_directories(Dir))
    return createFileError(Dir, Code);
  SmallString<128> Stem(Dir);
  sys::path::append(Stem, fileStemFor(Descriptor, Neutral));
  auto Write = [&](const Twine &Suffix, const auto &Contents) {
    return writeToOutput((Stem + Suffix).str(), [&](raw_ostream &OS) {
      OS << Contents;
      return Error::success();
    });
  };
  // Indexed by WeftImageKind.
  static constexpr std::array<StringLiteral, 3> Extensions = {".ptx", ".cubin",
                                                              ".hsaco"};
  for (const DeviceImage &Image : Images)
    if (Error E = Write("." + Image.Architecture + Extensions[Image.Kind],
                        Image.Bytes))
      return E;
  return Write(".kernels.ll", Neutral);
}

static std::vector<DeviceImage> compileForGpus(const GlobalVariable &Descriptor,
                                               ArrayRef<NeutralKernel> Kernels,
                                               const DeviceOptions &Opts) {
  if (!Opts.Cuda && !Opts.Rocm && Opts.KeepDir.empty())
    return {};
  const Module &Host = *Descriptor.getParent();
  Expected<std::unique_ptr<Module>> Neutral = extractKernels(Kernels);
  if (Error E = joinErrors(Neutral.takeError(), checkArchitectures(Opts))) {
    warn(Host, "cannot compile kernels: " + toString(std::move(E)));
    return {};
  }
  std::vector<DeviceImage> Images = buildImages(Host, **Neutral, Kernels, Opts);
  if (!Opts.KeepDir.empty())
    if (Error E = keepDeviceCode(Opts.KeepDir, Descriptor, **Neutral, Images))
      warn(Host, "cannot keep device code: " + toString(std::move(E)));
  return Images;
}

/// The operations and shared arrays that \p Kernel uses.
static void collectKernelOnlyGlobals(Function &Kernel,
                                     SmallPtrSetImpl<GlobalValue *> &Globals) {
  Globals.insert_range(sharedArraysOf(Kernel));
  for (Instruction &I : instructions(Kernel))
    if (kernelOpOf(I))
      Globals.insert(cast<CallInst>(I).getCalledFunction());
}

void DeviceModule::finish() {
  if (Kernels.empty()) {
    if (Descriptor.use_empty())
      Descriptor.eraseFromParent();
    return;
  }
  SmallVector<NeutralKernel> Neutral;
  SmallPtrSet<GlobalValue *, 16> Leftovers;
  for (auto [Body, Block] : Kernels) {
    makePortable(*Body);
    collectKernelOnlyGlobals(*Body, Leftovers);
    Neutral.push_back({Body, symbolFor(*Body, Neutral.size()), Block});
  }
  std::vector<DeviceImage> Images = compileForGpus(Descriptor, Neutral, Opts);

  SmallVector<KernelRow> Rows;
  for (const NeutralKernel &Kernel : Neutral) {
    Function &Body = *Kernel.Body;
    Rows.push_back({Kernel, nullptr, sharedBytesOf(Body), cooperates(Body)});
    if (Opts.Emulator)
      Rows.back().Emulated = &emulateKernel(Body);
    Body.eraseFromParent();
  }
  fillDescriptor(Descriptor, Opts, Images, Rows);
  // Another DeviceModule's kernels may still use some.
  for (GlobalValue *Global : Leftovers) {
    Global->removeDeadConstantUsers();
    if (Global->use_empty())
      Global->eraseFromParent();
  }
  Kernels.clear();
}
