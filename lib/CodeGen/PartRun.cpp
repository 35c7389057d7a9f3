//===- PartRun.cpp - An opaque loop in parts ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   h[key[i]]++;      =>      if (key[i] is outside the window) widen it;
//                             copy[key[i]]++;
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/PartRun.h"

#include "weft/Runtime/PartsAbi.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace weft;

/// A part looks this often for a hit in another.
static constexpr int64_t IterationsPerLook = 1024;
static constexpr double InstructionsPerCycle = 4;

PartRun::PartRun(Emitter &E, const Tasklet &T, const FootprintMap &Footprints,
                 Value *Hit)
    : E(E), T(T), Body(*T.Opaque), Footprints(Footprints), Hit(Hit) {}

static int64_t elementBytes(const Fold &F) {
  return F.Identity->getType()->getScalarSizeInBits() / 8;
}

static Value *fieldOf(Emitter &E, Value *Record, size_t Offset) {
  return E.byteOffset(Record, E.constant(int64_t(Offset)));
}

static Value *loadInteger(Emitter &E, Value *Slot) {
  return E.B.CreateLoad(E.B.getInt64Ty(), Slot);
}

/// A record of the runtime's, with \p Fields of 64 bits each.
static Value *makeRecord(Emitter &E, ArrayRef<Value *> Fields) {
  Value *Record = E.stackSlot(ArrayType::get(E.B.getInt64Ty(), Fields.size()));
  for (auto [N, Field] : enumerate(Fields))
    E.B.CreateStore(Field, fieldOf(E, Record, N * sizeof(int64_t)));
  return Record;
}

static Value *combine(IRBuilderBase &B, const Fold &F, Value *Old, Value *New) {
  if (F.K == Fold::Binary)
    return B.CreateBinOp(Instruction::BinaryOps(F.Operation), Old, New);
  if (F.K == Fold::Extreme)
    return B.CreateBinaryIntrinsic(F.Operation, Old, New);
  return B.CreateSelect(B.CreateCmp(CmpInst::Predicate(F.Operation), New, Old),
                        New, Old);
}

const IrregularAccess &PartRun::accessOf(const Instruction &I) const {
  return *find_if(Body.Irregulars,
                  [&](const IrregularAccess &A) { return A.Access == &I; });
}

Value *PartRun::iteratorAt(Value *Number) {
  return E.B.CreateNSWAdd(Current->First,
                          T.Loops.front()->Direction > 0
                              ? Number
                              : E.subtract(E.add(Current->Count, -1), Number));
}

void PartRun::openWindows(Value *Records) {
  Windows.clear();
  for (size_t Family : seq(Body.Families.size())) {
    Type *Integer = E.B.getInt64Ty();
    Window W{fieldOf(E, E.B.CreateIntToPtr(Records, E.B.getPtrTy()),
                     Family * sizeof(WeftWindow)),
             E.stackSlot(Integer), E.stackSlot(Integer),
             E.stackSlot(E.B.getPtrTy())};
    E.B.CreateStore(E.constant(INT64_MAX), W.Begin);
    E.B.CreateStore(E.constant(0), W.End);
    Windows.push_back(W);
  }
}

void PartRun::include(unsigned Family, ByteRange Range) {
  const Window &W = Windows[Family];
  E.B.CreateStore(E.min(loadInteger(E, W.Begin), Range.Begin), W.Begin);
  E.B.CreateStore(E.max(loadInteger(E, W.End), Range.End), W.End);
}

static void noteRange(Emitter &E, Value *Record, Value *Begin, Value *End) {
  E.B.CreateStore(loadInteger(E, Begin),
                  fieldOf(E, Record, offsetof(WeftWindow, Begin)));
  E.B.CreateStore(loadInteger(E, End),
                  fieldOf(E, Record, offsetof(WeftWindow, End)));
}

