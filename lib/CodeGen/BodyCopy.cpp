//===- BodyCopy.cpp - One iteration of an opaque body ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/BodyCopy.h"

#include "weft/Analysis/AffineForms.h"
#include "weft/Analysis/ColdExits.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

void weft::adaptCopy(Emitter &E, Instruction &I) {
  I.dropDbgRecords();
  I.setDebugLoc(E.located(I.getDebugLoc()));
  I.dropUnknownNonDebugMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_prof, LLVMContext::MD_fpmath});
  I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  if (isa<NoAliasScopeDeclInst, AssumeInst, PseudoProbeInst, LifetimeIntrinsic>(
          I))
    I.eraseFromParent();
}

/// \p V in 64 bits, if it is one of \p Counters plus a constant. LLVM cannot
/// see that a counter which is cut from the iterator needs no extension.
static Value *widen(Value *V, Instruction &Before,
                    const DenseMap<const Value *, Value *> &Counters) {
  Value *Counter;
  const APInt *Offset;
  if (!match(V, m_NSWAdd(m_Value(Counter), m_APInt(Offset))) ||
      !Counters.contains(Counter))
    return Counters.lookup(V);
  IRBuilder<> B(&Before);
  return B.CreateNSWAdd(Counters.lookup(Counter), B.getInt(Offset->sext(64)));
}

BodyCopy::BodyCopy(Emitter &E, const Tasklet &T, Value *Iterator, Placer Place)
    : E(E), Body(*T.Opaque) {
  E.setLocation(T.Location);
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock *BB : Body.Blocks)
    Copies[BB] =
        Blocks.emplace_back(CloneBasicBlock(BB, Copies, "", &E.function()));
  auto Replace = [&](const Instruction *Original, Value *New) {
    Instruction &Copy = of(*Original);
    Copies[Original] = New;
    Copy.eraseFromParent();
  };
  DenseMap<const Value *, Value *> WideCounters;
  for (const auto &[Phi, Position] : Body.Inductions) {
    Value *Wide = E.evaluate(Position, Iterator);
    Replace(Phi, E.B.CreateTrunc(Wide, Phi->getType()));
    if (Position.isAffine() && isSignedCounter(*Phi, E.R.Nest))
      WideCounters[Copies.lookup(Phi)] = Wide;
  }
  for (const OpaqueBody::Scalar &S : Body.Carried)
    Replace(S.Phi, PoisonValue::get(S.Phi->getType()));
  for (const OpaqueBody::Total &S : Body.Totals)
    Replace(S.Phi, Body.Families[S.Family].Folds->Identity);
  for (auto [I, Input] : Body.Invariants)
    Replace(I, E.input(Input));
  for (AllocaInst *Local : Body.Locals) {
    AllocaInst *Own = E.stackSlot(ArrayType::get(
        E.B.getInt8Ty(), *Local->getAllocationSize(Local->getDataLayout())));
    Own->setAlignment(Local->getAlign());
    Copies[Local] = Own;
  }
  // A constant may be part of another, so the mapper is not told of these.
  DenseMap<const Value *, Value *> Placed;
  for (const OpaqueBody::Scratch &S : Body.Scratches)
    for (Value *Pointer : Place ? ArrayRef(S.Pointers) : ArrayRef<Value *>())
      Placed[Pointer] = Place(*S.Data, (*this)[Pointer]);

  // Both the way round the loop and the way out end this iteration.
  Done = E.createBlock("opaque.end");
  E.B.CreateBr(Blocks.front());
  for (auto [Original, BB] : zip_equal(Body.Blocks, Blocks)) {
    for (Instruction &I : make_early_inc_range(*BB)) {
      for (Use &Operand : I.operands())
        if (auto *To = dyn_cast<BasicBlock>(Operand);
            To && (To == Body.Blocks.front() || !Copies.count(To)))
          Operand.set(Done);
        else if (Value *Moved = Placed.lookup(Operand))
          Operand.set(Moved);
      RemapInstruction(&I, Copies,
                       RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
      adaptCopy(E, I);
    }
    Ends[Original] = {&*BB->getFirstNonPHIIt(), BB->getTerminator()};
  }
  for (BasicBlock *BB : Blocks)
    for (Instruction &I : *BB)
      if (isa<SExtInst>(I) && I.getType()->isIntegerTy(64))
        if (Value *Wide = widen(I.getOperand(0), I, WideCounters))
          I.replaceUsesWithIf(Wide, [](const Use &) { return true; });
  E.B.SetInsertPoint(Done);
}

