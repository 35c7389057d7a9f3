//===- TaskletEmitter.cpp - Emits a pure tasklet, scalar or widened -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/TaskletEmitter.h"

#include "VectorCall.h"

#include "weft/Analysis/MachineModel.h"
#include "weft/Analysis/Operations.h"
#include "weft/CodeGen/RowGuard.h"

#include "llvm/Analysis/VectorUtils.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;

static bool isVector(const Value *V) { return V->getType()->isVectorTy(); }

static Type *widened(Type *Ty, unsigned Width) {
  return Width > 1 ? FixedVectorType::get(Ty, Width) : Ty;
}

Value *TaskletEmitter::widen(Value *V, unsigned Width) {
  return Width == 1 || isVector(V) ? V : E.B.CreateVectorSplat(Width, V);
}

Value *TaskletEmitter::byLane(unsigned Width,
                              function_ref<Value *(unsigned)> Each) {
  Value *Vector = nullptr;
  for (unsigned Lane : seq(Width)) {
    Value *Element = Each(Lane);
    Vector = E.B.CreateInsertElement(
        Vector ? Vector : PoisonValue::get(widened(Element->getType(), Width)),
        Element, Lane);
  }
  return Vector;
}

Values TaskletEmitter::iteratorsOf(const Site &At, unsigned Lane) {
  Values Iterators = At.Iterators;
  for (auto [Iterator, Step] : zip(Iterators, At.LaneSteps))
    Iterator = E.add(Iterator, Step * Lane);
  return Iterators;
}

std::optional<Polynomial> TaskletEmitter::laneStep(const Polynomial &P,
                                                   const Site &At) const {
  Polynomial Step;
  for (auto [Dim, Move] : enumerate(At.LaneSteps)) {
    if (At.Width == 1 || Move == 0)
      continue;
    Symbol Iterator{Symbol::Iterator, unsigned(Dim)};
    Polynomial Factor = P.coefficient(Iterator);
    if (Factor.varies() || E.R.dependsOn(P - Factor * Iterator, Dim))
      return std::nullopt;
    Step = Step + Factor * Move;
  }
  return Step;
}

std::optional<int64_t> TaskletEmitter::laneStride(const Memlet &M,
                                                  const Site &At) const {
  auto Constant = [&](const Polynomial &P) {
    std::optional<Polynomial> Step = laneStep(P, At);
    return Step ? Step->asConstant() : std::nullopt;
  };
  if (!M.Data->isTemporary())
    return Constant(M.Offset);
  const TemporarySlot &Slot = Temporaries.at(M.Data);
  int64_t Stride = Slot.Width > 1 && At.Width > 1;
  for (unsigned Dim : Slot.Layout->Kept) {
    std::optional<int64_t> Step = Constant(M.Subscripts[Dim]);
    if (!Step || (*Step != 0 && Dim != Slot.Layout->Kept.back()))
      return std::nullopt;
    Stride += *Step * Slot.Width;
  }
  return Stride;
}

Value *TaskletEmitter::address(const Memlet &M, const Site &At, unsigned Lane) {
  Values Iterators = iteratorsOf(At, Lane);
  Type *Element = ArrayType::get(E.B.getInt8Ty(), M.Data->ElementBytes);
  if (!M.Data->isTemporary()) {
    Value *Base = Bases.empty() ? E.input(M.Data->Base) : Bases.at(M.Data);
    // Written like this, what two lanes both read is plainly the same.
    auto InLane = [&](const Polynomial &P) {
      std::optional<Polynomial> Step = laneStep(P, At);
      return Step ? E.evaluate(P + *Step * Lane, At.Iterators)
                  : E.evaluate(P, Iterators);
    };
    Polynomial InRow = M.Offset;
    for (auto [Level, Entry, Stride] :
         zip(M.Data->Tables, M.Subscripts, M.Data->Strides)) {
      LoadInst *Row = E.B.CreateAlignedLoad(
          E.B.getPtrTy(), entryAddress(E, Base, Level, InLane(Entry)),
          Align(1));
      E.tagUnwritten(*Row);
      Base = Row;
      InRow = InRow - Entry * Stride;
    }
    return E.B.CreateGEP(Element, Base, InLane(InRow));
  }

  const TemporarySlot &Slot = Temporaries.at(M.Data);
  Value *Index = Slot.Copies > 1 ? E.add(FirstCopy, At.Copy) : E.constant(0);
  for (auto [Dim, Range] : zip_equal(Slot.Layout->Kept, Slot.Layout->Box)) {
    Value *Subscript = E.evaluate(M.Subscripts[Dim], Iterators);
    Value *Outer = E.multiply(Index, E.extent(Range));
    Index = E.add(Outer, E.subtract(Subscript, E.evaluate(Range.Min)));
  }
  if (Slot.Width > 1) {
    Value *Outer = E.multiply(Index, Slot.Width);
    Index = E.add(Outer, E.add(FirstLane, Lane));
  }
  return E.B.CreateGEP(Element, Slot.Base, Index);
}

