//===- Accumulators.cpp - Partial results of a reduce scope ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Accumulators.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;

/// The position of a part that has not changed, or that has taken a NaN.
static constexpr int64_t Nowhere = -1, Spoilt = INT64_MAX;

// Marks are as wide as the value, so that both fill the same vectors. All bits
// are set after a NaN, and the lowest once +0 has met -0.

static Value *markOfNaN(IRBuilderBase &B, Value *V) {
  return B.CreateSExt(B.CreateFCmpUNO(V, V),
                      B.getIntNTy(V->getType()->getScalarSizeInBits()));
}

static Value *markOfTie(IRBuilderBase &B, Value *X, Value *Y) {
  Type *Bits = B.getIntNTy(X->getType()->getScalarSizeInBits());
  Value *Differ =
      B.CreateICmpNE(B.CreateBitCast(X, Bits), B.CreateBitCast(Y, Bits));
  return B.CreateZExt(B.CreateAnd(Differ, B.CreateFCmpOEQ(X, Y)), Bits);
}

static Value *orderHasMattered(IRBuilderBase &B, Value *Marks, Value *Result) {
  Value *IsZero =
      B.CreateFCmpOEQ(Result, Constant::getNullValue(Result->getType()));
  Value *HadTie = B.CreateAnd(B.CreateIsNotNull(Marks), IsZero);
  return B.CreateFreeze(B.CreateOr(B.CreateIsNeg(Marks), HadTie));
}

Value *weft::returnsSecond(IRBuilderBase &B, Intrinsic::ID Id, Value *First,
                           Value *Second) {
  if (!B.GetInsertBlock()->getModule()->getTargetTriple().isX86()) {
    Type *Bits = First->getType()->getWithNewType(
        B.getIntNTy(First->getType()->getScalarSizeInBits()));
    Value *Result =
        B.CreateBitCast(B.CreateBinaryIntrinsic(Id, First, Second), Bits);
    return B.CreateICmpNE(Result, B.CreateBitCast(First, Bits));
  }
  auto Beats = Id == Intrinsic::minnum ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT;
  // An operand that cannot be a NaN saves a test, and wins ties.
  if (isa<Constant, SIToFPInst, UIToFPInst>(Second))
    return B.CreateNot(B.CreateFCmp(Beats, First, Second));
  Value *IsBetter = B.CreateFCmp(Beats, Second, First);
  return B.CreateOr(IsBetter, B.CreateFCmpUNO(First, First));
}

unsigned PartialResult::sizeOf(const Reduction &All) {
  return All.size() +
         count_if(All, [](const Accumulator &A) { return A.Takes; });
}

PartialResult::PartialResult(Emitter &E, TaskletEmitter &Tasklets,
                             const Reduction &All, const Values &Iterators,
                             bool RerunIsCheap)
    : E(E), Tasklets(Tasklets), All(All), At{Iterators, 1, {}, 0},
      RerunIsCheap(RerunIsCheap) {
  Values Start;
  for (const Accumulator &A : All) {
    Initial.push_back(Tasklets.load(A.element(), At));
    Start.push_back(A.K == Accumulator::Fold ? ConstantExpr::getBinOpIdentity(
                                                   A.Operation, A.element().Ty)
                                             : Initial.back());
  }
  for (auto [Number, A] : enumerate(All))
    if (A.Takes) {
      Positions[Number] = Start.size();
      Value *First = Initial[Number];
      Start.push_back(
          !hasMarks(A) ? E.constant(Nowhere)
          : A.RestartsAtNaN
              ? markOfNaN(E.B, First)
              : E.B.getIntN(First->getType()->getScalarSizeInBits(), 0));
    }
  for (const Value *V : Start)
    Slots.push_back(E.stackSlot(V->getType()));
  setState(Start);
}

Values PartialResult::state() {
  Values State;
  for (AllocaInst *Slot : Slots)
    State.push_back(E.B.CreateLoad(Slot->getAllocatedType(), Slot));
  return State;
}

void PartialResult::setState(ArrayRef<Value *> State) {
  for (auto [V, Slot] : zip(State, Slots))
    E.B.CreateStore(V, Slot);
}

void PartialResult::withSlots(function_ref<void()> Body) {
  SaveAndRestore Outer(Tasklets.Promoted);
  for (auto [A, Slot] : zip(All, Slots))
    for (const Memlet *M : A.Uses)
      Tasklets.Promoted[{M, 0}] = Slot;
  Body();
}

Value *weft::prevails(IRBuilderBase &B, const Accumulator &A, Value *Old,
                      Value *New) {
  if (A.K == Accumulator::Last)
    return B.getTrue();
  if (A.K == Accumulator::Best) {
    auto Predicate = CmpInst::Predicate(A.Operation);
    Value *IsBetter = B.CreateCmp(Predicate, New, Old);
    if (!CmpInst::isOrdered(Predicate))
      return IsBetter;
    // Only a loop that lets a number replace a NaN has parts with both.
    Value *WasNaN = B.CreateFCmpUNO(Old, Old);
    return B.CreateOr(B.CreateAnd(WasNaN, B.CreateFCmpORD(New, New)), IsBetter);
  }
  return A.IsSwapped ? B.CreateNot(returnsSecond(B, A.Operation, New, Old))
                     : returnsSecond(B, A.Operation, Old, New);
}

