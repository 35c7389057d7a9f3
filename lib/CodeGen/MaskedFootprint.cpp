//===- MaskedFootprint.cpp - Bounds the reads under a padding test --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/MaskedFootprint.h"

using namespace llvm;
using namespace weft;

static bool isPlain(const Polynomial &P) {
  return P.isLinearInIterators() && !P.hasPiecewise() &&
         P.fitsIn(Region::ParameterBits);
}

static std::optional<Polynomial> valueOf(Region &R, const Expr &E,
                                         std::vector<Polynomial> &Narrow);

/// Equal to \p E modulo 2^width.
static std::optional<Polynomial> bitsOf(Region &R, const Expr &E,
                                        std::vector<Polynomial> &Narrow) {
  if (E.K == Expr::Input) {
    const auto *Constant = dyn_cast<ConstantInt>(E.Origin);
    return Constant ? Polynomial(Constant->getSExtValue())
                    : Polynomial(R.parameter(E.Origin));
  }
  if (E.K == Expr::Index)
    return E.Position;
  unsigned Opcode =
      E.K == Expr::Operation ? cast<Instruction>(E.Origin)->getOpcode() : 0;
  if (Opcode == Instruction::SExt)
    return valueOf(R, *E.Operands[0], Narrow);
  if (Opcode == Instruction::Trunc && E.Operands[0]->Ty->isIntegerTy(64))
    return bitsOf(R, *E.Operands[0], Narrow);
  if (!is_contained<unsigned>(
          {Instruction::Add, Instruction::Sub, Instruction::Mul}, Opcode))
    return std::nullopt;
  std::optional<Polynomial> X = bitsOf(R, *E.Operands[0], Narrow),
                            Y = bitsOf(R, *E.Operands[1], Narrow);
  if (!X || !Y || !isPlain(*X) || !isPlain(*Y))
    return std::nullopt;
  return Opcode == Instruction::Add   ? *X + *Y
         : Opcode == Instruction::Sub ? *X - *Y
                                      : *X * *Y;
}

/// The signed value of \p E, provided that all in \p Narrow fit in 32 bits.
static std::optional<Polynomial> valueOf(Region &R, const Expr &E,
                                         std::vector<Polynomial> &Narrow) {
  std::optional<Polynomial> Bits =
      E.Ty->isIntegerTy(32) || E.Ty->isIntegerTy(64) ? bitsOf(R, E, Narrow)
                                                     : std::nullopt;
  if (!Bits || !isPlain(*Bits))
    return std::nullopt;
  if (E.Ty->isIntegerTy(32) && E.K != Expr::Input &&
      !is_contained(Narrow, *Bits))
    Narrow.push_back(*Bits);
  return Bits;
}

void MaskedFootprint::findTests(Region &R, const Expr &Condition, bool Outcome,
                                Read &Access) {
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
        findTests(R, *Operands[0], Arm == 1, Access);
        findTests(R, *Operands[Arm], Outcome, Access);
      }
  } else if (I &&
             I->getOpcode() == (Outcome ? Instruction::And : Instruction::Or)) {
    for (const Expr *Operand : Operands)
      findTests(R, *Operand, Outcome, Access);
  } else if (I && I->getOpcode() == Instruction::Xor &&
             Operands[1]->Origin == ConstantInt::getTrue(Condition.Ty)) {
    findTests(R, *Operands[0], !Outcome, Access);
  }

  const auto *Compare = dyn_cast_or_null<ICmpInst>(I);
  if (!Compare || Compare->isEquality())
    return;
  CmpInst::Predicate Order =
      Outcome ? Compare->getPredicate() : Compare->getInversePredicate();
  bool Rises = ICmpInst::isLT(Order) || ICmpInst::isLE(Order);
  std::optional<Polynomial> Low = valueOf(R, *Operands[Rises ? 0 : 1],
                                          Access.Narrow),
                            High = valueOf(R, *Operands[Rises ? 1 : 0],
                                           Access.Narrow);
  if (!Low || !High || (Compare->isUnsigned() && High->varies()))
    return;
  Polynomial Premise = Compare->isUnsigned() ? *High : 0;
  Access.Tests.push_back(
      {*High - *Low - int64_t(CmpInst::isStrictPredicate(Order)), Premise});
  if (Compare->isUnsigned())
    Access.Tests.push_back({*Low, Premise});
}

MaskedFootprint::MaskedFootprint(Region &R, const Container &Data)
    : Data(Data) {
  std::vector<Memlet *> Uses = R.memletsOf(Data);
  for (const Memlet *M : Uses) {
    const Tasklet &T = *M->Owner;
    if (M->IsWrite || !M->Origin || T.Opaque || !isPlain(M->Offset) ||
        !Data.Tables.empty())
      break;
    Read Own{M};
    bool IsInMask = false;
    forEachNode(T.Mask, [&](const Expr &E) { IsInMask |= E.Source == M; });
    if (T.Mask && !IsInMask)
      findTests(R, *T.Mask, true, Own);
    forEachNode(T.Value, [&](const Expr &E) {
      if (E.Source == M && !E.Operands.empty())
        findTests(R, *E.Operands.front(), true, Own);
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
  Polynomial Rest = Access.Source->Offset;
  Span Sum = {E.constant(0), E.constant(0)};
  Value *Fits = E.B.getTrue();
  for (const Polynomial &P : Access.Narrow) {
    Span Range = rangeIn(E, P, Access.Box);
    Fits = E.B.CreateAnd({Fits,
                          E.B.CreateICmpSGE(Range.Begin, E.constant(INT32_MIN)),
                          E.B.CreateICmpSLE(Range.End, E.constant(INT32_MAX))});
  }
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

std::optional<Span>
MaskedFootprint::valuesOf(Emitter &E, const Assumptions::NoWrap &Index) const {
  for (const Read &Access : Reads)
    if (const Memlet &M = *Access.Source;
        M.Origin->getParent() == Index.Block && M.Offset == Index.Index)
      return offsetsOf(E, Access);
  return std::nullopt;
}
