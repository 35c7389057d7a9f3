//===- GemmCall.cpp - From strides to leading dimensions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Blas.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

using namespace weft::rt;

static WeftMatrix transposed(const WeftMatrix &X) {
  return {X.Address, X.ColumnStep, X.RowStep};
}

/// The leading dimension of \p X in column-major order, or zero. The step along
/// an extent of one means nothing.
static int64_t findLeading(const WeftMatrix &X, int64_t Rows, int64_t Columns,
                           int64_t Bytes) {
  int64_t Leading = Columns == 1 ? Rows : X.ColumnStep / Bytes;
  bool Fits = X.Address % Bytes == 0 && (Rows == 1 || X.RowStep == Bytes) &&
              (Columns == 1 || X.ColumnStep % Bytes == 0) && Leading >= Rows &&
              Leading <= INT_MAX;
  return Fits ? Leading : 0;
}

static GemmCall::Operand describe(const WeftMatrix &X, int64_t Rows,
                                  int64_t Columns, int64_t Bytes) {
  if (int64_t Leading = findLeading(X, Rows, Columns, Bytes))
    return {X.Address, static_cast<int>(Leading), false};
  // NOLINTNEXTLINE(readability-suspicious-call-argument)
  int64_t Leading = findLeading(transposed(X), Columns, Rows, Bytes);
  return {X.Address, static_cast<int>(Leading), true};
}

std::optional<GemmCall> GemmCall::of(const WeftGemm &Product) {
  auto [Bytes, M, N, K, Alpha, A, B, C] = Product;
  // With an alpha of zero, BLAS reads neither operand. An infinite one gives
  // other NaNs if it scales the sum than if it scales each term.
  if (std::min({M, N, K}) < 1 || std::max({M, N, K}) > INT_MAX || Alpha == 0 ||
      !std::isfinite(Alpha))
    return std::nullopt;
  if (findLeading(C, M, N, Bytes) == 0) {
    std::swap(M, N);
    A = transposed(std::exchange(B, transposed(A)));
    C = transposed(C);
  }
  GemmCall Call = {Bytes == sizeof(double),
                   static_cast<int>(M),
                   static_cast<int>(N),
                   static_cast<int>(K),
                   Alpha,
                   describe(A, M, K, Bytes),
                   describe(B, K, N, Bytes),
                   describe(C, M, N, Bytes)};
  if (std::min({Call.A.Leading, Call.B.Leading, Call.C.Leading}) == 0)
    return std::nullopt;
  return Call;
}
