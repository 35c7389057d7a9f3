//===- Block.cpp - Block a factorisation or a solve -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (k = 0; k < n; k++)         for (b = 0; 64 * b < n; b++) {
//     for (i = k + 1; ...) {          end = 64 * b + 64;
//       a[i][k] /= a[k][k];    =>     the loops for k in b, i < end, j < end;
//       for (j = k + 1; ...)          those for i >= end, and for j >= end;
//         a[i][j] -= a[i][k]          for (k in b, i >= end, j >= end)
//                  * a[k][j];           a[i][j] -= a[i][k] * a[k][j];
//     }                             }
//
// The last nest holds nearly all the work, and is a plain matrix product. Each
// element still gets its terms in their order.
//
//===----------------------------------------------------------------------===//

#include "Block.h"

#include "Renumbering.h"
#include "Script.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Sizes.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

/// A deeper block speeds up the product, and leaves more work outside it.
static constexpr int FactorBlock = 64;
/// Copies of so many rows stay in L2.
static constexpr int PivotBlock = 32;

static isl::pw_aff along(const Tasklet &T, unsigned Dim, int Sign) {
  return Row{Dim, Sign}.on(T.Domain.get_space());
}

namespace {
/// An iterator that is never behind the blocked one, or never ahead of it.
struct Cut {
  unsigned Dim;
  bool IsAhead;

  /// The instances at which it is outside the block that starts at \p Begin.
  isl::set outside(const Tasklet &T, int Sign, const isl::pw_aff &Begin,
                   int Size) const {
    isl::pw_aff Own = along(T, Dim, Sign);
    return IsAhead ? Own.ge_set(Begin.add_constant(Size)) : Own.lt_set(Begin);
  }
};
} // namespace

static SmallVector<Cut> cutsOf(const Tasklet &T, const Row &Blocked,
                               unsigned Depth) {
  SmallVector<Cut> Cuts;
  isl::pw_aff Pivot = along(T, Blocked.Dim, Blocked.Sign);
  for (unsigned Dim : seq(Depth, T.depth())) {
    isl::pw_aff Own = along(T, Dim, Blocked.Sign);
    bool IsAhead = T.Domain.is_subset(Own.ge_set(Pivot)).is_true();
    if (IsAhead != T.Domain.is_subset(Own.le_set(Pivot)).is_true())
      Cuts.push_back({Dim, IsAhead});
  }
  return Cuts;
}

/// Whether the instances with all of \p Most iterators outside the block can
/// run before the others, or after them.
static bool hasSeparateBulk(const DependenceSet &Live, Band Rows,
                            unsigned Depth, size_t Most, int Size) {
  auto BulkOf = [&](const Tasklet &T) {
    const Row &Own = Rows.at(T.Id);
    SmallVector<Cut> Cuts = cutsOf(T, Own, Depth);
    isl::set Bulk =
        Cuts.size() == Most ? T.Domain : isl::set::empty(T.Domain.get_space());
    isl::pw_aff Begin = Own.on(T.Domain.get_space()).scale(Size);
    for (const Cut &C : Cuts)
      Bulk = Bulk.intersect(C.outside(T, Own.Sign, Begin, Size));
    return Bulk;
  };
  for (auto &[Id, Own] : Rows)
    Own.TileSize = Size;
  bool Feeds = false, IsFed = false;
  for (const Dependence *D : Live.within(Rows).Edges) {
    isl::set From = BulkOf(D->Source), To = BulkOf(D->Sink);
    Feeds = Feeds ||
            !D->Pairs.intersect_domain(From).range().is_subset(To).is_true();
    IsFed = IsFed ||
            !D->Pairs.intersect_range(To).domain().is_subset(From).is_true();
  }
  return !Feeds || !IsFed;
}

/// Whether the tasklets can be cut up, and their temporaries follow them.
static bool canBeCut(const Region &R, const Group &Nest, const Band &Rows,
                     unsigned Depth) {
  // Errors are ordered by the tasklets' loops, except those of square roots.
  if (any_of(R.allTasklets(), [](const Tasklet *T) {
        return T->Opaque || (T->SetsErrno && !isSquareRoot(*T->Value));
      }))
    return false;
  return all_of(Nest, [&](const Tasklet *T) {
    bool IsPlain = !T->Mask;
    forEachPolynomial(*T, [&](Polynomial &P) { IsPlain &= !P.hasPiecewise(); });
    const Row &Own = Rows.at(T->Id);
    return IsPlain && all_of(T->Memlets, [&](const Memlet *M) {
             return M->Data->PrivateDepth <= Depth ||
                    (Own.Dim < M->Data->PrivateDepth &&
                     all_of(
                         R.memletsOf(*M->Data),
                         [&](const Memlet *Other) {
                           return Rows.at(Other->Owner->Id) == Own;
                         }));
           });
  });
}

/// The dimensions of each piece that stay inside the block, as bits.
using InsideBits = DenseMap<const Tasklet *, unsigned>;

