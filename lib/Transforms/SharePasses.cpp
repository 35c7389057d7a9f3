//===- SharePasses.cpp - Read a matrix once for several products ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   map (i...)                      for (ii...; ii += 256) {
//     for (j...)                      map (i in block ii)
//       t[i] += a[i][j] * x[j]; =>      for (j...) t[i] += a[i][j] * x[j];
//   map (j...)                        map (j...)
//     for (i...)                        for (i in block ii)
//       y[j] += a[i][j] * t[i];           y[j] += a[i][j] * t[i];
//                                   }
//
// Each nest keeps its own threads and its sums in flight, and the later ones
// find the block of rows in the cache that the cores share.
//
//===----------------------------------------------------------------------===//

#include "SharePasses.h"

using namespace llvm;
using namespace weft;

/// A block of rows of this length fills half of the last cache.
static constexpr uint64_t LongRowBytes = 64 << 10;

/// The matrix that \p T walks with its two loops from \p Depth on, and the one
/// of those that picks the row.
static std::pair<const Container *, unsigned>
matrixOf(const Tasklet &T, unsigned Depth, const Sizes &Guess) {
  for (const Memlet *M : T.Memlets) {
    if (T.Opaque || T.depth() != Depth + 2 || M->Data->isTemporary())
      break;
    double Outer = Guess.stride(*M, Depth), Inner = Guess.stride(*M, Depth + 1);
    if (std::min(Outer, Inner) == 1 && Outer != Inner)
      return {M->Data, Outer > Inner ? Depth : Depth + 1};
  }
  return {nullptr, Depth};
}

static bool sumsOver(const Tasklet &T, const Container *Matrix, unsigned Depth,
                     const Sizes &Guess) {
  return Matrix && matrixOf(T, Depth, Guess).first == Matrix &&
         (Guess.stride(T.write(), Depth) == 0 ||
          Guess.stride(T.write(), Depth + 1) == 0);
}

bool weft::sumsOverOneMatrix(const Region &R) {
  Sizes Guess(R);
  Group All = R.allTasklets();
  return any_of(All, [&](const Tasklet *A) {
    const Container *Matrix = matrixOf(*A, 0, Guess).first;
    return sumsOver(*A, Matrix, 0, Guess) && any_of(All, [&](const Tasklet *B) {
             return A->Nest != B->Nest && sumsOver(*B, Matrix, 0, Guess);
           });
  });
}

/// The loop over the rows of \p Matrix, for all of \p Nests.
static std::optional<Band> rowsFor(ArrayRef<Schedule::Slot> Nests,
                                   const Container *Matrix, unsigned Depth,
                                   const Sizes &Guess) {
  Band Rows;
  bool IsPlain = true;
  for (const Schedule::Slot &Nest : Nests) {
    Nest->forEach([&](const Scope &S) {
      IsPlain &= S.K != Scope::Library && S.K != Scope::Reduce &&
                 !S.isSlanted() && !S.Place.InTurn;
    });
    for (const Tasklet *T : Nest->tasklets()) {
      auto [Own, Dim] = matrixOf(*T, Depth, Guess);
      if (T->Opaque || (Own != Matrix && T->depth() != Depth + 1))
        return std::nullopt;
      Rows.merge(sourceBand({T}, Dim));
    }
  }
  return IsPlain ? std::optional(Rows) : std::nullopt;
}

/// Puts the children of \p Sequence from \p First to \p Last in one loop over
/// blocks, if that is legal.
static bool tileTogether(Schedule &S, Scope &Sequence, size_t First,
                         size_t Last, const Band &Rows, int Size) {
  if (!S.Deps.liveAt(Sequence).allows(Rows))
    return false;
  auto &All = Sequence.Children;
  auto Begin = std::make_move_iterator(All.begin());
  All[First] = Scope::sequence({Begin + First, Begin + Last + 1});
  All.erase(All.begin() + First + 1, All.begin() + Last + 1);
  return !errorToBool(S.tile(All[First], Rows, Size));
}

static void shareIn(Schedule &S, Scope &Sequence, const CostModel &Costs,
                    int Small) {
  const Sizes &Guess = Costs.Guess;
  unsigned Depth = S.R.Root->loopsAround(Sequence).size();
  int Size =
      Small ? Small
            : int(bit_floor(std::clamp<uint64_t>(
                  Costs.Machine.CacheBytes[2] / 2 / LongRowBytes, 64, 256)));
  std::vector<Schedule::Slot> &Nests = Sequence.Children;
  for (size_t First = 0; First < Nests.size(); ++First) {
    Group Own = Nests[First]->tasklets();
    const Tasklet &Lead = **max_element(
        Own, [](auto *A, auto *B) { return A->depth() < B->depth(); });
    auto [Matrix, RowDim] = matrixOf(Lead, Depth, Guess);
    if (!Matrix || Guess.trips(Lead, RowDim) < 3 * Size)
      continue;
    for (size_t Last = Nests.size() - 1; Last > First; --Last) {
      if (none_of(Nests[Last]->tasklets(), [&, Matrix = Matrix](auto *T) {
            return sumsOver(*T, Matrix, Depth, Guess);
          }))
        continue;
      std::optional<Band> Rows = rowsFor(
          ArrayRef(Nests).slice(First, Last + 1 - First), Matrix, Depth, Guess);
      if (Rows && tileTogether(S, Sequence, First, Last, *Rows, Size))
        break;
    }
  }
}

void weft::sharePasses(Schedule &S, Schedule::Slot &Node,
                       const CostModel &Costs, int Small) {
  if (Node->K == Scope::Loop && Node->Place == Placement() &&
      !Node->Rows.begin()->second.isTile() &&
      all_equal(make_second_range(Node->Rows)) &&
      Node->Rows.begin()->second.Dim == S.R.Root->loopsAround(*Node).size())
    return sharePasses(S, Node->Children.front(), Costs, Small);
  if (Node->K != Scope::Sequence)
    return;
  shareIn(S, *Node, Costs, Small);
  Node = Scope::sequence(std::move(Node->Children));
}
