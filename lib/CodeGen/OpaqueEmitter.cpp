//===- OpaqueEmitter.cpp - Code for an opaque tasklet ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/OpaqueEmitter.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/CodeGen/BodyCopy.h"

#include "llvm/IR/Operator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;

/// A scratch array's copy is aligned as the array is, up to this.
static constexpr int64_t LineBytes = 64;
/// A trace takes as long as several iterations.
static constexpr int64_t FewestForTrace = 32;

OpaqueEmitter::OpaqueEmitter(Emitter &E, Workspace &Memory, ErrnoLog &Errors,
                             const FootprintMap &Footprints)
    : E(E), Memory(Memory), Errors(Errors), Footprints(Footprints) {
  if (E.R.Tasklets.front()->Opaque)
    T = E.R.Tasklets.front().get();
}

void OpaqueEmitter::reserve(Value *Holds, bool IgnoreThresholds) {
  if (!T)
    return;
  IRBuilder<> &B = E.B;
  IgnoresCost = IgnoreThresholds;
  const OpaqueBody &Body = *T->Opaque;
  Interval Range = boundingBox(T->Domain).front();
  First = E.evaluate(Range.Min);
  Count = E.extent(Range);
  if (Body.Test != OpaqueBody::Testing::None || Body.TracedLoop) {
    // On a line of its own, since every worker reads it all the time.
    AllocaInst *Flag = E.stackSlot(ArrayType::get(B.getInt8Ty(), LineBytes));
    Flag->setAlignment(Align(LineBytes));
    B.CreateStore(B.getInt8(0), Hit = Flag);
  }
  if (Body.TracedLoop) {
    Value *Overflows = E.Overflow;
    SaveAndRestore<Value *> Unchecked(E.Overflow, nullptr);
    int64_t Fewest = IgnoresCost                    ? 1
                     : Body.TracedLoop == &E.R.Nest ? FewestForTrace
                                                    : 2;
    Value *IsShort = B.CreateICmpSLT(Count, E.constant(Fewest));
    setIf(E, B.CreateOr({B.CreateNot(Holds), Overflows, IsShort}), Hit);
    Trace.emplace(E, *T, Memory, First, Hit).measure(Footprints);
  }
  for (const OpaqueBody::Scratch &S : Body.Scratches) {
    ByteRange Own = Footprints.at(S.Data);
    Copies[S.Data] = Memory.reserve(
        E.add(E.subtract(Own.End, Own.Begin), LineBytes), /*IsPerWorker=*/true);
  }
  if (RowPairs::appliesTo(E.R, *T))
    Pairs.emplace(E, *T, Span{First, E.add(First, Count)});
  if (!Body.Deferred.empty())
    Steps.emplace(E, *T, Memory, Count);
  if (Body.Test == OpaqueBody::Testing::DryRun)
    Rehearsal.emplace(E, *T, Memory, Footprints);
  if (Body.Test == OpaqueBody::Testing::InParts)
    Parts.emplace(E, *T, Footprints, Hit);
  else if (Body.Test != OpaqueBody::Testing::InLoop)
    return;
  for (const Memlet *M : T->Memlets)
    if (M->IsWrite && none_of(Outputs, [&](const Output &Out) {
          return Out.Write->Data == M->Data;
        }))
      Outputs.push_back(
          {M, Memory.reserve(E.multiply(Count, M->Data->ElementBytes),
                             /*IsPerWorker=*/false)});
  if (!Outputs.empty())
    WrittenLog = Memory.reserve(Count, /*IsPerWorker=*/false);
}

void OpaqueEmitter::run(Value *Workers, function_ref<void()> Schedule) {
  if (!Hit)
    return Schedule();
  IRBuilder<> &B = E.B;
  HasRun = B.getTrue();
  if (T->SetsErrno)
    OldErrno =
        B.CreateLoad(B.getInt32Ty(), errnoAddress(E), /*isVolatile=*/true);
  if (Parts) {
    HasRun = Parts->emit(
        {First, Count, Workers ? Workers : E.constant(1), IgnoresCost,
         !Outputs.empty(),
         [&](Value *Iterator, Value *Worker) { emit(Iterator, Worker); },
         [&](BodyCopy &Copy) { addTests(Copy); }});
    return;
  }
  auto UnlessHit = [&](function_ref<void()> Then) {
    E.ifThen(B.CreateNot(isSet(E, Hit)), Then);
  };
  if (Trace)
    UnlessHit([&] { Trace->check(); });
  bool IsInOrder = any_of(T->Opaque->Exits, [&](const BranchInst *Exit) {
    return mayEndData(*Exit, E.R.Nest);
  });
  if (Rehearsal)
    UnlessHit([&] {
      Rehearsal->emit(First, Count, IsInOrder ? nullptr : Workers, Hit);
    });
  UnlessHit(Schedule);
}