/// Replaces each tasklet by its pieces, in the same loops.
static InsideBits cutUp(Region &R, const Band &Rows, unsigned Depth, int Size) {
  InsideBits Inside;
  for (std::unique_ptr<Tasklet> &T : std::exchange(R.Tasklets, {})) {
    auto It = Rows.find(T->Id);
    if (It == Rows.end()) {
      R.Tasklets.push_back(std::move(T));
      continue;
    }
    Row Own{It->second.Dim + 1, It->second.Sign};
    SmallVector<Cut> Cuts = cutsOf(*T, Own, Depth + 1);
    for (unsigned Outside : seq(1U << Cuts.size())) {
      isl::set Part = T->Domain;
      unsigned Bits = 1U << Own.Dim;
      for (auto [N, C] : enumerate(Cuts)) {
        isl::set Far = C.outside(*T, Own.Sign, along(*T, Depth, Size), Size);
        Part = Outside >> N & 1 ? Part.intersect(Far) : Part.subtract(Far);
        Bits |= (~Outside >> N & 1) << C.Dim;
      }
      if (isEmpty(Part))
        continue;
      R.Tasklets.push_back(copyInto(R, *T, *T->Loops.back(), Part));
      Inside[R.Tasklets.back().get()] = Bits;
    }
  }
  R.resetSchedule();
  return Inside;
}

/// Gives each cycle of pieces loops of its own, in the order that they need.
static void separatePieces(Region &R, const InsideBits &Inside, unsigned Depth,
                           int Size) {
  const Tasklet &First = **find_if(
      R.Tasklets, [&](const auto &T) { return Inside.contains(T.get()); });
  const Scope &Blocks = *R.Root->loopsAround(R.Root->nodeOf(First))[Depth];
  Dependences Deps(R);
  std::vector<Group> Parts =
      Deps.liveAt(Blocks)
          .within(Blocks.Rows)
          .components(Blocks.tasklets(), [](const Dependence &D) {
            return D.Data.isTemporary() && D.Source.Loops == D.Sink.Loops;
          });

  std::vector<std::unique_ptr<Tasklet>> Ordered;
  for (const Group &Part : Parts) {
    std::map<const SourceLoop *, SourceLoop *> Own;
    SmallPtrSet<const SourceLoop *, 4> Long;
    for (const Tasklet *Piece : Part) {
      Tasklet &T = *Ordered.emplace_back(std::move(R.Tasklets[Piece->Id]));
      for (unsigned Dim : seq(Depth + 1, T.depth())) {
        SourceLoop *&Copy = Own[T.Loops[Dim]];
        if (!Copy)
          Copy = &R.Loops.emplace_back(*T.Loops[Dim]);
        T.Loops[Dim] = Copy;
        if (!(Inside.at(Piece) >> Dim & 1))
          Long.insert(Copy);
      }
    }
    for (SourceLoop *Copy : make_second_range(Own))
      if (!Long.contains(Copy) && !Copy->runsAtMost(Size))
        Copy->MaxTrips = Size;
  }
  llvm::move(Ordered, R.Tasklets.begin() + First.Id);
  R.resetSchedule();
}

static void blockLegally(Region &R, const Scope &Nest, const Band &Rows,
                         int Size) {
  R.Steps.push_back(ScheduleStep{"block", {operandsOf(Rows)}, {Size}}.str());
  R.TriedRestructuring = true;
  if (isPivotSweep(Nest) && Rows == Nest.Rows)
    return blockPivotSweep(R, Nest, Size);
  unsigned Depth = R.Root->loopsAround(Nest).size();
  insertBlockLoop(R, Rows, Depth, Size);
  separatePieces(R, cutUp(R, Rows, Depth, Size), Depth, Size);
}

Error weft::block(Region &R, const Band &Rows, int Size) {
  // Some loops walk a whole block, however few pivots it has.
  constexpr int MostPivots = 4096;
  if (Size > MostPivots)
    return createStringError("a block has at most " + Twine(MostPivots) +
                             " pivots");
  const Scope *Nest = nullptr;
  R.Root->forEach([&](const Scope &S) {
    if (!Nest && S.K == Scope::Loop &&
        equal(make_first_range(S.Rows), make_first_range(Rows)) &&
        all_of(S.tasklets(), [&](const Tasklet *T) {
          return T->depth() <= S.Rows.at(T->Id).Dim + 3;
        }))
      Nest = &S;
  });
  if (!Nest)
    return createStringError(
        "no nest of up to three loops holds just these tasklets");
  unsigned Depth = R.Root->loopsAround(*Nest).size();
  if (Size < 2 || !canBeCut(R, Nest->tasklets(), Rows, Depth) ||
      any_of(
          make_second_range(Rows),
          [&](const Row &Own) { return Own.Dim < Depth; }))
    return createStringError("these loops cannot be cut into blocks");
  Dependences Deps(R);
  if (Error E = Deps.liveAt(*Nest).checkOrder(Rows))
    return E;
  blockLegally(R, *Nest, Rows, Size);
  return Error::success();
}