Value *BodyCopy::operator[](Value *Original) const {
  Value *Copy = Copies.lookup(Original);
  return Copy ? Copy : Original;
}

void BodyCopy::erase(ArrayRef<Instruction *> Originals) {
  for (Instruction *I : reverse(Originals))
    of(*I).eraseFromParent();
}

void BodyCopy::drop(ArrayRef<Instruction *> Originals) {
  for (const BasicBlock *BB : Body.Blocks)
    if (auto *Exit = dyn_cast<BranchInst>(BB->getTerminator());
        hasColdExit(*BB) && !is_contained(Body.Exits, Exit))
      cast<BranchInst>(of(*Exit)).setCondition(
          E.B.getInt1(E.R.Nest.contains(Exit->getSuccessor(0))));
  for (Instruction *I : Originals) {
    // Hints are gone already, and other values stand for these.
    auto *Copy = dyn_cast_or_null<Instruction>(Copies.lookup(I));
    if (!Copy || Body.Invariants.count(I) ||
        (isa<PHINode>(I) && I->getParent() == Body.Blocks.front()))
      continue;
    Copy->replaceAllUsesWith(PoisonValue::get(Copy->getType()));
    Copy->eraseFromParent();
  }
}

void BodyCopy::dropEffects() {
  if (!Body.Carried.empty())
    erase(Body.Deferred.front().Instructions);
  for (const BasicBlock *BB : Body.Blocks)
    for (const Instruction &I : *BB) {
      if (isa<CallInst>(I) && I.getType()->isFloatingPointTy() &&
          I.mayWriteToMemory())
        cast<CallInst>(of(I)).setDoesNotAccessMemory();
      if (const auto *Store = dyn_cast<StoreInst>(&I)) {
        SmallVector<const Value *> Objects;
        getUnderlyingObjects(Store->getPointerOperand(), Objects, nullptr, 0);
        if (!is_contained(Body.Locals, Objects.front()))
          of(I).eraseFromParent();
      }
    }
}

void BodyCopy::skipExitTest() {
  // If the body comes before the test, its domain has the last test too.
  const BasicBlock &Header = *Body.Blocks.front();
  const auto *Test = cast<BranchInst>(exitTestOf(E.R.Nest)->getTerminator());
  if (Test->getParent() == &Header &&
      none_of(Header, std::mem_fn(&Instruction::mayWriteToMemory)))
    cast<BranchInst>(of(*Test)).setCondition(
        E.B.getInt1(E.R.Nest.contains(Test->getSuccessor(0))));
}

void BodyCopy::endAfterFirstIteration(const Loop &L) {
  if (&L == &E.R.Nest)
    return;
  Instruction &Back = *Ends.at(L.getLoopLatch()).second;
  auto *Header = cast<BasicBlock>(Copies.lookup(L.getHeader()));
  Header->removePredecessor(Back.getParent(), /*KeepOneInputPHIs=*/true);
  Back.replaceSuccessorWith(Header, Done);
}

void BodyCopy::before(Instruction &Where, function_ref<void()> Emit) {
  IRBuilderBase::InsertPointGuard Restore(E.B);
  BasicBlock *Head = Where.getParent(), *Tail = Head->splitBasicBlock(&Where);
  Head->getTerminator()->eraseFromParent();
  E.B.SetInsertPoint(Head);
  Emit();
  E.B.CreateBr(Tail);
}

static void set(IRBuilderBase &B, Value *Flag) {
  B.CreateStore(B.getInt8(1), Flag)->setAtomic(AtomicOrdering::Monotonic);
}

Value *weft::isSet(Emitter &E, Value *Flag) {
  LoadInst *Byte = E.B.CreateLoad(E.B.getInt8Ty(), Flag);
  Byte->setAtomic(AtomicOrdering::Monotonic);
  return E.B.CreateIsNotNull(Byte);
}

void weft::setIf(Emitter &E, Value *Condition, Value *Flag) {
  E.ifRarely(Condition, [&] { set(E.B, Flag); });
}

BasicBlock *BodyCopy::failure(Value *Flag) {
  if (!Failure) {
    Failure = E.createBlock("opaque.hit");
    IRBuilder<> B(Failure);
    set(B, Flag);
    B.CreateBr(Done);
  }
  return Failure;
}

void BodyCopy::failAtExits(Value *Flag) {
  for (const BranchInst *Exit : Body.Exits)
    of(*Exit).setSuccessor(E.R.Nest.contains(Exit->getSuccessor(0)) ? 1 : 0,
                           failure(Flag));
}

