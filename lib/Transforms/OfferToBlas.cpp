//===- OfferToBlas.cpp - Lets a vendor's library compute products ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   contraction                     =>    if (the library can take it)
//     c[i][j] += s * a[i][k] * b[k][j];     gemm(s, a, b, 1, c);
//                                         else
//                                           the contraction
//
// This changes the rounding, so it is done only on request.
//
//===----------------------------------------------------------------------===//

#include "OfferToBlas.h"

#include "weft/Analysis/BlasMatcher.h"

using namespace llvm;
using namespace weft;

void weft::offerToBlas(Region &R, Scope &S) {
  // One launch serves a whole batch on a grid.
  if (S.Place.Grid)
    return;
  if (S.K != Scope::Library) {
    for (std::unique_ptr<Scope> &Child : S.Children)
      offerToBlas(R, *Child);
    return;
  }
  S.Product.Blas = matchBlasCall(R, *S.Task, S.Product);
  if (S.Product.Blas)
    R.Steps.push_back("blas " + S.Task->name());
}
