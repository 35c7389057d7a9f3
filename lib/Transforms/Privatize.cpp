//===- Privatize.cpp - Gives each iteration its own scratch array ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...) {                    for (i...) {
//     for (j...)                      for (j...)
//       row[j] = f(i, j);     =>        own[i][j] = f(i, j);
//     for (j...)                      for (j...)
//       b[i][j] = row[n - j];           b[i][j] = own[i][n - j];
//   }                                 if (i is the last to write j)
//                                       row[j] = own[i][j];
//                                   }
//
// After scheduling, own[] shrinks to one row for each thread wherever its uses
// still share the loop.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

/// Whether each iteration of the outer \p Depth loops writes all that it reads.
static bool startsAfresh(ArrayRef<Memlet *> Uses, unsigned Depth) {
  // A masked write may leave the old value, so it counts as a read.
  auto IsSure = [](const Memlet *M) { return M->IsWrite && !M->Owner->Mask; };
  auto Sure = to_vector(make_filter_range(Uses, IsSure));
  return all_of(Uses, [&](const Memlet *Use) {
    return IsSure(Use) || isEmpty(exposedInstances(*Use, Sure, Depth));
  });
}

/// The number of loops to whose iterations \p C can be private, or zero.
static unsigned findPrivateDepth(const Region &R, const Container &C) {
  std::vector<Memlet *> Uses = R.memletsOf(C);
  if (C.isTemporary() || !C.Twins.empty() || !R.isWritten(C) ||
      all_of(Uses, [](const Memlet *M) { return M->IsWrite; }))
    return 0;
  const Tasklet &First = *Uses.front()->Owner;
  unsigned Depth = 0;
  while (all_of(Uses, [&](const Memlet *M) {
    return !M->Owner->Opaque && M->Ty == Uses.front()->Ty &&
           Depth < commonDepth(First, *M->Owner) &&
           First.Loops[Depth]->Direction > 0 && !R.dependsOn(*M, Depth);
  }))
    ++Depth;
  while (Depth > 0 && !startsAfresh(Uses, Depth))
    --Depth;
  return Depth;
}

/// Adds the tasklet that leaves the last value of each element in \p Shared.
static void addCopyOut(Region &R, Container &Shared, Container &Private,
                       const isl::map &LastWriter, const Memlet &Model) {
  const Tasklet &Inside = *Model.Owner;
  unsigned Depth = Private.PrivateDepth;
  auto T = std::make_unique<Tasklet>();
  T->Loops.assign(Inside.Loops.begin(), Inside.Loops.begin() + Depth);
  T->Domain = LastWriter.reverse().wrap().flatten().coalesce();
  T->Location = Inside.Location;
  Memlet &From = R.createMemlet(*T, Private, /*IsWrite=*/false, Model.Ty);
  Memlet &To = R.createMemlet(*T, Shared, /*IsWrite=*/true, Model.Ty);
  for (const Polynomial &Stride : Shared.Strides) {
    To.Subscripts.push_back(Polynomial::iterator(T->depth()));
    To.Offset = To.Offset + To.Subscripts.back() * Stride;
    R.Loops.emplace_back().CopiesOut = true;
    T->Loops.push_back(&R.Loops.back());
  }
  From.Subscripts = To.Subscripts;
  R.redirectToPrivate(From, Private);
  R.updateRelation(To);
  Expr &Value = R.createExpr(Expr::Read, Model.Ty);
  Value.Source = &From;
  T->Value = &Value;

  auto LastInLoop = find_if(reverse(R.Tasklets), [&](const auto &Other) {
    return commonDepth(*Other, Inside) >= Depth;
  });
  R.Tasklets.insert(LastInLoop.base(), std::move(T));
}

static void privatize(Region &R, Container &Shared, unsigned Depth) {
  std::vector<Memlet *> Uses = R.memletsOf(Shared);
  isl::map Writers;
  for (const Memlet *M : Uses) {
    if (!M->IsWrite)
      continue;
    isl::map Own =
        M->Relation.project_out(isl::dim::in, Depth, M->Owner->depth() - Depth)
            .reverse();
    Writers = Writers.is_null() ? Own : Writers.unite(Own);
  }
  Container &Private =
      R.createTemporary(Shared.Name + ".private", Shared.ElementBytes, Depth);
  for (Memlet *M : Uses)
    R.redirectToPrivate(*M, Private);
  addCopyOut(R, Shared, Private, Writers.coalesce().lexmax(), *Uses.front());
  R.resetSchedule();
  R.Steps.push_back("privatize " + Shared.Name);
}

void weft::privatizeArrays(Region &R) {
  MapVector<const Container *, unsigned> Candidates;
  for (const Container &C : R.Containers)
    if (unsigned Depth = findPrivateDepth(R, C))
      Candidates[&C] = Depth;
  if (Candidates.empty())
    return;

  // A copy pays only if it frees the loop: a stencil's second grid would not.
  std::vector<std::pair<Container *, unsigned>> Chosen;
  {
    Dependences Deps(R);
    for (Container &C : R.Containers) {
      unsigned Depth = Candidates.lookup(&C);
      if (Depth == 0)
        continue;
      const Scope &Leaf = R.Root->nodeOf(*R.memletsOf(C).front()->Owner);
      const Scope &Loop = *R.Root->loopsAround(Leaf)[Depth - 1];
      // Nor does it pay in a loop that only repeats the same work.
      bool Advances = any_of(Loop.tasklets(), [&](const Tasklet *T) {
        return any_of(T->Memlets, [&](const Memlet *M) {
          return !M->Data->isTemporary() && R.dependsOn(*M, Depth - 1);
        });
      });
      if (Advances && all_of(Deps.liveAt(Loop).carriedBy(Loop.Rows).Edges,
                             [&](const Dependence *D) {
                               return Candidates.lookup(&D->Data) >= Depth;
                             }))
        Chosen.emplace_back(&C, Depth);
    }
  }
  for (auto [C, Depth] : Chosen)
    privatize(R, *C, Depth);
}