/// The number of the element at \p Address, from the pointer \p Base.
static Value *indexOf(Emitter &E, const Fold &F, Value *Base, Value *Address) {
  return E.B.CreateAShr(E.subtract(Address, toBits(E.B, Base)),
                        Log2_64(elementBytes(F)), "", /*isExact=*/true);
}

void PartRun::reload(unsigned Family) {
  const Fold &F = *Body.Families[Family].Folds;
  const Window &W = Windows[Family];
  auto Field = [&](size_t Offset) {
    return loadInteger(E, fieldOf(E, W.Record, Offset));
  };
  Value *Base = E.input(F.Base);
  Value *First = indexOf(E, F, Base, Field(offsetof(WeftWindow, Begin)));
  Value *End = indexOf(E, F, Base, Field(offsetof(WeftWindow, End)));
  E.B.CreateStore(First, W.Begin);
  E.B.CreateStore(E.subtract(End, First), W.End);
  E.B.CreateStore(E.B.CreateIntToPtr(E.add(Field(offsetof(WeftWindow, Begin)),
                                           Field(offsetof(WeftWindow, Shift))),
                                     E.B.getPtrTy()),
                  W.Copy);
}

void PartRun::cover(BodyCopy &Copy, unsigned Family, ByteRange Range,
                    Value *IsOutside) {
  E.ifRarely(IsOutside, [&] {
    CallInst *Fits = emitOutlinedCall(E, "weft.widen", E.B.getInt64Ty(), [&] {
      E.B.CreateRet(E.call("weft_rt_widen", E.B.getInt64Ty(),
                           {Windows[Family].Record, Range.Begin, Range.End}));
    });
    // The loop around keeps its integer registers, and what it has loaded. With
    // preserve_all, x86 would lose the upper halves of its vectors.
    if (const Triple &Target = E.module().getTargetTriple();
        (Target.isX86() || Target.isAArch64()) &&
        // That prologue overwrites registers before any is saved.
        !Fits->getFunction()->hasFnAttribute("split-stack")) {
      Fits->setCallingConv(CallingConv::PreserveMost);
      Fits->getCalledFunction()->setCallingConv(CallingConv::PreserveMost);
    }
    Fits->addFnAttr(Attribute::Cold);
    Fits->addFnAttr(Attribute::WillReturn);
    E.tagAccess(*Fits, nullptr);
    Copy.failIf(E.B.CreateIsNull(Fits), Hit);
    reload(Family);
  });
}

/// An inner loop that walks along the array must be free of tests, so that LLVM
/// vectorises it. A copy without effects, which boils down to the loop's
/// bounds, widens the window first.
void PartRun::prepare(Value *Iterator, function_ref<void()> Iterate) {
  SmallVector<const IrregularAccess *> Linear;
  for (const AccessFamily &Family : Body.Families)
    if (Family.Folds)
      for (ArrayRef<Instruction *> Update : Family.Folds->Updates)
        if (accessOf(*Update.front()).LinearIn)
          Linear.push_back(&accessOf(*Update.front()));
  if (Linear.empty())
    return Iterate();
  BodyCopy Copy(E, T, Iterator);
  Copy.skipExitTest();
  Current->Test(Copy);
  for (const IrregularAccess *A : Linear)
    Copy.withRangeOf(*A, [&](ByteRange Range) {
      const Fold &F = *Body.Families[A->Family].Folds;
      const Window &W = Windows[A->Family];
      auto IsOutside = [&](Value *Address) {
        Value *Index = indexOf(E, F, Copy[F.Base], Address);
        Value *Offset = E.subtract(Index, loadInteger(E, W.Begin));
        return E.B.CreateICmpUGE(Offset, loadInteger(E, W.End));
      };
      Value *StartsOutside = IsOutside(Range.Begin);
      cover(Copy, A->Family, Range,
            E.B.CreateOr(StartsOutside,
                         IsOutside(E.add(Range.End, -elementBytes(F)))));
    });
  Copy.dropEffects();
  E.ifThen(E.B.CreateNot(isSet(E, Hit)), Iterate);
}

