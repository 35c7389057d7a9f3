//===- Unfolder.cpp - Turns tasklets into terms ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Unfolder.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

static constexpr int MostSteps = 2000;
/// More than any nest has loops.
static constexpr unsigned AxesPerTasklet = 16;

static Axis foldedAxis(const Tasklet &T, unsigned Dim) {
  return (T.Id + 1) * AxesPerTasklet + Dim;
}

static Polynomial onAxes(const Polynomial &P, ArrayRef<Axis> Loops) {
  Polynomial Result = P;
  for (auto [Dim, Own] : enumerate(Loops))
    Result =
        Result + P.coefficient({Symbol::Iterator, unsigned(Dim)}) *
                     (Polynomial::iterator(Own) - Polynomial::iterator(Dim));
  return Result;
}

/// A temporary has subscripts and no offset.
static ArrayRef<Polynomial> addressOf(const Memlet &M) {
  return M.Data->isTemporary() ? ArrayRef(M.Subscripts) : ArrayRef(M.Offset);
}

bool nodes::alignLoops(const Memlet &Write, SmallVectorImpl<Axis> &Loops,
                       const Memlet &Read, ArrayRef<Axis> ReadLoops) {
  auto Pairs = zip_equal(addressOf(Write), addressOf(Read));
  for (unsigned Dim : seq<unsigned>(Loops.size(), Write.Owner->depth())) {
    Axis Own = foldedAxis(*Write.Owner, Dim);
    for (auto [Written, Wanted] : Pairs) {
      Polynomial Stride = Written.coefficient({Symbol::Iterator, Dim});
      for (auto [Other, Candidate] : enumerate(ReadLoops))
        if (!Stride.isZero() && !is_contained(Loops, Candidate) &&
            Stride == Wanted.coefficient({Symbol::Iterator, unsigned(Other)}))
          Own = Candidate;
    }
    Loops.push_back(Own);
  }
  return all_of(Pairs, [&](auto Pair) {
    return onAxes(std::get<0>(Pair), Loops) ==
           onAxes(std::get<1>(Pair), ReadLoops);
  });
}

const Term *Unfolder::apply(Term T) {
  auto DoesNothing = [](const Term *Arm) {
    return Arm->isFixed() || Arm->K == Term::Carried;
  };
  // Padding is a trait of a fold, and no part of its terms.
  if (IsGuarded && T.Name == "select" && !T.operand(0).ReadsData)
    for (unsigned Arm : {1, 2})
      if (DoesNothing(T.Operands[Arm]) && T.operand(3 - Arm).ReadsData &&
          T.operand(3 - Arm).K != Term::Carried) {
        *IsGuarded = true;
        return T.Operands[3 - Arm];
      }
  return Pool.apply(std::move(T));
}

const Term *Unfolder::input(const Value &V) {
  Term T;
  T.K = Term::Constant;
  T.Ty = V.getType();
  const auto *I = dyn_cast<Instruction>(&V);
  if (const auto *Real = dyn_cast<ConstantFP>(&V)) {
    APFloat Value = Real->getValueAPF();
    bool IsInexact;
    Value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                  &IsInexact);
    T.Number = Value.convertToDouble();
  } else if (const auto *Whole = dyn_cast<ConstantInt>(&V)) {
    T.Number = Whole->getValue().roundToDouble(Whole->getBitWidth() > 1);
  } else if (I && (I->isUnaryOp() || (I->getOpcode() == Instruction::FDiv &&
                                      isa<Constant>(I->getOperand(0))))) {
    T.K = Term::Apply;
    T.Name = I->isUnaryOp() ? "neg" : "div";
    for (const Value *Operand : I->operands())
      T.Operands.push_back(input(*Operand));
  } else {
    T.K = Term::Invariant;
    T.Origin = &V;
  }
  return Pool.get(std::move(T));
}

const Term *Unfolder::unfold(const Expr &E, const Instance &At, Known &Done) {
  if (const Term *Found = Done.lookup(&E))
    return Found;
  if (--StepsLeft < 0)
    return Pool.leaf(Term::Unknown);
  Term T;
  T.Ty = E.Ty;
  T.By = At.T;
  const Term *Result;
  if (E.K == Expr::Input) {
    Result = input(*E.Origin);
  } else if (E.K == Expr::Read) {
    Result = before(*E.Source, At);
  } else if (E.K == Expr::Index) {
    T.K = Term::Position;
    T.Offset = onAxes(E.Position, At.Loops);
    for (auto [Dim, Own] : enumerate(At.Loops))
      if (R.dependsOn(E, Dim))
        T.Free.insert(Own);
    Result = Pool.get(std::move(T));
  } else {
    T.Name = operationOf(E);
    T.Origin = E.Origin;
    for (const Expr *Operand : E.Operands)
      T.Operands.push_back(unfold(*Operand, At, Done));
    Result = apply(std::move(T));
  }
  return Done[&E] = Result;
}

/// What \p M finds if no tasklet has written its element.
const Term *Unfolder::initial(const Memlet &M, const Instance &At) {
  if (M.Data->isTemporary())
    return Pool.leaf(M.Subscripts.size() == M.Data->PrivateDepth
                         ? Term::Unset
                         : Term::Unknown);
  if (M.Offset.hasPiecewise())
    return Pool.leaf(Term::Unknown);
  Term T;
  T.K = Term::Element;
  T.Ty = M.Ty;
  T.Data = M.Data;
  T.Offset = onAxes(M.Offset, At.Loops);
  return Pool.get(std::move(T));
}

