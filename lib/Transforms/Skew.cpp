//===- Skew.cpp - Shifts a loop by an outer iterator ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...)                      for (i...)
//     for (j = 0; j < n; j++)  =>     for (t = 2 * i; t < n + 2 * i; t++)
//       f(i, j);                        f(i, t - 2 * i);
//
// The order stays as it is, but neighbouring rows of a sweep can then be
// jammed.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::skew(Scope &S, unsigned Dim, int Factor) {
  auto FixesDim = [&](const Scope *Outer) {
    return all_of(S.Rows, [&](const auto &Entry) {
      const Row &Fixed = Outer->Rows.at(Entry.first);
      return Fixed.Dim == Dim && !Fixed.isTile() &&
             Fixed == Outer->Rows.at(S.Rows.begin()->first);
    });
  };
  if (S.K != Scope::Loop || S.Rows.begin()->second.Skew != 0 ||
      none_of(R.Root->loopsAround(S), FixesDim))
    return illegal("skew", S);
  for (auto &[Id, Row] : S.Rows) {
    Row.SkewDim = Dim;
    Row.Skew = Factor;
  }
  record("skew", S, " by " + Twine(Factor) + "*i" + Twine(Dim));
  return Error::success();
}
