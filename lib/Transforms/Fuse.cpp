//===- Fuse.cpp - Joins neighbouring loops --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...)                      for (i...) {
//     b[i] = f(a[i]);         =>      b[i] = f(a[i]);
//   for (i...)                        c[i] = g(b[i]);
//     c[i] = g(b[i]);               }
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::fuse(Scope &S, unsigned First) {
  Scope &A = *S.Children[First], &B = *S.Children[First + 1];
  if (A.K != Scope::Loop || B.K != Scope::Loop || !(A.Place == B.Place) ||
      A.Place.Collapse || (A.Place.Copies > 1 && !(A.IsMap && B.IsMap)))
    return illegal("fuse", S);
  Band Rows = A.Rows;
  Rows.insert(B.Rows.begin(), B.Rows.end());
  DependenceSet Live = Deps.liveAt(S);
  bool IsMap = Live.isIndependentAlong(Rows);
  if (!Live.allows(Rows) || (!IsMap && !(A.Place == Placement())))
    return illegal("fuse", S);

  std::vector<Slot> Bodies;
  Bodies.push_back(std::move(A.Children.front()));
  Bodies.push_back(std::move(B.Children.front()));
  A.Children.front() = Scope::sequence(std::move(Bodies));
  A.Rows = std::move(Rows);
  A.IsMap = IsMap;
  S.Children.erase(S.Children.begin() + First + 1);
  record("fuse", A);
  return Error::success();
}