/// What \p Writer leaves for \p M, or null if it writes elsewhere.
const Term *Unfolder::fromWriter(const Tasklet &Writer, const Memlet &M,
                                 const Instance &At) {
  unsigned Shared = commonDepth(Writer, *At.T);
  Instance From{&Writer, to_vector(ArrayRef(At.Loops).take_front(Shared))};
  if (!alignLoops(Writer.write(), From.Loops, M, At.Loops))
    return nullptr;
  Axes Folded;
  for (unsigned Dim : seq(Shared, Writer.depth()))
    if (!R.dependsOn(Writer.write(), Dim))
      Folded.insert(From.Loops[Dim]);
  const Term *Value = written(From, Folded);
  if (Shared < Writer.depth() ||
      withRank(At.T->Domain, Shared).is_subset(Writer.Domain).is_true())
    return Value;

  // An affine condition has gone into the writer's domain.
  Term Test, Choice;
  Test.K = Term::Position;
  Test.Number = Writer.Id;
  Choice.Name = "select";
  Choice.Ty = M.Ty;
  Choice.By = &Writer;
  Choice.Operands = {Pool.get(std::move(Test)), Value,
                     before(Writer.write(), From)};
  return apply(std::move(Choice));
}

/// What the element of \p M holds just before the instance \p At.
const Term *Unfolder::before(const Memlet &M, const Instance &At) {
  if (--StepsLeft < 0)
    return Pool.leaf(Term::Unknown);
  const Term *Value = nullptr;
  // The loops from Outer to Inner hold a later write, and not the last earlier.
  unsigned Outer = 0, Inner = 0;
  std::vector<Memlet *> Uses = R.memletsOf(*M.Data);
  for (const Memlet *Write : reverse(Uses)) {
    const Tasklet &Writer = *Write->Owner;
    unsigned Shared = commonDepth(Writer, *At.T);
    if (!Write->IsWrite)
      continue;
    if (Writer.Id >= At.T->Id) {
      SmallVector<Axis> Loops(ArrayRef(At.Loops).take_front(Shared));
      if (Shared > 0 && !alignLoops(*Write, Loops, M, At.Loops))
        return Pool.leaf(Term::Unknown);
      Inner = std::max(Inner, Shared);
      continue;
    }
    Value = fromWriter(Writer, M, At);
    if (!Value)
      return Pool.leaf(Term::Unknown);
    Outer = Shared;
    break;
  }
  Value = Value ? Value : initial(M, At);
  if (Inner <= Outer || all_of(seq(Outer, Inner), [&](unsigned Dim) {
        return R.dependsOn(M, Dim);
      }))
    return Value;
  Term T;
  T.K = Term::Carried;
  T.Data = M.Data;
  T.Depth = Outer;
  T.Operands = {Value};
  return Pool.get(std::move(T));
}

/// What repeating \p Step along \p Folded comes to.
const Term *Unfolder::fold(const Instance &At, const Term &Step, Axes Folded) {
  if (Step.K != Term::Apply || Step.Operands.size() != 2 ||
      !is_contained({"add", "sub", "mul", "min", "max", "and", "or", "xor"},
                    Step.Name))
    return Pool.leaf(Term::Unknown);
  unsigned Side = !Step.is("sub") && Step.operand(1).K == Term::Carried;
  const Term &Old = Step.operand(Side), &Each = Step.operand(1 - Side);
  if (Old.K != Term::Carried || Old.Data != At.T->write().Data ||
      Each.IsCarried)
    return Pool.leaf(Term::Unknown);
  for (Axis Outside : ArrayRef(At.Loops).take_front(Old.Depth))
    Folded.erase(Outside);
  Term T;
  T.K = Term::Fold;
  T.Name = Step.is("sub") ? "add" : Step.Name;
  T.Ty = At.T->write().Ty;
  T.Origin = Step.Origin;
  T.By = At.T;
  T.Operands = {&Old.start(), &Each};
  T.Folded = std::move(Folded);
  T.Loops = At.Loops;
  T.IsGuarded = *IsGuarded;
  return Pool.get(std::move(T));
}

/// What \p At leaves in its element, once it has run all along \p Folded.
const Term *Unfolder::written(const Instance &At, const Axes &Folded) {
  bool HasGuard = false;
  SaveAndRestore Guard(IsGuarded, Folded.empty() ? IsGuarded : &HasGuard);
  Known Done;
  const Term *Value = unfold(*At.T->Value, At, Done);
  if (At.T->Mask) {
    Term Choice;
    Choice.Name = "select";
    Choice.Ty = At.T->Value->Ty;
    Choice.By = At.T;
    Choice.Operands = {unfold(*At.T->Mask, At, Done), Value,
                       before(At.T->write(), At)};
    Value = apply(std::move(Choice));
  }
  if (Folded.empty())
    return Value;
  if (Value->IsCarried)
    return fold(At, *Value, Folded);
  // A loop that only repeats the same assignment changes nothing.
  return none_of(Folded, [&](Axis A) { return Value->Free.count(A); })
             ? Value
             : Pool.leaf(Term::Unknown);
}

const Term &Unfolder::resultOf(const Tasklet &T) {
  StepsLeft = MostSteps;
  Instance At{&T, {}};
  Axes Folded;
  for (unsigned Dim : seq(T.depth())) {
    bool Moves = R.dependsOn(T.write(), Dim);
    At.Loops.push_back(Moves ? Dim : foldedAxis(T, Dim));
    if (!Moves)
      Folded.insert(At.Loops.back());
  }
  return *written(At, Folded);
}
