//===- Vectorize.cpp - Runs a map's iterations as vector lanes ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (j = 0; j < n; j++)         for (j = 0; j + 3 < n; j += 4)
//     for (k...)              =>      for (k...)
//       y[j] += a[k][j] * x[k];         y[j:4] += a[k][j:4] * x[k];
//
// The map need not be innermost: lanes are independent outputs, so no sum is
// reordered.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::vectorize(Scope &S, unsigned Lanes, unsigned Registers) {
  if (Error E = checkIsMap("vectorize", S))
    return E;
  if (S.Place.grain() != 1 || any_of(S.tasklets(), [](const Tasklet *T) {
        return T->Opaque.has_value();
      }))
    return illegal("vectorize", S);
  S.IsMap = true;
  S.Place.Lanes = Lanes;
  S.Place.Registers = Registers;
  record("vectorize", S, " by " + Twine(S.Place.width()));
  return Error::success();
}