/// The tests that are made as the loop runs.
void OpaqueEmitter::addTests(BodyCopy &Copy) {
  Copy.failAtExits(Hit);
  for (const IrregularAccess &A : T->Opaque->Irregulars)
    if (!A.MayHit.empty() && !T->Opaque->Families[A.Family].IsWritten)
      Copy.withRangeOf(A, [&](ByteRange Range) {
        E.ifRarely(mayHitOutputs(A, Copy.of(*A.Access)), [&] {
          for (const Container *Data : A.MayHit)
            Copy.failIf(overlap(E, Range, Footprints.at(Data)), Hit);
        });
      });
}

Value *OpaqueEmitter::addressOf(const Output &Out, Value *Iterator) {
  const Container &Data = *Out.Write->Data;
  return E.byteOffset(
      E.input(Data.Base),
      E.multiply(E.evaluate(Out.Write->Offset, Iterator), Data.ElementBytes));
}

Value *OpaqueEmitter::entryOf(Workspace::Part Log, Value *Iterator,
                              int64_t Bytes) {
  return E.byteOffset(Memory.addressOf(Log, nullptr),
                      E.multiply(E.subtract(Iterator, First), Bytes));
}

/// A gather's index is nearly always short of the first output past its array,
/// and testing that takes one instruction.
Value *OpaqueEmitter::mayHitOutputs(const IrregularAccess &A,
                                    Instruction &Copy) {
  IRBuilder<> &B = E.B;
  auto *Original = dyn_cast<GEPOperator>(getLoadStorePointerOperand(A.Access));
  auto *GEP = dyn_cast<GEPOperator>(getLoadStorePointerOperand(&Copy));
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Offset(64, 0);
  if (A.LinearIn || !Original || !GEP ||
      !(E.R.Nest.isLoopInvariant(Original->getPointerOperand()) ||
        T->Opaque->Invariants.count(
            cast<Instruction>(Original->getPointerOperand()))) ||
      !GEP->collectOffset(Copy.getDataLayout(), 64, Indices, Offset) ||
      Indices.size() != 1 || !Indices.front().second.isPowerOf2() ||
      !Indices.front().second.isIntN(16))
    return B.getTrue();

  auto &[Index, Scale] = Indices.front();
  Value *Start =
      E.add(B.CreatePtrToInt(GEP->getPointerOperand(), B.getInt64Ty()),
            Offset.getSExtValue());
  Value *End = E.add(Start, int64_t(Copy.getDataLayout().getTypeStoreSize(
                                getLoadStoreType(&Copy))));
  Value *Safe = E.constant(int64_t(1) << Region::ParameterBits);
  for (const Container *Data : A.MayHit) {
    ByteRange Output = Footprints.at(Data);
    Value *Below =
        E.add(B.CreateAShr(E.subtract(Output.Begin, End), Scale.logBase2()), 1);
    Safe = B.CreateSelect(B.CreateICmpSGE(Start, Output.End), Safe,
                          E.min(Safe, E.max(Below, E.constant(0))));
  }
  return B.CreateICmpUGE(B.CreateSExtOrTrunc(Index, B.getInt64Ty()), Safe);
}

void OpaqueEmitter::emitIteration(Value *Iterator, Value *Worker,
                                  Value *Written, ArrayRef<Value *> OldValues) {
  IRBuilder<> &B = E.B;
  const OpaqueBody &Body = *T->Opaque;
  BodyCopy Copy(E, *T, Iterator, [&](const Container &Data, Value *Pointer) {
    Value *Last = T->Loops.front()->Direction > 0
                      ? E.add(First, E.add(Count, -1))
                      : First;
    Value *Line = B.CreateAnd(Footprints.at(&Data).Begin, -LineBytes);
    Value *Offset = E.subtract(B.CreatePtrToInt(Pointer, B.getInt64Ty()), Line);
    Value *Own = E.byteOffset(Memory.addressOf(Copies[&Data], Worker), Offset);
    return B.CreateSelect(B.CreateICmpEQ(Iterator, Last), Pointer, Own);
  });
  Copy.skipExitTest();
  for (const Memlet *M : T->Memlets)
    E.tagAccess(Copy.of(*M->Origin), M->Data);
  for (const IrregularAccess &A : Body.Irregulars) {
    E.tagUnwritten(Copy.of(*A.Access));
    if (A.StreamsIn && !Parts)
      Copy.prefetchAhead(A, Count);
  }
  if (Parts || Body.Test == OpaqueBody::Testing::InLoop)
    addTests(Copy);
  if (Parts)
    Parts->divert(Copy);
  if (Pairs)
    Pairs->resume(Copy);

  for (auto [N, Out, Old] : enumerate(Outputs, OldValues))
    for (const Memlet *M : T->Memlets) {
      if (!M->IsWrite || M->Data != Out.Write->Data)
        continue;
      Instruction &Store = Copy.of(*M->Origin);
      Copy.before(Store, [&, Bit = B.getInt8(1 << N), Old = Old] {
        LoadInst *Now = B.CreateAlignedLoad(
            M->Ty, getLoadStorePointerOperand(&Store), M->Alignment);
        E.tagAccess(*Now, M->Data);
        Value *Bits = B.CreateLoad(B.getInt8Ty(), Written);
        B.CreateStore(B.CreateSelect(B.CreateIsNull(B.CreateAnd(Bits, Bit)),
                                     Now, B.CreateLoad(M->Ty, Old)),
                      Old);
        B.CreateStore(B.CreateOr(Bits, Bit), Written);
      });
    }
  if (Steps)
    Steps->record(Copy);
}

