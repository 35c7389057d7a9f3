//===- Polynomial.cpp - Integer polynomials -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <numeric>

using namespace llvm;
using namespace weft;

static constexpr int64_t Saturated = int64_t(1) << 61;

static int64_t saturate(int64_t V) {
  return std::clamp(V, -Saturated, Saturated);
}

void Polynomial::add(const Monomial &M, int64_t Coefficient) {
  int64_t &Sum = Terms[M];
  Coefficient = saturate(Coefficient);
  // A saturated coefficient must not cancel into one that looks exact.
  bool Lost = std::abs(Sum) == Saturated || std::abs(Coefficient) == Saturated;
  Sum = Lost ? Saturated : saturate(Sum + Coefficient);
  if (Sum == 0)
    Terms.erase(M);
}

Polynomial Polynomial::operator+(const Polynomial &O) const {
  Polynomial Sum = *this;
  for (const auto &[M, C] : O.Terms)
    Sum.add(M, C);
  return Sum;
}

Polynomial Polynomial::operator*(const Polynomial &O) const {
  Polynomial Product;
  for (const auto &[MA, CA] : Terms)
    for (const auto &[MB, CB] : O.Terms) {
      Monomial M;
      std::merge(MA.begin(), MA.end(), MB.begin(), MB.end(),
                 std::back_inserter(M));
      int64_t C;
      Product.add(M, MulOverflow(CA, CB, C) ? Saturated : C);
    }
  return Product;
}

int64_t Polynomial::constantTerm() const {
  auto It = Terms.find({});
  return It == Terms.end() ? 0 : It->second;
}

std::optional<int64_t> Polynomial::asConstant() const {
  if (Terms.empty() || Terms.rbegin()->first.empty())
    return constantTerm();
  return std::nullopt;
}

bool Polynomial::any(function_ref<bool(Symbol)> Test) const {
  return any_of(Terms, [&](const auto &T) { return any_of(T.first, Test); });
}

bool Polynomial::varies() const {
  return any([](Symbol S) { return S.varies(); });
}

bool Polynomial::hasPiecewise() const {
  return any([](Symbol S) { return S.K == Symbol::Piecewise; });
}

bool Polynomial::fitsIn(unsigned Bits) const {
  return all_of(Terms, [&](const auto &T) {
    return std::abs(T.second) < (int64_t(1) << Bits);
  });
}

bool Polynomial::isLinearInIterators() const {
  return all_of(Terms, [](const auto &T) {
    return count_if(T.first, [](Symbol S) { return S.varies(); }) <= 1;
  });
}

bool Polynomial::isAffine() const {
  return all_of(Terms, [](const auto &T) {
    return T.first.size() <= 1 || !T.first.back().varies();
  });
}

int64_t Polynomial::content() const {
  int64_t Divisor = 0;
  for (const auto &[M, C] : Terms)
    Divisor = std::gcd(Divisor, C);
  return Divisor;
}

Polynomial Polynomial::coefficient(Symbol S) const { return divide(S).first; }

Polynomial Polynomial::substitute(Symbol S, const Polynomial &Value) const {
  Polynomial Result;
  for (const auto &[M, C] : Terms) {
    Polynomial Term = C;
    for (Symbol Factor : M)
      Term = Term * (Factor == S ? Value : Polynomial(Factor));
    Result = Result + Term;
  }
  return Result;
}

std::pair<Polynomial, Polynomial>
Polynomial::divide(const Polynomial &Divisor) const {
  const auto &[Lead, LeadCoefficient] = *Divisor.Terms.rbegin();
  Polynomial Quotient, Remainder, Rest = *this;
  while (!Rest.isZero()) {
    auto [M, C] = *Rest.Terms.rbegin();
    if (std::abs(C) == Saturated || C % LeadCoefficient != 0 ||
        !std::includes(M.begin(), M.end(), Lead.begin(), Lead.end())) {
      Remainder.add(M, C);
      Rest.Terms.erase(M);
      continue;
    }
    Monomial Factor;
    std::set_difference(M.begin(), M.end(), Lead.begin(), Lead.end(),
                        std::back_inserter(Factor));
    Polynomial Term(Factor, C / LeadCoefficient);
    Quotient = Quotient + Term;
    Rest = Rest - Term * Divisor;
  }
  return {Quotient, Remainder};
}
