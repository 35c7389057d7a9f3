//===- UnrollAndJam.cpp - Interleaves outer iterations --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i = 0; i < n; i++)         for (i = 0; i + 1 < n; i += 2)
//     for (k...)              =>      for (k...) {
//       y[i] += a[i][k] * x[k];         y[i] += a[i][k] * x[k];
//                                       y[i + 1] += a[i + 1][k] * x[k];
//                                     }
//
// Each sum keeps its order, while several are in flight.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::unrollAndJam(Scope &S, unsigned Copies) {
  if (S.K != Scope::Loop || S.Place.grain() != 1)
    return illegal("unroll-and-jam", S);
  S.Place.Copies = Copies;
  S.IsMap = Deps.liveAt(S).isIndependentAlong(S.Rows);
  if (Error E = Deps.verify(S)) {
    S.Place.Copies = 1;
    return E;
  }
  record("unroll-and-jam", S, " by " + Twine(Copies));
  return Error::success();
}
