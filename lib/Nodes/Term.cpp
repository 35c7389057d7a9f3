//===- Term.cpp - Formulas that patterns are matched against --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Term.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

/// Shared operands could make a chain exponentially long.
static constexpr unsigned DeepestChain = 8;

Chain Chain::varying() const {
  Chain Rest = *this;
  for (Terms *Side : {&Rest.Direct, &Rest.Inverse})
    erase_if(*Side, std::mem_fn(&Term::isFixed));
  return Rest;
}

static void addFactors(const Term &T, Terms &Direct, Terms &Inverse,
                       unsigned Depth) {
  auto Add = [&](unsigned N, bool IsInverse) {
    addFactors(T.operand(N), IsInverse ? Inverse : Direct,
               IsInverse ? Direct : Inverse, Depth - 1);
  };
  bool IsSquare = T.is("pow") && T.operand(1).isNumber(2);
  if (Depth == 0 || !(T.is("mul") || T.is("div") || T.is("neg") || IsSquare)) {
    if (!T.isNumber(1))
      Direct.push_back(&T);
    return;
  }
  Add(0, false);
  if (!T.is("neg"))
    Add(IsSquare ? 0 : 1, T.is("div"));
}

Chain nodes::factorsOf(const Term &T) {
  Chain C;
  addFactors(T, C.Direct, C.Inverse, DeepestChain);
  return C;
}

static bool isSameElement(const Term &Inner, const Term &T,
                          const Axes &Renamed) {
  Polynomial Offset = Inner.Offset;
  for (Axis From : set_intersection(Inner.Free, Renamed))
    for (Axis To : set_difference(T.Free, Inner.Free))
      if (Inner.stride(From) == T.stride(To))
        Offset = Offset.substitute({Symbol::Iterator, From},
                                   Polynomial::iterator(To));
  return Inner.Data == T.Data && Offset == T.Offset;
}

bool nodes::isAlike(const Term &Inner, const Term &T, const Axes &Renamed) {
  std::map<std::pair<const Term *, const Term *>, bool> Known;
  std::function<bool(const Term *, const Term *)> Alike = [&](const Term *A,
                                                              const Term *B) {
    if (A == B || A->K != B->K || A->Name != B->Name || A->isFixed())
      return A == B;
    if (A->K == Term::Element)
      return isSameElement(*A, *B, Renamed);
    auto [It, IsNew] = Known.try_emplace({A, B});
    if (IsNew)
      It->second = std::equal(A->Operands.begin(), A->Operands.end(),
                              B->Operands.begin(), B->Operands.end(), Alike) ||
                   (is_contained({"add", "mul", "min", "max"}, A->Name) &&
                    Alike(A->Operands[0], B->Operands[1]) &&
                    Alike(A->Operands[1], B->Operands[0]));
    return It->second;
  };
  return Alike(&Inner, &T);
}

const Term *nodes::baseOfSquare(const Term &T) {
  return (T.is("mul") && T.Operands[0] == T.Operands[1]) ||
                 (T.is("pow") && T.operand(1).isNumber(2))
             ? T.Operands[0]
             : nullptr;
}

/// The number of terms of \p Fold, or a bound that no program would divide by.
static double constantCount(const Term &Fold) {
  double Count = 1;
  for (auto [Own, Loop] : zip_equal(Fold.Loops, Fold.By->Loops))
    if (Fold.Folded.count(Own))
      Count *= double(Loop->MaxTrips.value_or(INT32_MAX));
  return Count;
}

/// A run-time integer is taken to be the count that it looks like.
static bool isCount(const Term &T) {
  if (T.K == Term::Invariant)
    return T.Ty->isIntegerTy() || isa<SIToFPInst, UIToFPInst>(T.Origin);
  return T.is("cast") ? !T.ReadsData || isCount(T.operand(0))
                      : T.folds("add") && T.each().isNumber(1);
}

const Term *nodes::sumOfMean(const Term &T) {
  Chain C = factorsOf(T);
  double Scale = 1;
  for (Terms *Side : {&C.Direct, &C.Inverse})
    erase_if(*Side, [&](const Term *Factor) {
      if (Factor->K == Term::Constant)
        Scale *= Side == &C.Direct ? Factor->Number : 1 / Factor->Number;
      return Factor->K == Term::Constant;
    });
  if (C.Direct.size() != 1 || !C.Direct.front()->folds("add"))
    return nullptr;
  const Term *Sum = C.Direct.front();
  constexpr double Rounding = 1e-4;
  bool Divides =
      C.Inverse.empty()
          ? std::abs(Scale * constantCount(*Sum) - 1) < Rounding
          : Scale == 1 && all_of(make_pointee_range(C.Inverse), isCount);
  return Divides && Sum != &T ? Sum : nullptr;
}

std::optional<Axis> nodes::densestAxis(const Polynomial &Offset) {
  for (const auto &[M, Coefficient] : Offset.terms())
    if (M.size() == 1 && M.front().K == Symbol::Iterator &&
        std::abs(Coefficient) == 1)
      return M.front().Index;
  return std::nullopt;
}

bool nodes::isCoarser(const Polynomial &A, const Polynomial &B) {
  auto Size = [](const Polynomial &P) {
    const auto &[Lead, Coefficient] = *P.terms().rbegin();
    return std::pair(Lead.size(), std::abs(Coefficient));
  };
  return !A.isZero() && !B.isZero() && Size(A) > Size(B);
}

void nodes::walk(const Term &Root, function_ref<bool(const Term &)> Visit) {
  SetVector<const Term *> Found;
  Found.insert(&Root);
  for (size_t N = 0; N < Found.size(); ++N)
    if (const Term *T = Found[N]; Visit(*T))
      Found.insert_range(T->Operands);
}