void PartRun::divert(BodyCopy &Copy) {
  IRBuilder<> &B = E.B;
  for (const IrregularAccess &A : Body.Irregulars)
    if (const AccessFamily &Own = Body.Families[A.Family];
        !Own.Folds && (Own.IsTracked || Own.IsDeferred))
      Copy.withRangeOf(A, [&](ByteRange Range) { include(A.Family, Range); });

  for (auto [Number, Family] : enumerate(Body.Families)) {
    if (!Family.Folds)
      continue;
    const Fold &F = *Family.Folds;
    const Window &W = Windows[Number];
    // A part's own total may overflow where the whole does not.
    for (const Instruction *I : F.Arithmetic)
      Copy.of(*I).dropPoisonGeneratingFlags();
    for (ArrayRef<Instruction *> Update : F.Updates) {
      Instruction &First = Copy.of(*Update.front());
      Value *Element = nullptr;
      Copy.before(First, [&, Number = Number] {
        Value *Address = toBits(B, getLoadStorePointerOperand(&First));
        Value *Index = indexOf(E, F, Copy[F.Base], Address);
        auto Offset = [&] {
          return E.subtract(Index, loadInteger(E, W.Begin));
        };
        if (!accessOf(*Update.front()).LinearIn)
          cover(Copy, Number, {Address, E.add(Address, elementBytes(F))},
                B.CreateICmpUGE(Offset(), loadInteger(E, W.End)));
        Element =
            B.CreateInBoundsGEP(F.Identity->getType(),
                                B.CreateLoad(B.getPtrTy(), W.Copy), Offset());
      });
      for (const Instruction *Access : Update) {
        Instruction &Own = Copy.of(*Access);
        Own.setOperand(Own.getNumOperands() - 1, Element);
        E.tagAccess(Own, nullptr);
      }
    }
  }

  for (auto [S, Slot] : zip_equal(Body.Totals, Totals))
    Copy.before(Copy.of(*E.R.Nest.getLoopLatch()->getTerminator()),
                [&, &S = S, Slot = Slot] {
                  const Fold &F = *Body.Families[S.Family].Folds;
                  Value *Sum = combine(
                      B, F, B.CreateLoad(S.Phi->getType(), Slot), Copy[S.Next]);
                  if (F.dependsOnOrder())
                    cast<Instruction>(Sum)->setHasAllowReassoc(true);
                  B.CreateStore(Sum, Slot);
                });
}

/// Puts a part's totals into their windows, where there is always room.
void PartRun::handInTotals() {
  for (auto [S, Slot] : zip_equal(Body.Totals, Totals)) {
    Value *Record = Windows[S.Family].Record;
    Value *Address = toBits(E.B, E.input(S.Slot));
    E.call("weft_rt_widen", E.B.getInt64Ty(),
           {Record, Address, E.add(Address, 1)});
    Value *Shift =
        loadInteger(E, fieldOf(E, Record, offsetof(WeftWindow, Shift)));
    E.B.CreateStore(E.B.CreateLoad(S.Phi->getType(), Slot),
                    E.B.CreateIntToPtr(E.add(Address, Shift), E.B.getPtrTy()));
  }
}

Task PartRun::emitSample() {
  return emitTask(E, 4, [&](ArrayRef<Value *> Arguments) {
    E.function().addFnAttr(Attribute::OptimizeForSize);
    openWindows(Arguments[3]);
    BodyCopy Copy(E, T, iteratorAt(Arguments[0]));
    Current->Test(Copy);
    for (const AccessFamily &Family : Body.Families)
      if (Family.Folds)
        for (ArrayRef<Instruction *> Update : Family.Folds->Updates) {
          IrregularAccess Each = accessOf(*Update.front());
          Each.LinearIn = nullptr;
          Copy.withRangeOf(Each, [&](ByteRange Range) {
            include(Each.Family, Range);
            Value *Updates = fieldOf(E, Windows[Each.Family].Record,
                                     offsetof(WeftWindow, Updates));
            E.B.CreateStore(E.add(loadInteger(E, Updates), 1), Updates);
          });
        }
    Copy.dropEffects();
    for (const Window &W : Windows)
      noteRange(E, W.Record, W.Begin, W.End);
  });
}