/// A vector of booleans is packed in memory, so temporaries hold whole bytes.
Type *TaskletEmitter::memoryType(const Memlet &M) {
  return M.Ty->isIntegerTy() && M.Data->isTemporary()
             ? E.B.getIntNTy(8 * M.Data->ElementBytes)
             : M.Ty;
}

/// A vector of long doubles would lie in memory without their padding.
static std::optional<int64_t> vectorStride(const Memlet &M,
                                           std::optional<int64_t> Stride) {
  return M.Ty->isX86_FP80Ty() && Stride != 0 ? std::nullopt : Stride;
}

static Align alignmentOf(const Memlet &M) {
  return M.Data->isTemporary()
             ? commonAlignment(Align(8), M.Data->ElementBytes)
             : commonAlignment(M.Alignment, M.Data->ElementBytes);
}

/// A masked gather is slow, and the stride of a window is nearly always one or
/// two, even where it is known only at run time.
Value *TaskletEmitter::loadApart(const Memlet &M, const Site &At, Value *Mask) {
  Type *Wide = widened(M.Ty, At.Width);
  auto Tagged = [&](Instruction *Access) {
    E.tagAccess(*Access, M.Data);
    return Access;
  };
  auto Gather = [&] {
    return Tagged(E.B.CreateMaskedGather(
        Wide,
        byLane(At.Width, [&](unsigned Lane) { return address(M, At, Lane); }),
        alignmentOf(M), Mask));
  };
  std::optional<Polynomial> Step = laneStep(M.Offset, At);
  if (!E.Host || !E.Host->HasMaskedMemory || !Step || !M.Data->Tables.empty() ||
      M.Ty->getPrimitiveSizeInBits() != 8 * uint64_t(M.Data->ElementBytes))
    return Gather();

  AllocaInst *Result = E.stackSlot(Wide);
  Value *Stride = E.evaluate(*Step);
  auto Try = [&](unsigned Guess, Emitter::Body Otherwise) {
    auto Load = [&] {
      // The elements between the lanes are masked off.
      SmallVector<int> Spread(size_t(Guess) * At.Width, int(At.Width));
      for (unsigned Lane : seq(At.Width))
        Spread[size_t(Guess) * Lane] = int(Lane);
      Value *Wanted = E.B.CreateShuffleVector(
          Mask, Constant::getNullValue(Mask->getType()), Spread);
      Value *Run =
          Tagged(E.B.CreateMaskedLoad(widened(M.Ty, Spread.size()),
                                      address(M, At), alignmentOf(M), Wanted));
      E.B.CreateStore(
          E.B.CreateShuffleVector(Run, createStrideMask(0, Guess, At.Width)),
          Result);
    };
    E.ifThen(E.B.CreateICmpEQ(Stride, E.constant(Guess)), Load, Otherwise);
  };
  Try(1, [&] { Try(2, [&] { E.B.CreateStore(Gather(), Result); }); });
  return E.B.CreateLoad(Wide, Result);
}

