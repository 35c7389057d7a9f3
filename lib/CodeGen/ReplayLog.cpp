//===- ReplayLog.cpp - Runs an opaque body's deferred steps ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/ReplayLog.h"

using namespace llvm;
using namespace weft;

static int64_t bytesOf(const Emitter &E, Type *Ty) {
  return int64_t(E.module().getDataLayout().getTypeStoreSize(Ty));
}

ReplayLog::ReplayLog(Emitter &E, const Tasklet &T, Workspace &Memory,
                     Value *Count)
    : E(E), T(T), Body(*T.Opaque), Memory(Memory), Count(Count) {
  for (const DeferredStep &Step : Body.Deferred) {
    RowBytes += Step.Repeats;
    for (const Value *Operand : Step.Operands)
      RowBytes += Step.Repeats * bytesOf(E, Operand->getType());
  }
  Rows = Memory.reserve(E.multiply(Count, RowBytes), /*IsPerWorker=*/false);
}

/// Returns the address of the next field, which is a \p Ty.
Value *ReplayLog::advance(Type *Ty) {
  Value *Field = E.B.CreateLoad(E.B.getPtrTy(), Cursor);
  E.B.CreateStore(E.byteOffset(Field, E.constant(bytesOf(E, Ty))), Cursor);
  return Field;
}

void ReplayLog::beginRow(Value *Number) {
  Cursor = E.stackSlot(E.B.getPtrTy());
  E.B.CreateStore(E.byteOffset(Memory.addressOf(Rows, nullptr),
                               E.multiply(Number, RowBytes)),
                  Cursor);
}

void ReplayLog::write(Value *V) {
  E.tagAccess(*E.B.CreateAlignedStore(V, advance(V->getType()), Align(1)),
              nullptr);
}

Value *ReplayLog::read(Type *Ty) {
  return E.B.CreateAlignedLoad(Ty, advance(Ty), Align(1));
}

void ReplayLog::record(BodyCopy &Copy) {
  for (auto [Number, Step] : enumerate(Body.Deferred))
    Copy.before(Copy.of(*Step.Where), [&, Number = Number, &Step = Step] {
      write(E.B.getInt8(Number + 1));
      for (Value *Operand : Step.Operands)
        write(Copy[Operand]);
    });
  for (const DeferredStep &Step : Body.Deferred)
    Copy.erase(Step.Instructions);
}

void ReplayLog::endRow() { write(E.B.getInt8(0)); }

void ReplayLog::replayStep(const DeferredStep &Step) {
  DenseMap<const Value *, Value *> Known;
  for (Value *Operand : Step.Operands)
    Known[Operand] = read(Operand->getType());
  ArrayRef<OpaqueBody::Scalar> Carried = Body.Carried;
  if (!Step.Where->isTerminator())
    Carried = {};
  for (const OpaqueBody::Scalar &S : Carried)
    Known[S.Phi] = E.B.CreateLoad(S.Phi->getType(), E.input(S.Slot));
  for (Instruction *I : Step.Instructions) {
    Instruction *Again = I->clone();
    Again->dropUnknownNonDebugMetadata(LLVMContext::MD_fpmath);
    Again->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    for (Use &Operand : Again->operands())
      Operand.set(Known.lookup_or(Operand, Operand));
    Known[I] = E.B.Insert(Again);
    Again->setDebugLoc(E.located(I->getDebugLoc()));
  }
  for (const OpaqueBody::Scalar &S : Carried)
    E.B.CreateStore(Known.lookup_or(S.Next, S.Next), E.input(S.Slot));
}

void ReplayLog::replay() {
  IRBuilder<> &B = E.B;
  for (const OpaqueBody::Scalar &S : Body.Carried)
    B.CreateStore(S.Start, E.input(S.Slot));
  E.forRange(E.constant(0), Count, 1, [&](Value *Done) {
    beginRow(T.Loops.front()->Direction > 0
                 ? Done
                 : E.subtract(E.add(Count, -1), Done));
    BasicBlock *Next = E.createBlock("replay"),
               *End = E.createBlock("replay.end");
    B.CreateBr(Next);
    B.SetInsertPoint(Next);
    SwitchInst *Choice = B.CreateSwitch(read(B.getInt8Ty()), End);
    for (auto [Number, Step] : enumerate(Body.Deferred)) {
      B.SetInsertPoint(E.createBlock("replay.step"));
      Choice->addCase(B.getInt8(Number + 1), B.GetInsertBlock());
      replayStep(Step);
      B.CreateBr(Next);
    }
    B.SetInsertPoint(End);
  });
}
