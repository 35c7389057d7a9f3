//===- Contract.cpp - Makes a matrix product a library node ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...)
//     for (j...)                    =>    contraction rows i columns j sum k
//       for (k...)
//         c[i][j] += a[i][k] * b[k][j];
//
// matchContraction() has shown that blocking is legal.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

void Schedule::contract(Slot &S, const Contraction &C) {
  auto Node = std::make_unique<Scope>();
  Node->K = Scope::Library;
  Node->Task = S->tasklets().front();
  Node->Product = C;
  Node->Children.push_back(std::move(S));
  S = std::move(Node);
  record("contract", *S,
         " in " + Twine(C.TileRows) + "x" + Twine(C.tileColumns()) + " tiles");
}
