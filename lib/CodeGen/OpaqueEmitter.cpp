//===- OpaqueEmitter.cpp - Emits an opaque tasklet and its checks ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpaqueEmitter.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace weft;

OpaqueEmitter::OpaqueEmitter(Emitter &E, Workspace &Memory,
                             const FootprintMap &Footprints, bool UseRuntime)
    : E(E), Memory(Memory), Footprints(Footprints), UseRuntime(UseRuntime) {
  if (none_of(E.R.Tasklets,
              [](const auto &T) { return T->Opaque && T->Opaque->canBeHit(); }))
    return;
  for (const Container &C : E.R.Containers)
    if (E.R.isWritten(C)) {
      ByteRange Range = Footprints.at(&C);
      Saved.emplace_back(
          &C, Memory.reserve(E.subtract(Range.End, Range.Begin), false));
    }
}

void OpaqueEmitter::copyOutputs(bool Restore, Value *Workers) {
  for (auto [Data, Part] : Saved) {
    ByteRange Range = Footprints.at(Data);
    Value *Base = E.input(Data->Base);
    Value *From = E.byteOffset(
        Base,
        E.subtract(Range.Begin, E.B.CreatePtrToInt(Base, E.B.getInt64Ty())));
    Value *To = Memory.addressOf(Part, nullptr);
    Value *Bytes = E.subtract(Range.End, Range.Begin);
    if (Restore)
      std::swap(From, To);
    if (UseRuntime)
      E.call("weft_rt_copy", E.B.getVoidTy(), {To, From, Bytes, Workers});
    else
      E.B.CreateMemCpy(To, Align(1), From, Align(1), Bytes);
  }
}

void OpaqueEmitter::saveOutputs(Value *Workers) {
  if (Saved.empty())
    return;
  // On a line of its own, since every worker reads it all the time.
  AllocaInst *Flag = E.stackSlot(ArrayType::get(E.B.getInt8Ty(), 64));
  Flag->setAlignment(Align(64));
  E.B.CreateStore(E.B.getInt8(0), Hit = Flag);
  copyOutputs(/*Restore=*/false, Workers);
}

Value *OpaqueEmitter::loadHit() {
  LoadInst *Flag = E.B.CreateLoad(E.B.getInt8Ty(), Hit);
  Flag->setAtomic(AtomicOrdering::Monotonic);
  return E.B.CreateIsNotNull(Flag);
}

Value *OpaqueEmitter::undoIfHit(Value *Workers) {
  if (!Hit)
    return E.B.getFalse();
  Value *WasHit = loadHit();
  E.ifRarely(WasHit, [&] { copyOutputs(/*Restore=*/true, Workers); });
  return WasHit;
}

void OpaqueEmitter::checkRead(LoadInst &Load,
                              ArrayRef<const Container *> Outputs,
                              BasicBlock *OnHit) {
  BasicBlock *Before = Load.getParent(), *Safe = Before->splitBasicBlock(&Load);
  Before->getTerminator()->eraseFromParent();
  E.B.SetInsertPoint(Before);
  auto Overhang =
      int64_t(Load.getDataLayout().getTypeStoreSize(Load.getType())) - 1;
  Value *Address =
      E.B.CreatePtrToInt(Load.getPointerOperand(), E.B.getInt64Ty());
  Value *Collides = E.B.getFalse();
  for (const Container *Output : Outputs) {
    ByteRange Range = Footprints.at(Output);
    Value *First = E.add(Range.Begin, -Overhang);
    Value *Length = E.subtract(Range.End, First);
    Collides = E.B.CreateOr(
        E.B.CreateICmpULT(E.subtract(Address, First), Length), Collides);
  }
  E.B.CreateCondBr(Collides, OnHit, Safe,
                   MDBuilder(E.B.getContext()).createUnlikelyBranchWeights());
}

/// Leaves only what the copy of an instruction can still vouch for.
static void adapt(Emitter &E, Instruction &I) {
  I.dropDbgRecords();
  I.setDebugLoc(E.located(I.getDebugLoc()));
  I.dropUnknownNonDebugMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_prof, LLVMContext::MD_fpmath});
  I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  if (isa<NoAliasScopeDeclInst, AssumeInst, PseudoProbeInst>(I))
    I.eraseFromParent();
}

void OpaqueEmitter::emit(const Tasklet &T, ArrayRef<Value *> Iterators) {
  const OpaqueBody &Body = *T.Opaque;
  E.setLocation(T.Location);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock *BB : Body.Blocks)
    Copies[BB] =
        Blocks.emplace_back(CloneBasicBlock(BB, Copies, "", &E.function()));
  auto Replace = [&](const Instruction *Original, Value *New) {
    auto *Copy = cast<Instruction>(Copies[Original]);
    Copies[Original] = New;
    Copy->eraseFromParent();
  };
  for (const auto &[Phi, Position] : Body.Inductions)
    Replace(Phi,
            E.B.CreateTrunc(E.evaluate(Position, Iterators), Phi->getType()));
  for (auto [I, Input] : Body.Invariants)
    Replace(I, E.input(Input));

  // Both the way round the loop and the way out end this iteration.
  BasicBlock *Done = E.createBlock("opaque.end"), *OnHit = nullptr;
  if (Hit) {
    OnHit = E.createBlock("opaque.hit");
    E.B.CreateCondBr(loadHit(), Done, Blocks.front());
    E.B.SetInsertPoint(OnHit);
    E.B.CreateStore(E.B.getInt8(1), Hit)->setAtomic(AtomicOrdering::Monotonic);
    E.B.CreateBr(Done);
  } else {
    E.B.CreateBr(Blocks.front());
  }
  for (BasicBlock *BB : Blocks)
    for (Instruction &I : make_early_inc_range(*BB)) {
      for (Use &Operand : I.operands())
        if (auto *To = dyn_cast<BasicBlock>(Operand);
            To && (To == Body.Blocks.front() || !Copies.count(To)))
          Operand.set(Done);
      RemapInstruction(&I, Copies,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      adapt(E, I);
    }

  for (const Memlet *M : T.Memlets)
    E.tagAccess(*cast<Instruction>(Copies[M->Origin]), M->Data);
  for (const OpaqueBody::IndirectRead &Read : Body.IndirectReads) {
    auto &Load = *cast<LoadInst>(Copies[Read.Load]);
    E.tagUnwritten(Load);
    if (!Read.MayHit.empty())
      checkRead(Load, Read.MayHit, OnHit);
  }
  E.B.SetInsertPoint(Done);
}
