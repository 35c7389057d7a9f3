//===- Tile.cpp - Walks a nest in blocks that fit a cache -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...)                      for (ii...; ii += 64)
//     for (j...)              =>      for (jj...; jj += 64)
//       b[j][i] = a[i][j];              for (i in block ii)
//                                         for (j in block jj)
//                                           b[j][i] = a[i][j];
//
// One step adds one loop over blocks.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::tile(Slot &S, Band Rows, int Size) {
  for (auto &[Id, Row] : Rows)
    Row.TileSize = Size;
  DependenceSet Live = Deps.liveAt(*S);
  if (Size < 2)
    return illegal("tile", *S);
  if (Error E = Live.checkOrder(Rows))
    return E;
  S = Scope::loop(Rows, std::move(S));
  S->IsMap = Live.isIndependentAlong(Rows);
  record("tile", *S, " by " + Twine(Size));
  return Error::success();
}
