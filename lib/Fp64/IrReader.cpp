//===- IrReader.cpp - FP64 instructions in a file of LLVM IR --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Readers.h"
#include "Text.h"
#include "weft/Fp64/IrCounter.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

/// A module is parsed whole, and takes several times its size.
static constexpr size_t MaxBytes = 1U << 30U;
static constexpr unsigned MaxNesting = 256;

static Expected<std::unique_ptr<Module>> parse(const Input &In,
                                               LLVMContext &Context) {
  std::string Name = In.Name.name();
  if (In.Bytes.size() > MaxBytes)
    return errorAt(Name, 0, "the IR is larger than the limit of 1 GiB");
  bool IsBitcode = In.Bytes.starts_with(BitcodeMagic);
  StringRef Bytes = withoutByteOrderMark(In.Bytes);
  if (Error E = IsBitcode ? Error::success()
                          : checkNesting(Name, Bytes, MaxNesting, Syntax::Ir))
    return E;
  // The parser needs a zero byte at the end.
  auto Copy = MemoryBuffer::getMemBufferCopy(Bytes);
  SMDiagnostic Problem;
  if (std::unique_ptr<Module> M = parseIR(*Copy, Problem, Context))
    return M;
  return errorAt(
      Name, std::max(Problem.getLineNo(), 0),
      (IsBitcode ? "truncated or damaged bitcode: " : "invalid IR: ") +
          printable(Problem.getMessage()));
}

/// Weft's kernels, in a module for the host.
static Error readImages(const Input &In, const Module &Host, Tally &Counted) {
  for (const GlobalVariable &Global : Host.globals())
    if (const auto *Data = dyn_cast_or_null<ConstantDataArray>(
            Global.hasInitializer() ? Global.getInitializer() : nullptr)) {
      Input Image = In.image(Data->getRawDataValues());
      Image.IsMapped = false;
      if (Error E = readEmbeddedImages(Image, Counted))
        return E;
    }
  return Error::success();
}

Error fp64::readIr(const Input &In, Tally &Counted) {
  LLVMContext Context;
  // LLVM drops debug information that it cannot read. The findings then have no
  // lines, which the report says.
  Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  Expected<std::unique_ptr<Module>> Parsed = parse(In, Context);
  if (!Parsed)
    return Parsed.takeError();
  const Module &M = **Parsed;

  const Triple &Target = M.getTargetTriple();
  if (!Target.empty() && !Target.isGPU()) {
    size_t UnitsBefore = Counted.units().size();
    if (Error E = readImages(In, M, Counted))
      return E;
    if (Counted.units().size() != UnitsBefore)
      return Error::success();
    if (In.IsIncidental)
      return noGpuCode(In);
  }
  Counted.beginUnit(In.nameFor("IR"));
  for (const Function &F : M)
    if (!F.isDeclarationForLinker())
      countFunction(F, Counted);
  return Error::success();
}
