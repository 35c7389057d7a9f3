//===- Interchange.cpp - Brings a loop to the outside ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each tasklet may contribute a different loop, so imperfect nests interchange
// too. Here j is outermost for the division, and k for the update:
//
//   for (j = 0; j < n; j++) {       for (t = 0; t < n; t++) {
//     for (k = 0; k < j; k++)         x[t] /= a[t][t];
//       x[j] -= a[k][j] * x[k];  =>   for (j = t + 1; j < n; j++)
//     x[j] /= a[j][j];                  x[j] -= a[t][j] * x[t];
//   }                               }
//
// Inside the new loop the old order remains, so that is all there is to check.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::interchange(Slot &S, const Band &Rows) {
  DependenceSet Live = Deps.liveAt(*S);
  if (any_of(S->tasklets(),
             [&](const Tasklet *T) { return !Rows.count(T->Id); }))
    return illegal("interchange", *S);
  if (Error E = Live.checkOrder(Rows))
    return E;

  bool Moves = S->K != Scope::Loop || any_of(Rows, [&](const auto &Entry) {
                 return S->Rows.at(Entry.first).Dim != Entry.second.Dim;
               });
  S = Scope::loop(Rows, std::move(S));
  S->IsMap = Live.isIndependentAlong(Rows);
  dropFixedLoops(S);
  if (Moves)
    record("interchange", *S);
  return Error::success();
}
