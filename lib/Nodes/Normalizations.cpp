//===- Normalizations.cpp - Names softmax, layernorm and batchnorm --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

/// Whether \p Fold runs over \p X.
static bool isOver(const Term &Fold, const Term &X) {
  return isAlike(Fold.each(), X, Fold.Folded);
}

//   exp(x - max(x)) / sum(exp(x - max(x))), with or without the maximum
std::optional<Match> nodes::matchSoftmax(const Term &T) {
  Chain C = factorsOf(T);
  if (!C.hasShape(1, 1))
    return std::nullopt;
  const Term &Power = *C.Direct.front(), &Sum = *C.Inverse.front();
  if (!Power.is("exp") || !Sum.folds("add") || !isOver(Sum, Power))
    return std::nullopt;
  const Term *X = &Power.operand(0);
  if (X->is("sub") && X->operand(1).folds("max") &&
      isOver(X->operand(1), X->operand(0)))
    X = &X->operand(0);
  return Match{{"softmax", {}, {}}, {X}};
}

/// The x of x + epsilon.
static const Term *withoutEpsilon(const Term &T) {
  for (unsigned Side = 0; Side < 2 && T.is("add"); ++Side)
    if (T.operand(Side).isFixed())
      return T.Operands[1 - Side];
  return &T;
}

/// Removes from \p C a division by sqrt(v), and returns v.
static const Term *takeVariance(Chain &C) {
  if (C.Inverse.size() == 1) {
    const Term &Root = *withoutEpsilon(*C.Inverse.front());
    return Root.is("sqrt") ? withoutEpsilon(Root.operand(0)) : nullptr;
  }
  auto *Power = find_if(C.Direct, [](const Term *Factor) {
    return Factor->is("pow") && Factor->operand(1).isNumber(-0.5);
  });
  if (Power == C.Direct.end() || !C.Inverse.empty())
    return nullptr;
  const Term *Variance = withoutEpsilon((*Power)->operand(0));
  C.Direct.erase(Power);
  return Variance;
}

/// The sum in \p T, if that is the mean of the squares of \p X.
static const Term *meanSquareOf(const Term &T, const Term &X) {
  const Term *Sum = sumOfMean(T);
  const Term *Base = Sum ? baseOfSquare(Sum->each()) : nullptr;
  return Base && isAlike(*Base, X, Sum->Folded) ? Sum : nullptr;
}

/// The sum of squares in \p Variance, if that is the variance of x, and
/// \p Centred is x - mean(x).
static const Term *varianceOf(const Term &Variance, const Term &Centred) {
  const Term &X = Centred.operand(0), &Mean = Centred.operand(1);
  const Term *Sum = sumOfMean(Mean);
  if (!Sum || !isOver(*Sum, X))
    return nullptr;
  return Variance.is("sub") && baseOfSquare(Variance.operand(1)) == &Mean
             ? meanSquareOf(Variance.operand(0), X)
             : meanSquareOf(Variance, Centred);
}

/// Whether each result of \p Fold comes from one unbroken run of its data.
static bool foldsInnermost(const Term &Fold) {
  bool IsInnermost = true;
  walk(Fold.each(), [&](const Term &Part) {
    if (Part.K == Term::Element)
      for (Axis Folded : set_intersection(Part.Free, Fold.Folded))
        for (Axis Kept : set_difference(Part.Free, Fold.Folded))
          IsInnermost &= !isCoarser(Part.stride(Folded), Part.stride(Kept));
    return Part.K == Term::Apply;
  });
  return IsInnermost;
}

/// \p X is the factor that is normalised, and \p Others scale and shift it.
static std::optional<Match> matchStatistics(const Term &X, const Term &Variance,
                                            ArrayRef<const Term *> Others) {
  if (const Term *Squares = X.is("sub") ? varianceOf(Variance, X) : nullptr)
    return foldsInnermost(*Squares)
               ? Match{{"layernorm", {}, {}}, {X.Operands[0]}}
               : Match{{"batchnorm", {"training"}, {}}, {X.Operands[0]}};
  if (meanSquareOf(Variance, X))
    return Match{{"layernorm", {"root mean square"}, {}}, {&X}};
  if (!X.is("sub"))
    return std::nullopt;
  const Term &Data = X.operand(0), &Mean = X.operand(1);
  auto IsPerChannel = [&](const Term *T) {
    return T->K == Term::Element && T->Free == Mean.Free;
  };
  if (Mean.Free.size() == 1 && Data.Free.size() > 1 && IsPerChannel(&Mean) &&
      IsPerChannel(&Variance) && all_of(Others, IsPerChannel))
    return Match{{"batchnorm", {"inference"}, {}}, {&Data}};
  return std::nullopt;
}

//   (x - mean) / sqrt(variance + epsilon) * scale + shift
std::optional<Match> nodes::matchNormalization(const Term &T) {
  const Term *Product = &T;
  Terms Shift;
  for (unsigned Side = 0; Side < 2 && T.is("add"); ++Side)
    if (T.operand(Side).K == Term::Element &&
        T.operand(Side).Free.size() < T.Free.size()) {
      Shift = {T.Operands[Side]};
      Product = T.Operands[1 - Side];
    }
  Chain C = factorsOf(*Product).varying();
  const Term *Variance = takeVariance(C);
  for (size_t N = 0; Variance && N < C.Direct.size(); ++N) {
    Terms Others = C.Direct;
    Others.erase(Others.begin() + N);
    append_range(Others, Shift);
    if (all_of(Others, [](const Term *O) { return O->K == Term::Element; }))
      if (auto Found = matchStatistics(*C.Direct[N], *Variance, Others))
        return Found;
  }
  return std::nullopt;
}