void PartialResult::notePosition(unsigned Number, const Site &Now,
                                 Value *Position) {
  const Accumulator &A = All[Number];
  if (hasMarks(A) && !A.RestartsAtNaN)
    return;
  TaskletEmitter::Known Done;
  auto Evaluate = [&](const Expr *X) {
    return Tasklets.evaluate(*X, Now, Done);
  };
  Value *Takes;
  if (A.K == Accumulator::BestNumber) {
    Value *Old = Evaluate(A.Takes->Operands[A.IsSwapped]);
    Takes = prevails(E.B, A, Old, Evaluate(A.Takes->Operands[!A.IsSwapped]));
  } else {
    Takes = Evaluate(A.Takes);
  }
  AllocaInst *Slot = Slots[Positions.at(Number)];
  Value *Before = E.B.CreateLoad(Slot->getAllocatedType(), Slot);
  if (A.RestartsAtNaN) {
    Value *New = Evaluate(A.element().Owner->Value);
    Position = hasMarks(A) ? E.B.CreateOr(Before, markOfNaN(E.B, New))
                           : E.B.CreateSelect(E.B.CreateFCmpUNO(New, New),
                                              E.constant(Spoilt),
                                              E.max(Position, Before));
  }
  E.B.CreateStore(E.B.CreateSelect(Takes, Position, Before), Slot);
}

void PartialResult::run(Value *Position, function_ref<void()> Iteration) {
  auto Observe = [&](const Tasklet &T, const Site &Now) {
    for (auto [Number, A] : enumerate(All))
      if (A.Takes && A.element().Owner == &T)
        notePosition(Number, Now, Position);
  };
  SaveAndRestore<decltype(Tasklets.Observer)> Outer(Tasklets.Observer, Observe);
  withSlots(Iteration);
}

void PartialResult::join(ArrayRef<Value *> Other) {
  IRBuilder<> &B = E.B;
  Values Own = state(), Joined = Own;
  Values TakesOther(All.size());
  for (auto [N, A] : enumerate(All)) {
    if (A.K == Accumulator::Fold) {
      Joined[N] =
          B.CreateBinOp(Instruction::BinaryOps(A.Operation), Own[N], Other[N]);
    } else if (A.K == Accumulator::Extreme) {
      Joined[N] = B.CreateBinaryIntrinsic(A.Operation, Own[N], Other[N]);
    } else if (A.K == Accumulator::Flag) {
      Value *IsFinal = B.CreateICmpEQ(
          Other[N], ConstantInt::get(Other[N]->getType(), A.Operation));
      TakesOther[N] = B.CreateOr(IsFinal, B.CreateICmpEQ(Own[N], Initial[N]));
      // The initial value may itself be the final one.
      Value *WasFinal = B.CreateICmpEQ(
          Own[N], ConstantInt::get(Own[N]->getType(), A.Operation));
      TakesOther[N] = B.CreateAnd(TakesOther[N], B.CreateNot(WasFinal));
    } else if (A.K != Accumulator::Follower) {
      TakesOther[N] = prevails(E.B, A, Own[N], Other[N]);
    }
    if (!A.Takes)
      continue;
    unsigned P = Positions.at(N);
    if (hasMarks(A)) {
      Value *Tie = markOfTie(B, Own[N], Other[N]);
      Joined[P] = B.CreateOr(B.CreateOr(Own[P], Other[P]), Tie);
      continue;
    }
    Value *Resists = B.CreateNot(prevails(E.B, A, Other[N], Own[N]));
    TakesOther[N] = B.CreateSelect(B.CreateICmpSGT(Other[P], Own[P]),
                                   TakesOther[N], Resists);
    Joined[P] = B.CreateSelect(TakesOther[N], Other[P], Own[P]);
    if (Value *Latest = E.max(Own[P], Other[P]); A.RestartsAtNaN)
      Joined[P] = B.CreateSelect(B.CreateICmpEQ(Latest, E.constant(Spoilt)),
                                 Latest, Joined[P]);
  }
  for (auto [N, A] : enumerate(All))
    if (Value *Takes = TakesOther[A.K == Accumulator::Follower ? A.Leader : N])
      Joined[N] = B.CreateSelect(Takes, Other[N], Own[N]);
  setState(Joined);
}

void PartialResult::finish(function_ref<void()> RunAll) {
  Values Final = state();
  Value *IsSpoilt = nullptr;
  for (auto [N, A] : enumerate(All)) {
    if (A.K == Accumulator::Fold)
      Final[N] = E.B.CreateBinOp(Instruction::BinaryOps(A.Operation),
                                 Initial[N], Final[N]);
    if (!A.RestartsAtNaN && !hasMarks(A))
      continue;
    Value *Noted = Final[Positions.at(N)];
    Value *Own = hasMarks(A) ? orderHasMattered(E.B, Noted, Final[N])
                             : E.B.CreateICmpEQ(Noted, E.constant(Spoilt));
    IsSpoilt = IsSpoilt ? E.B.CreateOr(IsSpoilt, Own) : Own;
  }
  setState(Final);
  if (IsSpoilt)
    E.ifRarely(IsSpoilt, [&] {
      setState(Initial);
      withSlots(RunAll);
    });
  // The loop may never have written an accumulator that has not changed.
  for (auto [A, Old, New] : zip(All, Initial, state()))
    E.ifThen(E.B.CreateOr(E.B.CreateICmpNE(toBits(E.B, E.B.CreateFreeze(Old)),
                                           toBits(E.B, E.B.CreateFreeze(New))),
                          E.B.getInt1(A.element().Data->isTemporary())),
             [&, &A = A, New = New] { Tasklets.store(A.element(), At, New); });
}
