//===- Delinearize.cpp - Recovers subscripts from flat offsets ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Delinearize.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>
#include <set>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// A smaller factor is taken for part of a subscript, as in a[2 * i].
static constexpr int64_t ShortestRow = 8;

static const Monomial &leadOf(const Polynomial &P) {
  return P.terms().rbegin()->first;
}

static int64_t leadCoefficient(const Polynomial &P) {
  return P.terms().rbegin()->second;
}

/// The factors of the varying symbols, without sign and loop step.
static std::vector<Polynomial> factorsOf(const FlatAccess &Access) {
  std::map<Symbol, Polynomial> BySymbol;
  for (const auto &[M, C] : Access.Offset.terms())
    if (!M.empty() && M.back().varies())
      BySymbol.try_emplace(M.back(), Access.Offset.coefficient(M.back()));
  std::vector<Polynomial> Factors;
  for (auto &[S, Factor] : BySymbol) {
    int64_t Step = S.K == Symbol::Iterator && S.Index < Access.Loops.size()
                       ? Access.Loops[S.Index]->Step
                       : 1;
    if (Factor.content() % Step != 0)
      Step = 1;
    Factors.push_back(
        Factor.divide(leadCoefficient(Factor) < 0 ? -Step : Step).first);
  }
  return Factors;
}

static void addConstantStride(std::vector<int64_t> &Strides, int64_t New) {
  for (int64_t &Old : Strides) {
    auto [Small, Large] = std::minmax(Old, New);
    if (Large % Small != 0)
      return;
    if (Large / Small < ShortestRow) {
      Old = Small;
      return;
    }
  }
  Strides.push_back(New);
}

/// In x[t * 3 * c + c + h * size + i], the row has three parts of c elements.
/// Left in the last subscript, c would run past the rows of length size.
static bool hasParts(const Polynomial &Stride, ArrayRef<FlatAccess> Accesses) {
  return any_of(Accesses, [&](const FlatAccess &Access) {
    auto Term = Access.Offset.terms().find(leadOf(Stride));
    return Term != Access.Offset.terms().end() &&
           Term->second % Stride.content() != 0;
  });
}

static std::vector<Polynomial> guessStrides(ArrayRef<FlatAccess> Accesses) {
  // A diagonal a[i * n + i] shows less of the shape than a[i * n + j].
  std::vector<std::vector<Polynomial>> Factors;
  transform(Accesses, std::back_inserter(Factors), factorsOf);
  stable_sort(Factors, [](auto &A, auto &B) { return A.size() > B.size(); });

  std::map<Monomial, Polynomial, MonomialOrder> Symbolic;
  std::vector<int64_t> Constant = {1};
  for (const std::vector<Polynomial> &OfAccess : Factors)
    for (const Polynomial &Factor : OfAccess) {
      if (std::optional<int64_t> C = Factor.asConstant()) {
        addConstantStride(Constant, *C);
        continue;
      }
      Polynomial &Old =
          Symbolic.try_emplace(leadOf(Factor), Factor).first->second;
      Polynomial Primitive = Old.divide(Old.content()).first;
      if (Primitive == Factor.divide(Factor.content()).first)
        Old = Primitive * std::gcd(Old.content(), Factor.content());
    }
  std::vector<Polynomial> Strides;
  for (const auto &[Lead, Stride] : reverse(Symbolic)) {
    Strides.push_back(Stride);
    size_t AsShort = count_if(make_first_range(Symbolic),
                              [&, &Lead = Lead](const Monomial &M) {
                                return M.size() <= Lead.size();
                              });
    if (AsShort > 1 && hasParts(Stride, Accesses))
      Strides.push_back(Stride.divide(Stride.content()).first);
  }
  sort(Constant, std::greater<>());
  append_range(Strides, Constant);
  return Strides;
}

static bool boundsSomeLoop(Region &R, Symbol Parameter,
                           ArrayRef<FlatAccess> Accesses) {
  isl::id Name =
      R.toAffine(Parameter, 0).domain().get_dim_id(isl::dim::param, 0);
  return any_of(Accesses, [&](const FlatAccess &Access) {
    int Dim = Access.Domain.find_dim_by_id(isl::dim::param, Name);
    return Dim >= 0 &&
           Access.Domain.involves_dims(isl::dim::param, Dim, 1).is_true();
  });
}