void OpaqueEmitter::emitPrepared(Value *Iterator, Value *Worker, Value *Written,
                                 ArrayRef<Value *> OldValues) {
  auto Iterate = [&] { emitIteration(Iterator, Worker, Written, OldValues); };
  if (Parts)
    Parts->prepare(Iterator, Iterate);
  else
    Iterate();
}

void OpaqueEmitter::emitLogged(Value *Iterator, Value *Worker) {
  IRBuilder<> &B = E.B;
  auto Zeroed = [&](Type *Ty) {
    Value *Slot = E.stackSlot(Ty);
    B.CreateStore(Constant::getNullValue(Ty), Slot);
    return Slot;
  };
  auto Note = [&](Value *Slot, Type *Ty, Value *Entry) {
    E.tagAccess(*B.CreateAlignedStore(B.CreateLoad(Ty, Slot), Entry, Align(1)),
                nullptr);
  };
  Value *Written = Zeroed(B.getInt8Ty());
  Values OldValues;
  for (const Output &Out : Outputs)
    OldValues.push_back(Zeroed(Out.Write->Ty));
  E.ifThen(B.CreateNot(isSet(E, Hit)),
           [&] { emitPrepared(Iterator, Worker, Written, OldValues); });
  Note(Written, B.getInt8Ty(), entryOf(WrittenLog, Iterator, 1));
  for (auto [Out, Old] : zip_equal(Outputs, OldValues))
    Note(Old, Out.Write->Ty,
         entryOf(Out.Log, Iterator, Out.Write->Data->ElementBytes));
}

void OpaqueEmitter::emit(Value *Iterator, Value *Worker) {
  auto Run = [&]() -> Value * {
    if (!Outputs.empty())
      emitLogged(Iterator, Worker);
    else
      emitPrepared(Iterator, Worker, nullptr, {});
    return nullptr;
  };
  if (Pairs)
    Pairs->runAhead(Iterator,
                    Hit ? E.B.CreateNot(isSet(E, Hit)) : E.B.getTrue(),
                    [&](BodyCopy &Copy) {
                      if (T->Opaque->Test == OpaqueBody::Testing::InLoop)
                        addTests(Copy);
                    });
  if (Steps)
    Steps->beginRow(E.subtract(Iterator, First));
  if (T->SetsErrno)
    Errors.watch(*T, Iterator, Worker, Run);
  else
    Run();
  if (Steps)
    Steps->endRow();
}

void OpaqueEmitter::undo() {
  IRBuilder<> &B = E.B;
  // Backwards, since iterations of a loop that is no map may share an output.
  E.forRange(E.constant(0), Count, 1, [&](Value *Undone) {
    Value *Iterator = E.add(First, T->Loops.front()->Direction > 0
                                       ? E.subtract(E.add(Count, -1), Undone)
                                       : Undone);
    Value *Bits = B.CreateLoad(B.getInt8Ty(), entryOf(WrittenLog, Iterator, 1));
    for (auto [N, Out] : enumerate(Outputs))
      E.ifThen(B.CreateIsNotNull(B.CreateAnd(Bits, 1 << N)), [&, &Out = Out] {
        Value *Old = B.CreateAlignedLoad(
            Out.Write->Ty,
            entryOf(Out.Log, Iterator, Out.Write->Data->ElementBytes),
            Align(1));
        B.CreateAlignedStore(Old, addressOf(Out, Iterator),
                             Out.Write->Alignment);
      });
  });
}

Value *OpaqueEmitter::end() {
  Value *WasHit = Hit ? isSet(E, Hit) : E.B.getFalse();
  if (!Outputs.empty())
    E.ifRarely(E.B.CreateAnd(WasHit, HasRun), [&] { undo(); });
  // The original loops may leave before they get to a call that has set it.
  if (OldErrno)
    E.ifRarely(WasHit, [&] {
      E.B.CreateStore(OldErrno, errnoAddress(E), /*isVolatile=*/true);
    });
  if (Steps)
    E.ifThen(E.B.CreateNot(WasHit), [&] { Steps->replay(); });
  return WasHit;
}
