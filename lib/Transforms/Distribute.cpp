//===- Distribute.cpp - Splits a loop between its tasklets ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...) {                    for (i...)
//     c[i] = 0;                       c[i] = 0;
//     for (k...)              =>    for (i...)
//       c[i] += a[k][i];              for (k...)
//   }                                   c[i] += a[k][i];
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::distribute(Slot &S, ArrayRef<Group> Parts) {
  auto PartOf = [&](const Tasklet &T) {
    return find_if(Parts,
                   [&](const Group &Part) { return is_contained(Part, &T); });
  };
  if (any_of(S->tasklets(),
             [&](const Tasklet *T) { return PartOf(*T) == Parts.end(); }))
    return illegal("distribute", *S);
  for (const Dependence *D : Deps.liveAt(*S).Edges)
    if (PartOf(D->Source) > PartOf(D->Sink))
      return D->broken();

  bool SplitsALoop = false;
  S->forEach([&](const Scope &Inner) {
    Group Inside = Inner.tasklets();
    SplitsALoop |=
        Inner.K == Scope::Loop && any_of(Inside, [&](const Tasklet *T) {
          return PartOf(*T) != PartOf(*Inside.front());
        });
  });
  auto Sequence = std::make_unique<Scope>();
  for (const Group &Part : Parts)
    Sequence->Children.push_back(S->restrictedTo(Part));
  S = std::move(Sequence);
  dropFixedLoops(S);
  if (SplitsALoop)
    record("distribute", *S);
  return Error::success();
}
