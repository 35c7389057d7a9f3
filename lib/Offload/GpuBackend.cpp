//===- GpuBackend.cpp - From neutral kernels to a GPU's code --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GpuBackend.h"
#include "LineTables.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;
using namespace weft;

namespace {

/// Keeps the first error, which would otherwise end the process.
struct ErrorKeeper : DiagnosticHandler {
  explicit ErrorKeeper(std::string &Message) : Message(Message) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error && Message.empty()) {
      raw_string_ostream OS(Message);
      DiagnosticPrinterRawOStream Printer(OS);
      Info.print(Printer);
    }
    return true;
  }

  std::string &Message;
};

} // namespace

std::unique_ptr<MCSubtargetInfo> weft::describeProcessor(StringRef TripleName,
                                                         StringRef Name) {
  Triple Wanted(TripleName);
  std::string Unused;
  const Target *Found = TargetRegistry::lookupTarget(Wanted, Unused);
  if (!Found)
    return nullptr;
  // Asked about an unknown processor, LLVM would print a complaint.
  std::unique_ptr<MCSubtargetInfo> Info(
      Found->createMCSubtargetInfo(Wanted, "", ""));
  if (!Info || !Info->isCPUStringValid(Name))
    return nullptr;
  return std::unique_ptr<MCSubtargetInfo>(
      Found->createMCSubtargetInfo(Wanted, Name, ""));
}

/// Moves local variables into the address space that the target has for them.
static void placeVariables(Function &Kernel) {
  unsigned Space = Kernel.getDataLayout().getAllocaAddrSpace();
  for (Instruction &I : make_early_inc_range(instructions(Kernel))) {
    auto *Old = dyn_cast<AllocaInst>(&I);
    if (!Old || Old->getAddressSpace() == Space)
      continue;
    IRBuilder<> B(Old);
    AllocaInst *New =
        B.CreateAlloca(Old->getAllocatedType(), Old->getArraySize());
    New->setAlignment(Old->getAlign());
    Old->replaceAllUsesWith(B.CreateAddrSpaceCast(New, Old->getType()));
    Old->eraseFromParent();
  }
}

/// They must name a variable itself, not a cast of it.
static void dropLifetimeMarkers(Function &Kernel) {
  for (Instruction &I : make_early_inc_range(instructions(Kernel)))
    if (I.isLifetimeStartOrEnd())
      I.eraseFromParent();
}

/// Links what \p M uses of the library at \p Path, with internal linkage.
static Error linkLibrary(Module &M, StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  auto Library = getOwningLazyBitcodeModule(std::move(*File), M.getContext());
  if (!Library)
    return createFileError(Path, Library.takeError());
  (*Library)->setTargetTriple(M.getTargetTriple());
  (*Library)->setDataLayout(M.getDataLayout());
  if (Linker::linkModules(M, std::move(*Library), Linker::LinkOnlyNeeded,
                          [](Module &M, const StringSet<> &Linked) {
                            internalizeModule(M, [&](const GlobalValue &V) {
                              return !Linked.contains(V.getName());
                            });
                          }))
    return createStringError("cannot link '" + Path + "'");
  // Settings of the library's own would keep it from being inlined.
  for (Function &F : M)
    if (F.hasLocalLinkage())
      for (StringRef Name : {"target-cpu", "target-features",
                             "denormal-fp-math", "denormal-fp-math-f32"})
        F.removeFnAttr(Name);
  return Error::success();
}

Error GpuBackend::lower(Module &M, ArrayRef<NeutralKernel> Kernels) const {
  bool UsesLibrary = false;
  for (const NeutralKernel &Kernel : Kernels) {
    Function &F = *M.getFunction(Kernel.Symbol);
    if (Error E = mapDeviceFunctions(
            F,
            [&](StringRef Name, bool IsFloat) {
              return librarySymbol(Name, IsFloat);
            },
            UsesLibrary))
      return E;
    dropLifetimeMarkers(F);
    placeVariables(F);
    replaceKernelOps(
        F, [&](IRBuilderBase &B, KernelOp Op, CallInst &Call) -> Value * {
          if (Op == KernelOp::BlockSize && Kernel.hasFixedBlock())
            return B.getInt32(Kernel.Block[axisOf(Call)]);
          return lowerOp(B, Op, Call);
        });
    F.setConvergent();
    F.setDoesNotThrow();
    F.setDoesNotRecurse();
    markKernel(F, Kernel);
  }
  if (UsesLibrary) {
    Expected<std::string> Path = findLibrary();
    if (!Path)
      return Path.takeError();
    if (Error E = linkLibrary(M, *Path))
      return E;
  }
  configure(M);
  // Anything more than directives would keep ptxas from optimising.
  rebuildLineTables(M, Target.isNVPTX() ? DICompileUnit::DebugDirectivesOnly
                                        : DICompileUnit::LineTablesOnly);
  std::string Problem;
  raw_string_ostream OS(Problem);
  return verifyModule(M, &OS) ? createStringError("invalid kernel: " + Problem)
                              : Error::success();
}

