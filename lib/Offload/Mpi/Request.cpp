//===- Request.cpp - How a program asks for ranks -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An ELF note asks, since the runtime must know before any code of the program
// or of its libraries has run. It needs nothing of the link but the runtime.
//
//===----------------------------------------------------------------------===//

#include "weft/Offload/Distributing.h"

#include "weft/Runtime/RanksAbi.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace weft;

const Function *weft::findMpiCall(const Module &M) {
  for (const Function &F : M) {
    StringRef Name = F.getName();
    // Without Fortran's underscore, mpi_ is a common prefix for big numbers.
    if (F.isDeclaration() && !F.use_empty() &&
        (Name.starts_with("MPI_") || Name.starts_with("PMPI_") ||
         (Name.starts_with("mpi_") && Name.ends_with("_"))))
      return &F;
  }
  return nullptr;
}

static GlobalVariable *keep(Module &M, Constant *Contents, const Twine &Name) {
  auto *Own = new GlobalVariable(M, Contents->getType(), /*isConstant=*/true,
                                 GlobalValue::PrivateLinkage, Contents, Name);
  appendToUsed(M, Own);
  return Own;
}

static void addNote(Module &M, WeftNote Kind) {
  LLVMContext &Ctx = M.getContext();
  std::array<uint32_t, 3> Header = {sizeof("Weft"), 0, Kind};
  GlobalVariable *Note =
      keep(M,
           ConstantStruct::getAnon(
               {ConstantDataArray::get(Ctx, Header),
                ConstantDataArray::getString(Ctx, StringRef("Weft\0\0\0", 7))}),
           "weft.note");
  Note->setSection(".note.weft");
  Note->setAlignment(Align(4));
  // A sanitizer would pad it.
  GlobalValue::SanitizerMetadata Untouched;
  Untouched.NoAddress = Untouched.NoHWAddress = true;
  Note->setSanitizerMetadata(Untouched);
}

bool weft::askForRanks(Module &M) {
  const Function *Main = M.getFunction("main");
  bool CallsMpi = findMpiCall(M) != nullptr;
  if (!CallsMpi && !M.getFunction("weft_rt_ranks_run") &&
      (!Main || Main->isDeclaration()))
    return false;
  addNote(M, WeftAsksForRanks);
  if (CallsMpi)
    addNote(M, WeftCallsMpi);
  // Even a program without regions must print its output once.
  FunctionCallee Runtime = M.getOrInsertFunction(
      "weft_rt_ranks_out_of_memory", Type::getVoidTy(M.getContext()));
  keep(M, cast<Constant>(Runtime.getCallee()), "weft.runtime");
  return true;
}
