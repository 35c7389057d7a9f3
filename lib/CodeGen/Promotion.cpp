//===- Promotion.cpp - Finds outputs that can stay in registers -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM cannot do this for a[i][j] -= a[i][k] * a[k][j], where only the loop
// bounds keep the three elements apart.
//
//===----------------------------------------------------------------------===//

#include "Promotion.h"

#include "weft/Analysis/Dependences.h"

using namespace llvm;
using namespace weft;

std::vector<const Memlet *>
weft::promotableWith(const Region &R, const Scope &Loop, const Memlet &Write) {
  const Tasklet &Writer = *Write.Owner;
  std::vector<const Scope *> Around = R.Root->loopsAround(Loop);
  std::vector<const Scope *> Path = R.Root->loopsAround(R.Root->nodeOf(Writer));
  auto MovesWithWriter = [&](const Tasklet &T) {
    return T.Loops == Writer.Loops &&
           R.Root->loopsAround(R.Root->nodeOf(T)) == Path &&
           all_of(Path, [&](const Scope *S) {
             return S->Rows.at(T.Id) == S->Rows.at(Writer.Id);
           });
  };

  std::vector<const Memlet *> Same;
  for (const Tasklet *T : Loop.tasklets())
    for (const Memlet *M : T->Memlets) {
      if (!mayShareMemory(*M, Write))
        continue;
      // Copies of a loop that is no map may touch each other's elements.
      isl::map Pairs = conflicts(*M, Write), Harmless;
      for (const Scope *S : Around) {
        isl::map Within =
            inSameIteration(Pairs, S->Rows.at(T->Id), S->Rows.at(Writer.Id));
        (S->Place.Copies > 1 && !S->IsMap ? Harmless : Pairs) = Within;
      }
      bool IsSame = M->hasSameAddress(Write) && !T->Mask && MovesWithWriter(*T);
      if (IsSame ? !Harmless.is_null() && !Pairs.is_subset(Harmless).is_true()
                 : !isEmpty(Pairs))
        return {};
      if (IsSame)
        Same.push_back(M);
    }
  return Same;
}