void BodyCopy::failIf(Value *Condition, Value *Flag) {
  BasicBlock *Safe = E.createBlock("opaque.safe");
  E.B.CreateCondBr(Condition, failure(Flag), Safe,
                   MDBuilder(E.B.getContext()).createUnlikelyBranchWeights());
  E.B.SetInsertPoint(Safe);
}

static int64_t sizeOf(Instruction &Access) {
  return int64_t(
      Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access)));
}

static ByteRange bytesOf(Emitter &E, Instruction &Access) {
  Value *Begin =
      E.B.CreatePtrToInt(getLoadStorePointerOperand(&Access), E.B.getInt64Ty());
  return {Begin, E.add(Begin, sizeOf(Access))};
}

/// Computes again what \p V was in the first iteration of \p L.
Value *BodyCopy::recomputeAtStart(Value *V, const Loop &L) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I) || Body.Invariants.count(I))
    return (*this)[V];
  if (auto *Phi = dyn_cast<PHINode>(I))
    return (*this)[Phi->getIncomingValueForBlock(L.getLoopPreheader())];
  Instruction *Again = I->clone();
  Again->dropUnknownNonDebugMetadata();
  for (Use &Operand : Again->operands())
    Operand.set(recomputeAtStart(Operand, L));
  E.B.Insert(Again)->setDebugLoc(E.B.getCurrentDebugLocation());
  return Again;
}

void BodyCopy::withRangeOf(const IrregularAccess &A,
                           function_ref<void(ByteRange)> Emit) {
  Instruction &Access = of(*A.Access);
  if (A.LinearIn)
    afterLoop(A, *A.LinearIn, Emit);
  else
    before(Access, [&] { Emit(bytesOf(E, Access)); });
}

/// Misses in a row's short loop fill the processor's window before its own
/// prefetcher gets far enough ahead.
void BodyCopy::prefetchAhead(const IrregularAccess &A, Value *Rows) {
  constexpr int64_t Distance = 2048, LineBytes = 64, CachedBytes = 4 << 20;
  IRBuilder<> &B = E.B;
  afterLoop(A, *A.StreamsIn, [&](ByteRange Row) {
    E.ifThen(B.CreateICmpSGE(E.multiply(E.subtract(Row.End, Row.Begin), Rows),
                             E.constant(CachedBytes)),
             [&] {
               E.forRange(E.max(E.add(Row.Begin, Distance), Row.End),
                          E.add(Row.End, Distance), LineBytes,
                          [&](Value *Address) {
                            B.CreateIntrinsic(
                                Intrinsic::prefetch, B.getPtrTy(),
                                {B.CreateIntToPtr(Address, B.getPtrTy()),
                                 B.getInt32(0), B.getInt32(3), B.getInt32(1)});
                          });
             });
  });
}

void BodyCopy::afterLoop(const IrregularAccess &A, const Loop &L,
                         function_ref<void(ByteRange)> Emit) {
  IRBuilder<> &B = E.B;
  Instruction &Access = of(*A.Access);
  // LLVM works out the last address, and takes all this out of the loop.
  Value *Last = E.stackSlot(B.getPtrTy()), *Ran = E.stackSlot(B.getInt1Ty());
  before(*Ends.at(L.getLoopPreheader()).second,
         [&] { B.CreateStore(B.getFalse(), Ran); });
  before(Access, [&] {
    B.CreateStore(B.getTrue(), Ran);
    B.CreateStore(getLoadStorePointerOperand(&Access), Last);
  });
  before(*Ends.at(exitOf(L)).first, [&] {
    E.ifThen(B.CreateLoad(B.getInt1Ty(), Ran), [&] {
      Value *First = B.CreatePtrToInt(
          recomputeAtStart(getLoadStorePointerOperand(A.Access), L),
          B.getInt64Ty());
      Value *Final =
          B.CreatePtrToInt(B.CreateLoad(B.getPtrTy(), Last), B.getInt64Ty());
      if (A.StreamsIn)
        return Emit({First, E.add(Final, sizeOf(Access))});
      Value *Begin = E.min(First, Final);
      Emit({Begin, E.add(E.max(First, Final), sizeOf(Access))});
    });
  });
}

/// One comparison, whose other terms LLVM can hoist.
Value *weft::overlap(Emitter &E, ByteRange Access, ByteRange Other) {
  Value *Overhang = E.add(E.subtract(Access.End, Access.Begin), -1);
  Value *First = E.subtract(Other.Begin, Overhang);
  return E.B.CreateICmpULT(E.subtract(Access.Begin, First),
                           E.subtract(Other.End, First));
}