Value *TaskletEmitter::load(const Memlet &M, const Site &At, Value *Mask) {
  if (Value *V = Loaded.lookup(&M))
    return V;
  if (AllocaInst *Slot = Promoted.lookup({&M, At.Copy}))
    return E.B.CreateLoad(Slot->getAllocatedType(), Slot);
  Type *Ty = memoryType(M);
  Align Alignment = alignmentOf(M);
  auto Tagged = [&](Instruction *Access) {
    E.tagAccess(*Access, M.Data);
    if (isa<LoadInst>(Access) && Unchanging.contains(M.Data))
      Access->setMetadata(LLVMContext::MD_invariant_load,
                          MDNode::get(Ty->getContext(), {}));
    return Access;
  };
  auto LoadLane = [&](unsigned Lane) {
    return Tagged(E.B.CreateAlignedLoad(Ty, address(M, At, Lane), Alignment));
  };
  // Every element of a temporary may be read.
  if (M.Data->isTemporary())
    Mask = nullptr;
  std::optional<int64_t> Stride = vectorStride(M, laneStride(M, At));
  Type *Wide = widened(Ty, At.Width);
  Value *V;
  if (Mask && (At.Width == 1 || Stride == 0)) {
    if (isVector(Mask))
      Mask = E.B.CreateOrReduce(Mask);
    AllocaInst *Spare = E.stackSlot(Ty);
    Spare->setAlignment(std::max(Spare->getAlign(), Alignment));
    V = E.B.CreateAlignedLoad(Ty, E.B.CreateSelect(Mask, address(M, At), Spare),
                              Alignment);
  } else if (Mask && Stride == 1)
    V = Tagged(E.B.CreateMaskedLoad(Wide, address(M, At), Alignment, Mask));
  else if (Mask)
    V = loadApart(M, At, Mask);
  else if (Stride == 0)
    V = LoadLane(0);
  else if (Stride == 1)
    V = Tagged(E.B.CreateAlignedLoad(Wide, address(M, At), Alignment));
  else if (Stride == -1)
    V = E.B.CreateVectorReverse(Tagged(
        E.B.CreateAlignedLoad(Wide, address(M, At, At.Width - 1), Alignment)));
  else
    V = byLane(At.Width, LoadLane);
  return Ty == M.Ty ? V
                    : E.B.CreateTrunc(V, V->getType()->getWithNewType(M.Ty));
}

void TaskletEmitter::store(const Memlet &M, const Site &At, Value *V,
                           Value *Mask) {
  V = widen(V, At.Width);
  if (AllocaInst *Slot = Promoted.lookup({&M, At.Copy})) {
    if (IsInWave && V->getType()->isFloatingPointTy())
      V = E.B.CreateArithmeticFence(V, V->getType());
    E.B.CreateStore(V, Slot);
    return;
  }
  if (MayStore && !(M.Data->isTemporary() &&
                    Temporaries.at(M.Data).Layout->StackElements)) {
    SaveAndRestore<Value *> Condition(MayStore, nullptr);
    return E.ifThen(Condition.get(), [&] { store(M, At, V, Mask); });
  }
  // A plain store to a temporary can still become a register.
  if (Mask && M.Data->isTemporary()) {
    V = E.B.CreateSelect(Mask, V, widen(load(M, At), At.Width));
    Mask = nullptr;
  }
  V = E.B.CreateZExt(V, widened(memoryType(M), At.Width));
  Align Alignment = alignmentOf(M);
  auto Store = [&](Value *Part, unsigned Lane) {
    E.tagAccess(*E.B.CreateAlignedStore(Part, address(M, At, Lane), Alignment),
                M.Data);
  };
  std::optional<int64_t> Stride = vectorStride(M, laneStride(M, At));
  if (Mask && Stride == 1)
    E.tagAccess(*E.B.CreateMaskedStore(V, address(M, At), Alignment, Mask),
                M.Data);
  else if (Mask)
    E.tagAccess(*E.B.CreateMaskedScatter(
                    V,
                    byLane(At.Width,
                           [&](unsigned Lane) { return address(M, At, Lane); }),
                    Alignment, Mask),
                M.Data);
  else if (At.Width == 1 || Stride == 1)
    Store(V, 0);
  else if (Stride == -1)
    Store(E.B.CreateVectorReverse(V), At.Width - 1);
  else
    for (unsigned Lane : seq(At.Width))
      Store(E.B.CreateExtractElement(V, Lane), Lane);
}

Value *TaskletEmitter::index(const Expr &X, const Site &At) {
  auto AtLane = [&](unsigned Lane) {
    return E.B.CreateTrunc(E.evaluate(X.Position, iteratorsOf(At, Lane)), X.Ty);
  };
  std::optional<Polynomial> Step = laneStep(X.Position, At);
  if (!Step)
    return byLane(At.Width, AtLane);
  Value *First = AtLane(0);
  if (Step->isZero())
    return First;
  Value *Steps = widen(E.B.CreateTrunc(E.evaluate(*Step), X.Ty), At.Width);
  Value *Ramp = E.B.CreateMul(E.B.CreateStepVector(Steps->getType()), Steps);
  return E.B.CreateAdd(widen(First, At.Width), Ramp);
}

