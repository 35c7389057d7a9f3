//===- IrCounter.cpp - Double precision in LLVM IR ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/IrCounter.h"
#include "Causes.h"
#include "Text.h"
#include "weft/Fp64/Paths.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

std::string fp64::pathOf(const DILocation &Location) {
  return joinPath(Location.getDirectory(), Location.getFilename());
}

static bool holdsDouble(const Type *Ty, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  return Ty->isDoubleTy() ||
         (Depth < MaxDepth &&
          any_of(
              Ty->subtypes(),
              [&](const Type *Part) { return holdsDouble(Part, Depth + 1); }));
}

/// The type of the result or the operand that makes \p I an FP64 instruction.
static const Type *doubleTypeOf(const Instruction &I) {
  // These only give values other names.
  if (isa<PHINode, FreezeInst, ReturnInst, ExtractValueInst, InsertValueInst,
          ExtractElementInst, InsertElementInst, ShuffleVectorInst>(I))
    return nullptr;
  if (holdsDouble(I.getType()))
    return I.getType();
  for (const Value *Operand : I.operands())
    if (holdsDouble(Operand->getType()))
      return Operand->getType();
  return nullptr;
}

static std::string opcodeOf(const Instruction &I, const Type &Double) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << I.getOpcodeName() << ' ';
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    if (const Function *Callee = Call->getCalledFunction())
      OS << plainName(Callee->getName());
    else
      OS << (Call->isInlineAsm() ? "asm" : "indirect");
  } else if (const auto *Cast = dyn_cast<CastInst>(&I)) {
    OS << *Cast->getSrcTy() << " to " << *Cast->getDestTy();
  } else {
    Double.print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  }
  return Text;
}

static Frame frameOf(const Instruction &I, Tally &Counted) {
  SmallVector<const DILocation *> Chain;
  for (const DILocation *L = I.getDebugLoc();
       L && Chain.size() < MaxInlineDepth; L = L->getInlinedAt())
    Chain.push_back(L);
  // Weft's kernels show the user's function as inlined into them.
  if (Chain.size() > 1 &&
      Chain.back()->getScope()->getSubprogram()->isArtificial())
    Chain.pop_back();
  Frame At;
  for (const DILocation *L : reverse(Chain))
    At = {Counted.file(pathOf(*L)), L->getLine(), Counted.caller(At)};
  return At;
}

void fp64::countFunction(const Function &F, Tally &Counted,
                         function_ref<void(const Instruction &)> Visit) {
  Counted.beginFunction(F.getName());
  for (const BasicBlock &BB : F)
    for (const Instruction &I : BB) {
      const Type *Double = doubleTypeOf(I);
      if (!Double)
        continue;
      bool IsMove = isa<LoadInst, StoreInst, BitCastInst>(I);
      Counted.count(frameOf(I, Counted), Counted.operation(opcodeOf(I, *Double),
                                                           IsMove, causeOf(I)));
      if (Visit)
        Visit(I);
    }
}