/// Gives \p Rest rows that are legal beside those in \p Rows. A product is
/// blocked by its terms if it can be.
static bool completeBand(const Region &R, Band &Rows,
                         ArrayRef<const Tasklet *> Rest, unsigned Depth,
                         const DependenceSet &Live) {
  if (!Live.allows(Rows))
    return false;
  if (Rest.empty())
    return true;
  const Tasklet &T = *Rest.consume_front();
  if (Rows.count(T.Id))
    return completeBand(R, Rows, Rest, Depth, Live);
  int Sign = Rows.begin()->second.Sign;
  auto Dims = to_vector(seq(Depth, T.depth()));
  std::stable_partition(Dims.begin(), Dims.end(), [&](unsigned Dim) {
    return Dims.size() > 2 && !R.dependsOn(T.write(), Dim);
  });
  for (unsigned Dim : Dims) {
    Rows[T.Id] = Row{Dim, Sign};
    if (completeBand(R, Rows, Rest, Depth, Live))
      return true;
  }
  Rows.erase(T.Id);
  return false;
}

/// The dimensions of the update \p T that are worth blocking. A matrix's are
/// its terms. A vector's is its rows, if those are stored one by one.
static SmallVector<unsigned> pivotsOf(const Region &R, const Tasklet &T,
                                      unsigned Depth, const Sizes &Guess) {
  SmallVector<unsigned> Dims;
  if (T.depth() == Depth + 3) {
    for (unsigned Dim : seq(Depth, T.depth()))
      if (!R.dependsOn(T.write(), Dim) && Guess.coupledWith(T, Dim) != 0)
        Dims.push_back(Dim);
  } else if (T.depth() == 2 && Depth == 0 && !R.dependsOn(T.write(), 1) &&
             Guess.coupledWith(T, 0) != 0 &&
             any_of(T.Memlets, [&](const Memlet *M) {
               return Guess.stride(*M, 1) == 1 && Guess.stride(*M, 0) > 1;
             })) {
    Dims.push_back(0);
  }
  return Dims;
}

static std::optional<Band> findBand(Region &R, const Scope &Nest,
                                    const Sizes &Guess, int Size, int Least,
                                    std::optional<Dependences> &Deps) {
  unsigned Depth = R.Root->loopsAround(Nest).size();
  Group All = Nest.tasklets();
  for (const Tasklet *Lead : All)
    for (unsigned Dim : pivotsOf(R, *Lead, Depth, Guess)) {
      if (All.size() < 2 || !accumulatorOf(*Lead) ||
          any_of(All, [&](auto *T) { return T->depth() > Lead->depth(); }) ||
          Guess.trips(*Lead, Dim) < Least)
        continue;
      R.TriedRestructuring = true;
      if (!Deps)
        Deps.emplace(R);
      // An update in a cycle of its own is a product as it is.
      DependenceSet Live = Deps->liveAt(Nest);
      std::vector<Group> Cycles =
          Live.components(All, [](const Dependence &) { return false; });
      const Group &Cycle = *find_if(
          Cycles, [&](const Group &Own) { return is_contained(Own, Lead); });
      if (Cycle.size() == 1)
        continue;
      Band Rows = sourceBand({Lead}, Dim);
      size_t Cuts = cutsOf(*Lead, Rows.at(Lead->Id), Depth).size();
      if (Cuts > 0 && completeBand(R, Rows, All, Depth, Live) &&
          canBeCut(R, All, Rows, Depth) &&
          hasSeparateBulk(Live.among(Cycle), Rows, Depth, Cuts, Size))
        return Rows;
    }
  return std::nullopt;
}

std::vector<std::pair<Band, int>> weft::blockNests(Region &R, int Size) {
  std::vector<std::pair<Band, int>> Done;
  while (any_of(R.allTasklets(), [](const Tasklet *T) {
    return !T->Opaque && T->depth() >= 2 && accumulatorOf(*T);
  })) {
    Sizes Guess(R);
    std::optional<Dependences> Deps;
    const Scope *Nest = nullptr;
    std::optional<Band> Rows;
    int Own = Size;
    R.Root->forEach([&](const Scope &S) {
      if (Rows || S.K != Scope::Loop)
        return;
      const Tasklet &First = *S.tasklets().front();
      if (any_of(First.Loops, std::mem_fn(&SourceLoop::CountsBlocks)))
        return;
      Nest = &S;
      bool HasPivots = isPivotSweep(S);
      Own = Size ? Size : HasPivots ? PivotBlock : FactorBlock;
      int Least = Size ? 0 : 2 * Own;
      unsigned Dim = S.Rows.at(First.Id).Dim;
      if (!HasPivots)
        Rows = findBand(R, S, Guess, Own, Least, Deps);
      else if (Guess.trips(First, Dim) >= Least &&
               canBeCut(R, {&First}, S.Rows, Dim))
        Rows = S.Rows;
    });
    if (!Rows || R.Isl.hasFailed())
      break;
    Done.emplace_back(*Rows, Own);
    blockLegally(R, *Nest, *Rows, Own);
  }
  return Done;
}