Value *TaskletEmitter::apply(const Expr &X, Values Operands, unsigned Width) {
  if (none_of(Operands, isVector))
    Width = 1;
  if (auto Function =
          E.Host && E.Host->Math ? E.Host->Math->find(X) : std::nullopt) {
    for (Value *&Operand : Operands)
      Operand = widen(Operand, Width);
    return callVectorFunction(E, *Function, Operands);
  }
  if (Width > 1 && !hasVectorForm(X))
    return byLane(Width, [&](unsigned Lane) {
      Values Own = Operands;
      for (Value *&Operand : Own)
        if (isVector(Operand))
          Operand = E.B.CreateExtractElement(Operand, Lane);
      return apply(X, Own, 1);
    });

  auto *Call = dyn_cast_or_null<CallInst>(X.Origin);
  Intrinsic::ID Id = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  for (auto [N, Operand] : enumerate(Operands))
    if (!Id || !isVectorIntrinsicWithScalarOpAtArg(Id, N, nullptr))
      Operand = widen(Operand, Width);
  if (X.K == Expr::Select)
    return E.B.CreateSelect(Operands[0], Operands[1], Operands[2]);
  if (isSquareRoot(X) && (Width > 1 || Errors.hasOnlySquareRoots()))
    return E.B.CreateUnaryIntrinsic(Intrinsic::sqrt, Operands[0], Call);
  if (Call && Width > 1)
    return E.B.CreateIntrinsic(widened(X.Ty, Width), Id, Operands,
                               isa<FPMathOperator>(Call) ? Call : nullptr);

  Instruction *Copy = cast<Instruction>(X.Origin)->clone();
  for (auto [N, Operand] : enumerate(Operands))
    Copy->setOperand(N, Operand);
  Copy->mutateType(widened(X.Ty, Width));
  Copy->dropUnknownNonDebugMetadata(LLVMContext::MD_fpmath);
  E.B.Insert(Copy);
  Copy->setDebugLoc(E.B.getCurrentDebugLocation());
  return Copy;
}

Value *TaskletEmitter::evaluate(const Expr &X, const Site &At, Known &Done,
                                Value *Mask) {
  if (Value *V = Done.lookup(&X))
    return V;
  Values Operands;
  for (const Expr *Operand : X.Operands)
    Operands.push_back(evaluate(*Operand, At, Done, Mask));
  if (X.K == Expr::Read && !Operands.empty()) {
    Value *Guard = widen(Operands.front(), At.Width);
    Mask = Mask ? E.B.CreateLogicalAnd(Mask, Guard) : Guard;
  }
  // A statement may span lines, and hold inlined calls.
  DebugLoc Statement = E.B.getCurrentDebugLocation();
  if (const auto *Own = dyn_cast_or_null<Instruction>(X.Origin);
      X.K == Expr::Operation && Own && Own->getDebugLoc())
    E.setLocation(Own->getDebugLoc());
  Value *V = X.K == Expr::Input   ? E.input(X.Origin)
             : X.K == Expr::Index ? index(X, At)
             : X.K == Expr::Read  ? load(*X.Source, At, Mask)
                                  : apply(X, Operands, At.Width);
  E.B.SetCurrentDebugLocation(Statement);
  return Done[&X] = V;
}

bool TaskletEmitter::canWiden(const Tasklet &T) const {
  if (T.SetsErrno && !Errors.hasOnlySquareRoots())
    return false;
  bool IsSafe = true;
  if (T.Mask)
    forEachNode(T.Value, [&](const Expr &X) {
      IsSafe &= isSpeculatable(X) || isSquareRoot(X);
    });
  return IsSafe;
}

Value *TaskletEmitter::compute(const Tasklet &T, const Site &At, Value *Mask) {
  Known Done;
  auto Result = [&] { return evaluate(*T.Value, At, Done, Mask); };
  if (!T.SetsErrno)
    return Result();
  for (const Expr *Operand : T.Value->Operands)
    evaluate(*Operand, At, Done, Mask);
  if (!Errors.hasOnlySquareRoots())
    return Errors.watch(T, At.Iterators, Worker, Result);
  if (!isSquareRoot(*T.Value))
    return Result();
  Value *Radicand = Done[T.Value->Operands.front()];
  Errors.checkRadicand(Mask ? widen(Radicand, At.Width) : Radicand, Mask,
                       Worker);
  return Result();
}

void TaskletEmitter::emit(const Tasklet &T, const Site &At) {
  E.setLocation(T.Location);
  Known Done;
  Value *Mask = T.Mask ? evaluate(*T.Mask, At, Done) : E.B.getTrue();
  if (isVector(Mask))
    store(T.write(), At, compute(T, At, Mask), Mask);
  else
    E.ifThen(Mask, [&] {
      if (Observer)
        Observer(T, At);
      store(T.write(), At, compute(T, At, nullptr));
    });
}
