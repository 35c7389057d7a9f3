//===- Parallelize.cpp - Shares a map out between threads -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (b = 0; b < 3; b++)         parallel for (t = 0; t < 3 * n; t++)
//     for (i = 0; i < n; i++)  =>     f(t / n, t % n);
//       f(b, i);
//
// The second map is collapsed into the first where that may be short.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::parallelize(Scope &S) {
  if (S.K != Scope::Library && S.K != Scope::Reduce) {
    if (Error E = checkIsMap("parallelize", S))
      return E;
    S.IsMap = true;
  }
  S.Place.Threads = true;
  record("parallelize", S);
  return Error::success();
}

Error Schedule::collapse(Scope &S) {
  if (S.K != Scope::Loop || !S.Place.Threads || S.Place.InTurn ||
      S.Place.grain() != 1)
    return illegal("collapse", S);
  if (Error E = checkIsMap("collapse", S.body()))
    return E;
  S.body().IsMap = S.Place.Collapse = true;
  record("collapse", S.body());
  return Error::success();
}
