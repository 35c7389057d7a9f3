//===- PolynomialTest.cpp - Tests of polynomials --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Polynomial.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

using namespace weft;

static constexpr Symbol N{Symbol::Parameter, 0}, M{Symbol::Parameter, 1};
static constexpr Symbol I{Symbol::Iterator, 0}, J{Symbol::Iterator, 1};

TEST(Polynomial, TermsThatCancelDisappear) {
  Polynomial P = Polynomial(I) * N + 3;
  EXPECT_TRUE((P - (Polynomial(N) * I + 3)).isZero());
  EXPECT_EQ((P - Polynomial(N) * I).asConstant(), 3);
  EXPECT_EQ(P.asConstant(), std::nullopt);
  EXPECT_EQ(P.constantTerm(), 3);
}

TEST(Polynomial, ClassifiesProducts) {
  EXPECT_FALSE((Polynomial(N) * M).varies());
  EXPECT_TRUE((Polynomial(N) * M + Polynomial(I) * 2).isAffine());
  EXPECT_FALSE((Polynomial(I) * N).isAffine());
  EXPECT_TRUE((Polynomial(I) * N * M + J).isLinearInIterators());
  EXPECT_FALSE((Polynomial(I) * J).isLinearInIterators());
}

TEST(Polynomial, DividesAnOffsetByAStrideWithAHalo) {
  Polynomial Stride = Polynomial(N) + 2, RowBelow = Polynomial(I) + 1;
  Polynomial Offset = RowBelow * Stride + J - 1;
  EXPECT_EQ(Offset.coefficient(I), Stride);
  auto [Quotient, Remainder] = Offset.divide(Stride);
  EXPECT_EQ(Quotient, RowBelow);
  EXPECT_EQ(Remainder, Polynomial(J) - 1);
}

TEST(Polynomial, ContentIsPositive) {
  EXPECT_EQ((Polynomial(I) * -12 + Polynomial(N) * 18).content(), 6);
}

TEST(Polynomial, AnOverflowNeverLooksExactAgain) {
  Polynomial Large = int64_t(1) << 40;
  EXPECT_TRUE(Large.fitsIn(41));
  EXPECT_FALSE(Large.fitsIn(40));
  Polynomial Lost = Large * Large;
  EXPECT_FALSE(Lost.fitsIn(60));
  EXPECT_FALSE((Lost - Large * Large).fitsIn(60));
  EXPECT_FALSE(Polynomial(INT64_MIN).fitsIn(60));
}

namespace {
/// Compares symbolic results with arithmetic at a point.
class PolynomialProperty : public testing::TestWithParam<unsigned> {
protected:
  static constexpr std::array<Symbol, 4> Symbols = {N, M, I, J};

  int64_t smallNumber() { return int64_t(Random() % 11) - 5; }

  Polynomial randomPolynomial() {
    Polynomial Sum;
    for (unsigned Terms = Random() % 5; Terms > 0; --Terms) {
      Polynomial Term = smallNumber();
      for (unsigned Degree = Random() % 3; Degree > 0; --Degree)
        Term = Term * Symbols[Random() % Symbols.size()];
      Sum = Sum + Term;
    }
    return Sum;
  }

  int64_t valueOf(const Polynomial &P) const {
    int64_t Sum = 0;
    for (const auto &[Factors, Coefficient] : P.terms()) {
      int64_t Term = Coefficient;
      for (Symbol S : Factors)
        Term *= Point.at(S);
      Sum += Term;
    }
    return Sum;
  }

  std::mt19937 Random{GetParam()};
  std::map<Symbol, int64_t> Point;
};
} // namespace

TEST_P(PolynomialProperty, AgreesWithIntegerArithmetic) {
  for (unsigned Round = 0; Round < 500; ++Round) {
    SCOPED_TRACE(Round);
    for (Symbol S : Symbols)
      Point[S] = smallNumber();
    Polynomial A = randomPolynomial(), B = randomPolynomial(),
               C = randomPolynomial();
    ASSERT_EQ(valueOf(A + B), valueOf(A) + valueOf(B));
    ASSERT_EQ(valueOf(A - B), valueOf(A) - valueOf(B));
    ASSERT_EQ(valueOf(A * B), valueOf(A) * valueOf(B));
    ASSERT_EQ(A * (B + C), C * A + B * A);

    if (!B.isZero()) {
      auto [Quotient, Remainder] = A.divide(B);
      ASSERT_EQ(Quotient * B + Remainder, A);
      ASSERT_EQ((A * B).divide(B), std::pair(A, Polynomial()));
    }

    int64_t Substituted = valueOf(A.substitute(I, B));
    Point[I] = valueOf(B);
    ASSERT_EQ(Substituted, valueOf(A));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, PolynomialProperty, testing::Values(1, 2, 3));