/// No loop walks the last dimension of flux(i, k, 1) and flux(i, k, 2). Taken
/// as part of k, its unknown extent would tie all iterations of k together.
static std::optional<Polynomial> findComponents(Region &R,
                                                ArrayRef<FlatAccess> Accesses,
                                                const Polynomial &Outermost) {
  for (const FlatAccess &Model : Accesses)
    for (const Monomial &M : make_first_range(Model.Offset.terms())) {
      if (M.size() != leadOf(Outermost).size() + 1 || M.back().varies())
        continue;
      std::set<int64_t> Factors;
      for (const FlatAccess &Access : Accesses) {
        auto Term = Access.Offset.terms().find(M);
        Factors.insert(Term == Access.Offset.terms().end() ? 0 : Term->second);
      }
      int64_t Unit = std::accumulate(Factors.begin(), Factors.end(), int64_t(0),
                                     std::gcd<int64_t, int64_t>);
      Polynomial Stride(M, Unit);
      auto [Extent, Rest] = Stride.divide(Outermost);
      if (!Rest.isZero() || *Factors.begin() < 0)
        continue;
      // Two may as well be a[i] and a[i + shift], unless flang has made the
      // extent.
      Symbol Length = leadOf(Extent).front();
      size_t Fewest =
          match(R.Inputs[Length.Index], m_SMax(m_Value(), m_Zero())) ? 2 : 3;
      if (Factors.size() >= Fewest && !boundsSomeLoop(R, Length, Accesses))
        return Stride;
    }
  return std::nullopt;
}

/// Every product of parameters is a stride. This always gives affine
/// subscripts, but rarely ones whose rows stay apart.
static std::vector<Polynomial> monomialStrides(ArrayRef<FlatAccess> Accesses) {
  std::map<Monomial, int, MonomialOrder> Products = {{{}, 0}};
  for (const FlatAccess &Access : Accesses)
    for (const auto &[M, C] : Access.Offset.terms())
      if (!M.empty() && M.back().varies())
        Products.try_emplace(Monomial(M.begin(), M.end() - 1));
  std::vector<Polynomial> Strides;
  for (const auto &[M, Unused] : reverse(Products))
    Strides.emplace_back(M, 1);
  return Strides;
}

/// Rounds each coefficient to the nearest multiple, so that 100 * i + j - 99 is
/// [i - 1, j + 1].
static Polynomial nearestQuotient(const Polynomial &P, int64_t Divisor) {
  Polynomial Quotient;
  for (const auto &[M, C] : P.terms())
    Quotient =
        Quotient +
        Polynomial(M, (C + (C < 0 ? -1 : 1) * ((Divisor - 1) / 2)) / Divisor);
  return Quotient;
}

static std::vector<Polynomial> split(Polynomial Rest,
                                     ArrayRef<Polynomial> Strides) {
  std::vector<Polynomial> Subscripts;
  for (const Polynomial &Stride : Strides) {
    std::optional<int64_t> C = Stride.asConstant();
    Subscripts.push_back(C ? nearestQuotient(Rest, *C)
                           : Rest.divide(Stride).first);
    Rest = Rest - Subscripts.back() * Stride;
  }
  return Subscripts;
}

/// a[i * n + n - 1] is split as [i + 1, -1], but means [i, n - 1].
static void borrowFromOuter(Region &R, const FlatAccess &Access,
                            ArrayRef<Polynomial> Strides,
                            std::vector<Polynomial> &Subscripts) {
  unsigned Rank = rankOf(Access.Domain);
  for (size_t Dim = Strides.size() - 1; Dim > 0; --Dim) {
    auto [RowLength, Rest] = Strides[Dim - 1].divide(Strides[Dim]);
    Polynomial &Inner = Subscripts[Dim];
    if (!Rest.isZero() ||
        none_of(Inner.terms(), [](auto &Term) { return Term.second < 0; }))
      continue;
    isl::set InRow = R.toAffine(Inner, Rank).ge_set(R.toAffine(0, Rank));
    if (isEmpty(InRow.intersect(Access.Domain))) {
      Inner = Inner + RowLength;
      Subscripts[Dim - 1] = Subscripts[Dim - 1] - 1;
    }
  }
}

Shape weft::delinearize(Region &R, ArrayRef<FlatAccess> Accesses) {
  Shape Result;
  for (auto *FindStrides : {guessStrides, monomialStrides}) {
    Result = {FindStrides(Accesses), {}};
    if (std::optional<Polynomial> Stride =
            findComponents(R, Accesses, Result.Strides.front()))
      Result.Strides.insert(Result.Strides.begin(), *Stride);
    for (const FlatAccess &Access : Accesses)
      Result.Subscripts.push_back(split(Access.Offset, Result.Strides));
    if (all_of(Result.Subscripts, [](ArrayRef<Polynomial> Subscripts) {
          return all_of(Subscripts, std::mem_fn(&Polynomial::isAffine));
        }))
      break;
  }
  for (auto [Access, Subscripts] : zip(Accesses, Result.Subscripts))
    borrowFromOuter(R, Access, Result.Strides, Subscripts);
  return Result;
}
