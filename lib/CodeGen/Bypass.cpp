//===- Bypass.cpp - New code in front of a nest ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Bypass.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/CodeGen/Guard.h"
#include "weft/Runtime/Abi.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace weft;

Bypass::Bypass(Emitter &E)
    : E(E), Exiting(exitTestOf(E.R.Nest)), Exit(exitOf(E.R.Nest)) {
  E.R.Isl.removeBudget();
  BasicBlock *Before = E.R.Nest.getLoopPreheader();
  Original = Before->splitBasicBlock(Before->getTerminator(), "weft.original");
  Before->getTerminator()->eraseFromParent();
  E.B.SetInsertPoint(Before);
  E.setLocation(E.R.Location);
  Guard::emitPrologue(E);
}

void Bypass::require(Value *Condition, const Twine &Name) {
  BasicBlock *Next = E.createBlock(Name);
  E.B.CreateCondBr(Condition, Next, Original);
  E.B.SetInsertPoint(Next);
}

void Bypass::finish() {
  BasicBlock *Fast = E.B.GetInsertBlock();
  BasicBlock *Slow = BasicBlock::Create(E.B.getContext(), "weft.original.end",
                                        Exit->getParent(), Exit);
  IRBuilder<>(Slow).CreateBr(Exit)->setDebugLoc(
      Exiting->getTerminator()->getDebugLoc());
  Exiting->getTerminator()->replaceSuccessorWith(Exit, Slow);
  Exit->replacePhiUsesWith(Exiting, Slow);
  SmallVector<PHINode *> Old(make_pointer_range(Exit->phis()));

  DenseMap<Value *, Value *> Computed;
  for (const Result &Out : E.R.Results) {
    Computed[Out.Value] = E.B.CreateLoad(Out.Value->getType(), Out.Slot);
    PHINode *Joined =
        PHINode::Create(Out.Value->getType(), 2, "", Exit->begin());
    Out.Value->replaceUsesWithIf(Joined, [&](const Use &U) {
      auto *User = cast<Instruction>(U.getUser());
      return !E.R.Nest.contains(User) && !is_contained(Old, User) &&
             !isColdExitOf(*User->getParent(), E.R.Nest);
    });
    Joined->addIncoming(Out.Value, Slow);
    Joined->addIncoming(Computed[Out.Value], Fast);
  }
  for (PHINode *Phi : Old) {
    Value *In = Phi->getIncomingValue(0);
    Phi->addIncoming(Computed.lookup_or(In, In), Fast);
  }
  E.B.CreateBr(Exit);
}

void weft::countEvent(Emitter &E, int64_t Event) {
  // The runtime knows the region by the return address.
  E.call("weft_rt_count", E.B.getVoidTy(), E.constant(Event))
      ->setTailCallKind(CallInst::TCK_NoTail);
}

void weft::giveUpIf(Emitter &E, Value *Condition, bool IsCounted) {
  IRBuilder<> &B = E.B;
  BasicBlock *Stop = E.createBlock("give.up"), *Go = E.createBlock("go.on");
  B.CreateCondBr(Condition, Stop, Go,
                 MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(Stop);
  if (IsCounted)
    countEvent(E, WeftGuardFailure);
  B.CreateRet(B.getFalse());
  B.SetInsertPoint(Go);
}
