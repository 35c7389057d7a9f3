//===- MaskedFootprint.cpp - Bounds the reads under a padding test --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MaskedFootprint.h"

#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace weft;

/// The signed value of \p E, which for 64 bits is modulo 2^64, as addresses
/// are.
static std::optional<Polynomial> valueOf(Region &R, const Expr &E) {
  if (!E.Ty->isIntegerTy(32) && !E.Ty->isIntegerTy(64))
    return std::nullopt;
  if (E.K == Expr::Input) {
    const auto *Constant = dyn_cast<ConstantInt>(E.Origin);
    return Constant ? Polynomial(Constant->getSExtValue())
                    : Polynomial(R.parameter(E.Origin));
  }
  // offsetsOf() tests that counters fit in 32 bits.
  if (E.K == Expr::Index)
    return E.Position.terms().size() == 1 && E.Position.varies() &&
                   E.Position.isAffine() && E.Position.content() == 1
               ? std::optional(E.Position)
               : std::nullopt;
  const auto *I = dyn_cast_or_null<Instruction>(E.Origin);
  if (isa_and_present<SExtInst>(I))
    return valueOf(R, *E.Operands[0]);
  if (!isa_and_present<OverflowingBinaryOperator>(I) ||
      !isa<BinaryOperator>(I) || I->isShift() ||
      !(I->hasNoSignedWrap() || E.Ty->isIntegerTy(64)))
    return std::nullopt;
  std::optional<Polynomial> X = valueOf(R, *E.Operands[0]),
                            Y = valueOf(R, *E.Operands[1]);
  if (!X || !Y)
    return std::nullopt;
  return I->getOpcode() == Instruction::Add   ? *X + *Y
         : I->getOpcode() == Instruction::Sub ? *X - *Y
                                              : *X * *Y;
}

static bool isPlain(const Polynomial &P) {
  return P.isLinearInIterators() && !P.hasPiecewise() &&
         P.fitsIn(Region::ParameterBits);
}

void MaskedFootprint::findTests(Region &R, const Expr &Condition, bool Outcome,
                                std::vector<Test> &Tests) {
  ArrayRef<const Expr *> Operands = Condition.Operands;
  const auto *I = Condition.K == Expr::Operation
                      ? cast<Instruction>(Condition.Origin)
                      : nullptr;
  auto IsOpposite = [&](const Expr *E) {
    return E->Origin == ConstantInt::getBool(E->Ty, !Outcome);
  };
  if (Condition.K == Expr::Select || isa_and_present<SelectInst>(I)) {
    for (unsigned Arm : {1, 2})
      if (IsOpposite(Operands[3 - Arm])) {
        findTests(R, *Operands[0], Arm == 1, Tests);
        findTests(R, *Operands[Arm], Outcome, Tests);
      }
  } else if (I &&
             I->getOpcode() == (Outcome ? Instruction::And : Instruction::Or)) {
    for (const Expr *Operand : Operands)
      findTests(R, *Operand, Outcome, Tests);
  } else if (I && I->getOpcode() == Instruction::Xor &&
             Operands[1]->Origin == ConstantInt::getTrue(Condition.Ty)) {
    findTests(R, *Operands[0], !Outcome, Tests);
  }

  const auto *Compare = dyn_cast_or_null<ICmpInst>(I);
  if (!Compare || Compare->isEquality())
    return;
  CmpInst::Predicate Order =
      Outcome ? Compare->getPredicate() : Compare->getInversePredicate();
  bool Rises = ICmpInst::isLT(Order) || ICmpInst::isLE(Order);
  std::optional<Polynomial> Low = valueOf(R, *Operands[Rises ? 0 : 1]),
                            High = valueOf(R, *Operands[Rises ? 1 : 0]);
  if (!Low || !High || !isPlain(*Low) || !isPlain(*High) ||
      (Compare->isUnsigned() && High->varies()))
    return;
  Polynomial Premise = Compare->isUnsigned() ? *High : 0;
  Tests.push_back(
      {*High - *Low - int64_t(CmpInst::isStrictPredicate(Order)), Premise});
  if (Compare->isUnsigned())
    Tests.push_back({*Low, Premise});
}

MaskedFootprint::MaskedFootprint(Region &R, const Container &Data)
    : Data(Data) {
  std::vector<Memlet *> Uses = R.memletsOf(Data);
  for (const Memlet *M : Uses) {
    const Tasklet &T = *M->Owner;
    if (M->IsWrite || T.Opaque || !isPlain(M->Offset) || !Data.Tables.empty())
      break;
    Read Own{M->Offset, {}, {}};
    bool IsInMask = false;
    forEachNode(T.Mask, [&](const Expr &E) { IsInMask |= E.Source == M; });
    if (T.Mask && !IsInMask)
      findTests(R, *T.Mask, true, Own.Tests);
    forEachNode(T.Value, [&](const Expr &E) {
      if (E.Source == M && !E.Operands.empty())
        findTests(R, *E.Operands.front(), true, Own.Tests);
    });
    if (Own.Tests.empty())
      break;
    Own.Box = boundingBox(T.Domain);
    Reads.push_back(std::move(Own));
  }
  if (Reads.size() != Uses.size())
    Reads.clear();
}

