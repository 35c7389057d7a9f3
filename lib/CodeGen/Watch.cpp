//===- Watch.cpp - A region under WEFT_CHECK and WEFT_BISECT --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Watch.h"

#include "LoggedNest.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/CodeGen/Bypass.h"
#include "weft/CodeGen/Outline.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft;

static bool mayRound(const Instruction &I) {
  // C leaves open which of two zeros these return.
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                           Call->getIntrinsicID()))
    return true;
  return isa<FPMathOperator>(I) && I.getFastMathFlags().any();
}

static int roundedBitsOf(const Region &R) {
  bool MayRound = R.MayRound;
  int Bits = INT_MAX;
  for (const BasicBlock *BB : R.Nest.blocks())
    for (const Instruction &I : *BB)
      if (I.getType()->isFPOrFPVectorTy()) {
        MayRound |= mayRound(I);
        Bits = std::min(Bits, I.getType()->getFPMantissaWidth());
      }
  return MayRound && Bits != INT_MAX ? std::max(Bits, 0) : 0;
}

static Constant *createRegion(Emitter &E, WeftPlace Place) {
  const Region &R = E.R;
  IRBuilder<> &B = E.B;
  bool HasLine = R.Location && hasLineTable(E.function());
  Constant *Fields = ConstantStruct::getAnon(
      {E.module().getOrInsertGlobal("weft_runtime_must_support_abi_3",
                                    B.getInt8Ty()),
       B.CreateGlobalString(R.FunctionName, "weft.function"),
       B.CreateGlobalString(
           HasLine ? sys::path::filename(R.Location->getFilename()) : "",
           "weft.file"),
       B.getInt64(HasLine ? R.Location.getLine() : 0), B.getInt64(Place),
       B.getInt64(roundedBitsOf(R)), B.getInt64(0), B.getInt64(0)});
  return new GlobalVariable(E.module(), Fields->getType(), /*isConstant=*/false,
                            GlobalValue::InternalLinkage, Fields,
                            "weft.region");
}

/// Returns whether the region may run, and leaves its check in \p Slot.
static void emitPrelude(Emitter &E, WeftPlace Place, Value *Slot) {
  IRBuilder<> &B = E.B;
  Constant *Own = createRegion(E, Place);
  giveUpIf(E, B.CreateIsNull(E.call("weft_rt_may_run", B.getInt64Ty(), Own)),
           /*IsCounted=*/false);
  Value *Frame =
      B.CreateIntrinsic(Intrinsic::frameaddress, B.getPtrTy(), B.getInt32(0));
  Value *Check = E.call("weft_rt_check_begin", B.getPtrTy(), {Own, Frame});
  B.CreateStore(Check, Slot);
  E.ifThen(B.CreateIsNotNull(Check), [&] {
    E.call("weft_rt_check_rewind", B.getVoidTy(),
           {Check, B.CreateZExt(emitLoggedNest(E, Check), B.getInt64Ty())});
  });
  B.CreateRet(B.getTrue());
}

void Watch::begin(WeftPlace Place) {
  IRBuilder<> &B = E.B;
  Check = E.stackSlot(B.getPtrTy());
  IRBuilder<>(Check->getNextNode())
      .CreateStore(ConstantPointerNull::get(B.getPtrTy()), Check);
  Value *Watches = B.CreateLoad(
      B.getInt64Ty(),
      E.module().getOrInsertGlobal("weft_rt_watches", B.getInt64Ty()));
  E.ifRarely(B.CreateIsNotNull(Watches), [&] {
    CallInst *MayRun =
        emitOutlinedCall(E, E.R.SymbolName + ".weft.check", B.getInt1Ty(),
                         [&] { emitPrelude(E, Place, Check); });
    // It is in every program and rarely runs, so it should compile quickly.
    MayRun->getCalledFunction()->addFnAttr(Attribute::Cold);
    MayRun->getCalledFunction()->addFnAttr(Attribute::OptimizeForSize);
    giveUpIf(E, B.CreateNot(MayRun), /*IsCounted=*/false);
  });
}

void Watch::end() {
  if (!Check)
    return;
  IRBuilder<> &B = E.B;
  BasicBlock *End = E.createBlock("end");
  B.SetInsertPoint(End);
  E.setLocation(E.R.Location);
  PHINode *HasRun = B.CreatePHI(B.getInt1Ty(), 2);
  for (BasicBlock &BB : E.function())
    if (auto *Return = dyn_cast_or_null<ReturnInst>(BB.getTerminator())) {
      HasRun->addIncoming(Return->getReturnValue(), &BB);
      IRBuilder<>(Return).CreateBr(End);
      Return->eraseFromParent();
    }
  Value *Own = B.CreateLoad(B.getPtrTy(), Check);
  E.ifRarely(B.CreateIsNotNull(Own), [&] {
    E.call("weft_rt_check_end", B.getVoidTy(),
           {Own, B.CreateZExt(HasRun, B.getInt64Ty())});
  });
  B.CreateRet(HasRun);
}