static void optimize(Module &M, TargetMachine &Machine,
                     const TargetLibraryInfoImpl &Library) {
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  FAM.registerPass([&] { return TargetLibraryAnalysis(Library); });
  // A GPU's lanes are its threads.
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.LoopInterleaving = false;
  PassBuilder Builder(&Machine, Tuning);
  Builder.registerModuleAnalyses(MAM);
  Builder.registerCGSCCAnalyses(CGAM);
  Builder.registerFunctionAnalyses(FAM);
  Builder.registerLoopAnalyses(LAM);
  Builder.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(M, MAM);
}

Expected<std::string> GpuBackend::compile(const GpuInput &Input,
                                          CodeGenFileType Output) const {
  std::string Problem;
  const llvm::Target *Found = TargetRegistry::lookupTarget(Target, Problem);
  if (!Found)
    return createStringError(Problem);
  // By default, only fmuladd and operations with contract are fused, division
  // and square root are correctly rounded, and subnormals are kept.
  std::unique_ptr<TargetMachine> Machine(Found->createTargetMachine(
      Target, Architecture, features(), TargetOptions(), Reloc::PIC_,
      std::nullopt, CodeGenOptLevel::Aggressive));

  // In a context of its own, no remark or error reaches the user's compile.
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<ErrorKeeper>(Problem));
  auto Parsed = parseBitcodeFile({Input.Bitcode, "weft"}, Context);
  if (!Parsed)
    return Parsed.takeError();
  Module &M = **Parsed;
  M.setTargetTriple(Target);
  M.setDataLayout(Machine->createDataLayout());
  if (Error E = lower(M, Input.Kernels))
    return E;

  // Only comments can tell where a line of assembly was inlined.
  Machine->Options.MCOptions.AsmVerbose = !M.debug_compile_units().empty();

  // There is no C library for the optimiser to call.
  TargetLibraryInfoImpl Library(Target);
  Library.disableAllFunctions();
  optimize(M, *Machine, Library);
  if (Error E = makeSelectable(M))
    return E;

  SmallString<0> Code;
  raw_svector_ostream OS(Code);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Library));
  if (Machine->addPassesToEmitFile(Passes, OS, nullptr, Output))
    return createStringError("this LLVM cannot write code for " + Target.str());
  Passes.run(M);
  if (!Problem.empty())
    return createStringError(Problem);
  return std::string(Code);
}

static Expected<std::string> readFile(const Twine &Path) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  return (*File)->getBuffer().str();
}

Expected<std::string> weft::runTool(StringRef Program,
                                    ArrayRef<StringRef> Arguments,
                                    StringRef Input) {
  SmallString<128> Model, Dir;
  sys::path::system_temp_directory(/*ErasedOnReboot=*/true, Model);
  sys::path::append(Model, "weft");
  if (std::error_code Code = sys::fs::createUniqueDirectory(Model, Dir))
    return createFileError(Model, Code);
  scope_exit Cleanup([&] { std::ignore = sys::fs::remove_directories(Dir); });

  std::string In = (Dir + "/in").str(), Out = (Dir + "/out").str(),
              Log = (Dir + "/log").str();
  if (Error E = writeToOutput(In, [&](raw_ostream &OS) {
        OS << Input;
        return Error::success();
      }))
    return E;
  SmallVector<StringRef> Command = {Program};
  append_range(Command, Arguments);
  Command.append({"-o", Out, In});
  std::string Failure;
  if (sys::ExecuteAndWait(Program, Command, std::nullopt, {"", Log, Log}, 0, 0,
                          &Failure) == 0)
    return readFile(Out);
  Failure += expectedToOptional(readFile(Log)).value_or("");
  return createStringError(Program + " failed: " + StringRef(Failure).trim());
}