static Polynomial varyingPart(const Polynomial &P) {
  Polynomial Part;
  for (const auto &[M, Coefficient] : P.terms())
    if (!M.empty() && M.back().varies())
      Part = Part + Polynomial(M, Coefficient);
  return Part;
}

/// The spans here include their ends.
static Span scaled(Emitter &E, Span Range, const Polynomial &Factor) {
  Value *Step = E.evaluate(Factor);
  Value *First = E.multiply(Range.Begin, Step),
        *Last = E.multiply(Range.End, Step);
  return {E.min(First, Last), E.max(First, Last)};
}

static Span rangeIn(Emitter &E, const Polynomial &P, ArrayRef<Interval> Box) {
  Value *Fixed = E.evaluate(P - varyingPart(P));
  Span Sum = {Fixed, Fixed};
  for (auto [Dim, Range] : enumerate(Box))
    if (Polynomial Factor = P.coefficient({Symbol::Iterator, unsigned(Dim)});
        !Factor.isZero()) {
      Span Own =
          scaled(E, {E.evaluate(Range.Min), E.evaluate(Range.Max)}, Factor);
      Sum = {E.add(Sum.Begin, Own.Begin), E.add(Sum.End, Own.End)};
    }
  return Sum;
}

/// Takes a multiple of each tested value out of the offset, and bounds that by
/// its tests.
Span MaskedFootprint::offsetsOf(Emitter &E, const Read &Access) const {
  Polynomial Rest = Access.Offset;
  Span Sum = {E.constant(0), E.constant(0)};
  Value *Fits = E.B.getTrue();
  for (const Interval &Range : Access.Box)
    for (const isl::pw_aff *Bound : {&Range.Min, &Range.Max})
      Fits =
          E.B.CreateAnd(E.B.CreateICmpULT(E.B.CreateAdd(E.evaluate(*Bound),
                                                        E.constant(INT32_MAX)),
                                          E.constant(UINT32_MAX)),
                        Fits);
  for (const Test &First : Access.Tests) {
    Polynomial Tested = varyingPart(First.Slack);
    if (Tested.isZero())
      continue;
    Symbol Iterator = Tested.terms().begin()->first.back();
    auto [Factor, Remainder] =
        Rest.coefficient(Iterator).divide(Tested.coefficient(Iterator));
    if (Factor.isZero() || !Remainder.isZero() ||
        !isPlain(Rest - Tested * Factor))
      continue;
    Rest = Rest - Tested * Factor;

    Span Range = rangeIn(E, Tested, Access.Box);
    for (const auto &[Slack, Premise] : Access.Tests) {
      auto Narrow = [&, &Premise = Premise](Value *&End, Value *Better) {
        End = E.B.CreateSelect(
            E.B.CreateAnd(Fits, E.B.CreateIsNotNeg(E.evaluate(Premise))),
            Better, End);
      };
      if (!(Slack - Tested).varies())
        Narrow(Range.Begin, E.max(Range.Begin, E.evaluate(Tested - Slack)));
      else if (!(Slack + Tested).varies())
        Narrow(Range.End, E.min(Range.End, E.evaluate(Slack + Tested)));
    }
    Range = scaled(E, Range, Factor);
    Sum = {E.add(Sum.Begin, Range.Begin), E.add(Sum.End, Range.End)};
  }
  Span Others = rangeIn(E, Rest, Access.Box);
  return {E.add(Sum.Begin, Others.Begin), E.add(Sum.End, Others.End)};
}

ByteRange MaskedFootprint::narrow(Emitter &E, ByteRange Loose) const {
  if (Reads.empty())
    return Loose;
  Span All = offsetsOf(E, Reads.front());
  for (const Read &Access : drop_begin(Reads)) {
    Span Own = offsetsOf(E, Access);
    All = {E.min(All.Begin, Own.Begin), E.max(All.End, Own.End)};
  }
  Value *Base = E.B.CreatePtrToInt(E.input(Data.Base), E.B.getInt64Ty());
  auto At = [&](Value *Element) {
    return E.min(
        E.max(E.add(Base, E.multiply(Element, Data.ElementBytes)), Loose.Begin),
        Loose.End);
  };
  return {At(All.Begin), At(E.add(All.End, 1))};
}
