//===- Untile.cpp - Removes tiles of a run-time size ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (it = 0; it < n; it += t)
//     for (jt = 0; jt < n; jt += t)                   for (i = 0; i < n; i++)
//       for (i = it; i < min(it + t, n); i++)    =>     for (j = 0; j < n; j++)
//         for (j = jt; j < min(jt + t, n); j++)           b[i][j] = a[j][i];
//           b[i][j] = a[j][i];
//
// The two are the same if the tiles cover each point once, and if tiles of any
// size keep the dependences of the plain loops.
//
//===----------------------------------------------------------------------===//

#include "Renumbering.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

namespace {
/// A tasklet that was in a loop over tiles.
struct Point {
  const Tasklet *Task;
  /// The loop that ran through one tile.
  const SourceLoop *Along;
};

/// What is left to check of a loop that has been removed.
struct Removed {
  /// The loops that were around it.
  std::vector<const SourceLoop *> Outside;
  std::vector<Point> Points;
};
} // namespace

static unsigned dimOf(const Tasklet &T, const SourceLoop *L) {
  return find(T.Loops, L) - T.Loops.begin();
}

static isl::set isPositive(Region &R, const Polynomial &P, unsigned Depth) {
  return R.toAffine(P, Depth).gt_set(R.toAffine(0, Depth));
}

/// The loop of \p T whose range the tiles cut up, and that alone.
static std::optional<unsigned> findPointLoop(Region &R, const Tasklet &T,
                                             const Region::TileLoop &Tile) {
  unsigned Dim = dimOf(T, Tile.Source), Depth = T.depth();
  bool IgnoresOrigin = true;
  forEachPolynomial(T, [&](Polynomial &P) {
    IgnoresOrigin &= !P.hasPiecewise() && !R.dependsOn(P, Dim);
  });
  if (!IgnoresOrigin)
    return std::nullopt;
  Polynomial Done = Polynomial::iterator(Dim);
  isl::set Points = T.Domain.eliminate(isl::dim::set, Dim, 1)
                        .intersect(isPositive(R, Done + 1, Depth));
  for (unsigned Along : seq(Dim + 1, Depth)) {
    Polynomial Within = Polynomial::iterator(Along) - Tile.Start - Done;
    isl::set Cut = Points.intersect(isPositive(R, Within + 1, Depth))
                       .intersect(isPositive(R, Tile.Size - Within, Depth));
    // A temporary of the whole tile would be shared with the other tiles.
    if (T.Loops[Along]->Direction > 0 && Cut.is_equal(T.Domain).is_true() &&
        none_of(T.Memlets, [&](const Memlet *M) {
          return M->Data->PrivateDepth > Dim && M->Data->PrivateDepth <= Along;
        }))
      return Along;
  }
  return std::nullopt;
}

static std::optional<Removed> remove(Region &R, const Region::TileLoop &Tile) {
  Removed Result;
  SmallVector<Tasklet *> Inside;
  for (const std::unique_ptr<Tasklet> &T : R.Tasklets) {
    if (!is_contained(T->Loops, Tile.Source))
      continue;
    T->Domain = T->Domain.intersect(isPositive(R, Tile.Size, T->depth()));
    std::optional<unsigned> Along = findPointLoop(R, *T, Tile);
    if (!Along)
      return std::nullopt;
    Inside.push_back(T.get());
    Result.Points.push_back({T.get(), T->Loops[*Along]});
    Result.Outside.assign(T->Loops.begin(), find(T->Loops, Tile.Source));
  }

  // Also where the tiles are not reached: the test that avoids them goes too.
  isl::set HasSize = isPositive(R, Tile.Size, 0).params();
  R.Assumed.Violated = R.Assumed.Violated.unite(HasSize.complement());
  unsigned Dim = Result.Outside.size();
  SmallPtrSet<Container *, 8> Private;
  for (const Tasklet *T : Inside)
    for (Memlet *M : T->Memlets)
      if (M->Data->PrivateDepth > Dim) {
        M->Subscripts.erase(M->Subscripts.begin() + M->Data->PrivateDepth - 1);
        Private.insert(M->Data);
      }
  for (Container *Data : Private)
    --Data->PrivateDepth;
  for (Tasklet *T : Inside)
    removeLoop(R, *T, Dim, 0,
               T->Domain.project_out(isl::dim::set, Dim, 1)
                   .gist_params(HasSize)
                   .coalesce()
                   .remove_redundancies());
  return Result;
}

/// Whether no dependence within one iteration of the loops outside leads to a
/// point that could be in an earlier tile.
static bool keepsOrder(const Removed &Tile, const DependenceSet &All) {
  auto DimIn = [&](const Tasklet &T) -> std::optional<int> {
    for (const Point &P : Tile.Points)
      if (P.Task == &T)
        return dimOf(T, P.Along);
    return std::nullopt;
  };
  return all_of(All.Edges, [&](const Dependence *D) {
    std::optional<int> From = DimIn(D->Source), To = DimIn(D->Sink);
    if (!From || !To)
      return true;
    unsigned Outside = count_if(Tile.Outside, [&](const SourceLoop *L) {
      return is_contained(D->Source.Loops, L);
    });
    return isEmpty(withEqualPrefix(D->Pairs, Outside)
                       .order_lt(isl::dim::out, *To, isl::dim::in, *From));
  });
}

bool weft::removeTileLoops(Region &R) {
  if (R.setsErrno())
    return false;
  // A sum that is taken up from its output again in each tile is one sum.
  undoScalarPromotion(R);
  std::vector<Removed> Tiles;
  for (const Region::TileLoop &Tile : std::exchange(R.TileLoops, {})) {
    std::optional<Removed> Own = remove(R, Tile);
    if (!Own)
      return false;
    Tiles.push_back(std::move(*Own));
  }
  // These name iterators by their old numbers.
  for (Assumptions::NoWrap &Index : R.Assumed.Indices)
    Index.Block = nullptr;
  R.resetSchedule();
  Dependences Deps(R);
  DependenceSet All = Deps.liveAt(*R.Root);
  return all_of(Tiles,
                [&](const Removed &Tile) { return keepsOrder(Tile, All); }) &&
         !R.Isl.hasFailed();
}
