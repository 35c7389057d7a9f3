//===- Polynomial.h - Integer polynomials ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Addresses and bounds are polynomials, not affine forms, because a flat
// subscript such as i * n + j multiplies an iterator by a run-time size.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_POLYNOMIAL_H
#define WEFT_GRAPH_POLYNOMIAL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

namespace weft {

struct Symbol {
  enum Kind : uint8_t {
    /// An integer input of the region.
    Parameter,
    /// The iterator of the enclosing source loop at depth Index.
    Iterator,
    /// A minimum, quotient or the like of iterators; see Region::Piecewise.
    Piecewise,
  };
  Kind K;
  unsigned Index;

  bool varies() const { return K != Parameter; }
  bool operator==(Symbol O) const { return K == O.K && Index == O.Index; }
  bool operator<(Symbol O) const {
    return std::tie(K, Index) < std::tie(O.K, O.Index);
  }
};

/// A sorted product of symbols, so parameters come first. Empty means 1.
using Monomial = llvm::SmallVector<Symbol, 2>;

/// Orders by degree first, so that the last term of a polynomial leads it.
struct MonomialOrder {
  bool operator()(const Monomial &A, const Monomial &B) const {
    return A.size() != B.size() ? A.size() < B.size() : A < B;
  }
};

/// Coefficients saturate instead of wrapping; see fitsIn().
class Polynomial {
public:
  using TermMap = std::map<Monomial, int64_t, MonomialOrder>;

  Polynomial(int64_t Constant = 0) { add({}, Constant); }
  Polynomial(Symbol S) { add({S}, 1); }
  Polynomial(const Monomial &M, int64_t Coefficient) { add(M, Coefficient); }
  static Polynomial iterator(unsigned Depth) {
    return Symbol{Symbol::Iterator, Depth};
  }

  Polynomial operator+(const Polynomial &O) const;
  Polynomial operator-(const Polynomial &O) const { return *this + O * -1; }
  Polynomial operator*(const Polynomial &O) const;
  bool operator==(const Polynomial &O) const { return Terms == O.Terms; }
  bool operator!=(const Polynomial &O) const { return Terms != O.Terms; }

  const TermMap &terms() const { return Terms; }
  bool isZero() const { return Terms.empty(); }
  std::optional<int64_t> asConstant() const;
  int64_t constantTerm() const;
  bool any(llvm::function_ref<bool(Symbol)> Test) const;
  bool varies() const;
  bool hasPiecewise() const;
  /// Whether every coefficient's magnitude is below 2^Bits.
  bool fitsIn(unsigned Bits) const;
  /// No term multiplies two varying symbols.
  bool isLinearInIterators() const;
  /// No term multiplies a varying symbol by anything but a constant.
  bool isAffine() const;
  /// The greatest common divisor of the coefficients.
  int64_t content() const;

  /// The factor of \p S in the terms that hold it.
  Polynomial coefficient(Symbol S) const;
  Polynomial substitute(Symbol S, const Polynomial &Value) const;
  /// Long division by the leading term: returns quotient and remainder.
  std::pair<Polynomial, Polynomial> divide(const Polynomial &Divisor) const;

private:
  void add(const Monomial &M, int64_t Coefficient);

  TermMap Terms;
};

} // namespace weft

#endif // WEFT_GRAPH_POLYNOMIAL_H