/// LLVM unrolls no loop that holds a call, however rarely that is made.
static void unrollLightLoops(Emitter &E) {
  constexpr unsigned Copies = 4, MostInstructions = 128;
  // The analyses need each block to end.
  Instruction *End = E.B.CreateUnreachable();
  DominatorTree DT(E.function());
  LoopInfo Loops(DT);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    size_t Size = 0;
    bool Widens = false;
    for (const BasicBlock *BB : L->blocks())
      for (const Instruction &I : *BB) {
        ++Size;
        Widens |=
            isa<CallInst>(I) && cast<CallInst>(I).hasFnAttr(Attribute::Cold);
      }
    if (L->isInnermost() && Widens && Size <= MostInstructions && E.R.MayUnroll)
      addStringMetadataToLoop(L, "llvm.loop.unroll.count", Copies);
  }
  End->eraseFromParent();
}

Task PartRun::emitRun() {
  return emitTask(E, 4, [&](ArrayRef<Value *> Arguments) {
    openWindows(Arguments[3]);
    for (auto [Number, Family] : enumerate(Body.Families))
      if (Family.Folds)
        reload(Number);
    for (const OpaqueBody::Total &S : Body.Totals)
      E.B.CreateStore(Body.Families[S.Family].Folds->Identity,
                      Totals.emplace_back(E.stackSlot(S.Phi->getType())));
    auto Iterate = [&](Value *Begin, Value *End) {
      E.forRange(Begin, End, E.constant(1), LoopHint::None, [&](Value *Number) {
        Current->Iterate(iteratorAt(Number), Arguments[2]);
      });
    };
    if (Current->MustFinish)
      Iterate(Arguments[0], Arguments[1]);
    else
      E.forRange(
          Arguments[0], Arguments[1], IterationsPerLook, [&](Value *Begin) {
            E.ifThen(E.B.CreateNot(isSet(E, Hit)), [&] {
              Iterate(Begin,
                      E.min(E.add(Begin, IterationsPerLook), Arguments[1]));
            });
          });
    unrollLightLoops(E);
    handInTotals();
    for (auto [Family, W] : zip_equal(Body.Families, Windows))
      if (!Family.Folds)
        noteRange(E, W.Record, W.Begin, W.End);
  });
}

/// An element that no update has changed may not be there, or be another
/// thread's, or be read-only.
Task PartRun::emitJoin(const Fold &F) {
  IRBuilder<> &B = E.B;
  auto *Ty = FixedVectorType::get(F.Identity->getType(),
                                  WeftJoinBytes / 2 / elementBytes(F));
  auto Differs = [&](Value *X, Value *Y) {
    Type *Bits = VectorType::getInteger(Ty);
    return B.CreateICmpNE(B.CreateBitCast(X, Bits), B.CreateBitCast(Y, Bits));
  };
  Value *Identities = B.CreateVectorSplat(Ty->getElementCount(), F.Identity);
  Align Alignment(elementBytes(F));
  return emitTask(E, 3, [&](ArrayRef<Value *> Arguments) {
    E.forRange(E.constant(0), Arguments[2], WeftJoinBytes / 2, [&](Value *At) {
      auto In = [&](Value *Array) {
        return E.byteOffset(B.CreateIntToPtr(Array, B.getPtrTy()), At);
      };
      Value *Target = In(Arguments[0]);
      Value *New = B.CreateAlignedLoad(Ty, In(Arguments[1]), Alignment);
      Value *Touched = Differs(New, Identities);
      auto JoinSome = [&] {
        E.ifThen(B.CreateOrReduce(Touched), [&] {
          Value *Old =
              B.CreateMaskedLoad(Ty, Target, Alignment, Touched, Identities);
          Value *Joined = combine(B, F, Old, New);
          B.CreateMaskedStore(Joined, Target, Alignment,
                              B.CreateAnd(Touched, Differs(Joined, Old)));
        });
      };
      // A minimum or maximum may have been updated without a store.
      if (F.K != Fold::Binary)
        return JoinSome();
      E.ifThen(
          B.CreateAndReduce(Touched),
          [&] {
            Value *Old = B.CreateAlignedLoad(Ty, Target, Alignment);
            B.CreateAlignedStore(combine(B, F, Old, New), Target, Alignment);
          },
          JoinSome);
    });
  });
}

/// Returns the WeftFamily records, and sets \p Spans to those that they name.
Value *PartRun::describeFamilies(Value *&Spans) {
  Value *Zero = E.constant(0);
  SetVector<const Container *> Fixed;
  Values Fields;
  for (auto [Number, Family] : enumerate(Body.Families)) {
    uint64_t Avoids = 0;
    for (unsigned Other : Family.Avoids)
      Avoids |= uint64_t(1) << Other;
    for (const IrregularAccess &A : Body.Irregulars)
      if (A.Family == Number && Family.IsWritten)
        for (const Container *Data : A.MayHit) {
          Fixed.insert(Data);
          Avoids |= uint64_t(1) << (Body.Families.size() +
                                    (find(Fixed, Data) - Fixed.begin()));
        }
    if (const std::optional<Fold> &F = Family.Folds) {
      Task Join = emitJoin(*F);
      APInt Identity = cast<ConstantInt>(toBits(E.B, F->Identity))->getValue();
      Fields.append({Join.Entry, Join.Context, E.input(F->Base),
                     E.constant(elementBytes(*F)),
                     E.B.getInt(APInt::getSplat(
                         64, Identity.trunc(8 * elementBytes(*F))))});
    } else {
      Fields.append(offsetof(WeftFamily, Avoids) / sizeof(int64_t), Zero);
    }
    Fields.push_back(E.B.getInt64(Avoids));
  }
  Values Bounds(Body.Families.size() * sizeof(WeftSpan) / sizeof(int64_t),
                Zero);
  for (const Container *Data : Fixed)
    Bounds.append({Footprints.at(Data).Begin, Footprints.at(Data).End, Zero});
  Spans = makeRecord(E, Bounds);
  return makeRecord(E, Fields);
}

Value *PartRun::emit(const Loop &L) {
  Current = &L;
  for (const OpaqueBody::Total &S : Body.Totals)
    E.B.CreateStore(S.Start, E.input(S.Slot));
  bool Folds = Body.InstructionsPerUpdate > 0;
  Constant *Null = ConstantPointerNull::get(E.B.getPtrTy());
  Task Sample = Folds ? emitSample() : Task{nullptr, Null};
  Task Run = emitRun();
  Value *Spans = nullptr, *Families = describeFamilies(Spans);
  double Cycles = (Folds ? Body.InstructionsPerUpdate : Body.Instructions) /
                  InstructionsPerCycle;
  int64_t Flags = (Body.HasInnerLoops ? int64_t(WeftUneven) : 0) |
                  (Body.reordersSums() ? int64_t(WeftFixedParts) : 0) |
                  (L.IgnoresCost ? int64_t(WeftAlwaysInParts) : 0) |
                  (L.MustFinish ? int64_t(WeftHasOutputs) : 0);
  Value *Record = makeRecord(
      E, {Folds ? Sample.Entry : Null, Sample.Context, Run.Entry, Run.Context,
          L.Count, E.constant(int64_t(Cycles * CycleFraction)), L.Workers,
          E.constant(Flags), Families,
          E.constant(int64_t(Body.Families.size())), Spans, Hit});
  return E.B.CreateIsNotNull(
      E.call("weft_rt_run_parts", E.B.getInt64Ty(), Record));
}
