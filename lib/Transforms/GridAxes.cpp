//===- GridAxes.cpp - The loops that ranks may divide ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An axis gives each tasklet one of its loops, such that no dependence runs
// from one iteration to another. The loops need not be the same in the source,
// nor the outermost. Failing that, the outermost loop is the one axis: the
// ranks join what they have accumulated, or run one after another.
//
//===----------------------------------------------------------------------===//

#include "GridAxes.h"

#include "weft/Analysis/Dependences.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/ReductionMatcher.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Runtime/RanksAbi.h"

using namespace llvm;
using namespace weft;

/// A loop this short would leave most ranks idle.
static constexpr int64_t ShortLoop = 4;
static constexpr unsigned MostTries = 400;

namespace {
struct AxisSearch {
  /// Gives rows to \p Left, by backtracking.
  bool complete(Band &Rows, ArrayRef<const Tasklet *> Left);

  const DependenceSet &Live;
  ArrayRef<GridAxis> Taken;
  const SourceLoop *Preferred;
  unsigned Tries = 0;
};
} // namespace

bool AxisSearch::complete(Band &Rows, ArrayRef<const Tasklet *> Left) {
  if (++Tries > MostTries || !Live.isIndependentAlong(Rows))
    return false;
  if (Left.empty())
    return true;
  const Tasklet &T = *Left.front();
  auto Dims = to_vector(seq(T.depth()));
  std::stable_partition(Dims.begin(), Dims.end(), [&](unsigned Dim) {
    return T.Loops[Dim] == Preferred;
  });
  for (unsigned Dim : Dims) {
    Rows[T.Id] = Row{Dim};
    if (none_of(
            Taken,
            [&](const GridAxis &A) { return A.Rows.at(T.Id).Dim == Dim; }) &&
        complete(Rows, Left.drop_front()))
      return true;
  }
  Rows.erase(T.Id);
  return false;
}

static void addAxis(Distribution &Ranks, Band Rows, const Tasklet &Deepest) {
  unsigned Dim = Rows.at(Deepest.Id).Dim;
  const std::string &Name = Deepest.Loops[Dim]->Name;
  GridAxis &Axis = Ranks.Axes.emplace_back();
  Axis.Rows = std::move(Rows);
  Axis.Name = Name.empty() ? "the loop at depth " + std::to_string(Dim + 1)
                           : "loop '" + Name + "'";
}

/// Whether the value that each rank is left with says all that a join needs.
static bool joinsByValue(const Accumulator &A) {
  if (!A.element().Data->isTemporary() || A.element().Data->PrivateDepth != 0)
    return false;
  if (A.K == Accumulator::Best)
    return !A.RestartsAtNaN &&
           CmpInst::isStrictPredicate(CmpInst::Predicate(A.Operation));
  return !A.dependsOnOrder() && A.K != Accumulator::Flag &&
         A.K != Accumulator::Last;
}

static bool isScalar(const Region &R, const Container &Data) {
  return all_of(R.memletsOf(Data), [](const Memlet *M) {
    return none_of(M->Subscripts, std::mem_fn(&Polynomial::varies));
  });
}

static bool writesSharedTemporary(const Tasklet *T) {
  return T->write().Data->isTemporary() && T->write().Data->PrivateDepth == 0;
}

/// Taking turns is always right, but is of use only if each rank keeps to a
/// part of \p Data, and no loop further in could run on all ranks at once.
static bool suitsTurns(const Region &R, const Container &Data,
                       const Tasklet &Deepest, const DependenceSet &Live) {
  if (isScalar(R, Data))
    return true;
  DependenceSet Inner = Live.among({&Deepest});
  for (unsigned Dim : seq(Deepest.depth())) {
    Band Rows = sourceBand({&Deepest}, Dim);
    if (Dim > 0 && Inner.isIndependentAlong(Rows))
      return false;
    Inner = Inner.within(Rows);
  }
  return all_of(R.memletsOf(Data), [&](const Memlet *M) {
    return !M->IsWrite || R.dependsOn(*M, 0);
  });
}

/// Decides between joining and taking turns, where the outermost loop is no
/// map.
static Error chooseOrder(Region &R, const Group &Inside, const Tasklet &Deepest,
                         const DependenceSet &Live, Distribution &Ranks) {
  for (const Dependence *D : Live.carriedBy(sourceBand(Inside, 0)).Edges)
    if (!suitsTurns(R, D->Data, Deepest, Live))
      return make_error<Refusal>(Reason::NotOnRanks, D->Sink.Location,
                                 "each iteration needs an earlier one's value "
                                 "of '" +
                                     D->Data.Name + "'");
  if (none_of(Inside, [&](const Tasklet *T) {
        return any_of(T->Memlets, [&](const Memlet *M) {
          return !M->Data->isTemporary() && R.dependsOn(*M, 0);
        });
      }))
    return refuse(Reason::NotOnRanks, nullptr, "its outer loop walks no array");

  std::optional<Reduction> Found = matchReduction(
      R, Inside, maskTrailingOnes<unsigned>(Inside.front()->depth()),
      /*Reassociate=*/false);
  auto IsAccumulated = [&](const Tasklet *T) {
    return !writesSharedTemporary(T) || any_of(*Found, [&](const auto &A) {
      return A.element().Data == T->write().Data;
    });
  };
  bool Joins = Found && all_of(*Found, joinsByValue) &&
               all_of(Inside, IsAccumulated) &&
               !readsMoreInParts(Inside, *Found);
  Ranks.K = Joins ? Distribution::Reduce : Distribution::InTurn;
  Ranks.KeepsOrder = true;
  if (Joins)
    Ranks.Accumulators = std::move(*Found);
  return Error::success();
}

Error weft::chooseAxes(Region &R, const Group &Inside, Distribution &Ranks) {
  Dependences Deps(R);
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);
  DependenceSet Live = Deps.liveAt(*R.Root).among(Inside);
  const Tasklet &Deepest = **max_element(
      Inside, [](auto *A, auto *B) { return A->depth() < B->depth(); });
  // errno is that of the last failing call, unless all fail alike.
  Ranks.KeepsOrder = any_of(Inside, [](const Tasklet *T) {
    return T->SetsErrno && !isSquareRoot(*T->Value);
  });
  bool IsMap = none_of(Inside, writesSharedTemporary);

  Group Others = Inside;
  erase(Others, &Deepest);
  for (unsigned Dim : seq(IsMap && !Ranks.KeepsOrder ? Deepest.depth() : 0))
    if (Band Rows = {{Deepest.Id, Row{Dim}}};
        Ranks.Axes.size() < WeftGridRank &&
        !Deepest.Loops[Dim]->runsAtMost(ShortLoop) &&
        AxisSearch{Live, Ranks.Axes, Deepest.Loops[Dim]}.complete(Rows, Others))
      addAxis(Ranks, std::move(Rows), Deepest);
  if (!Ranks.Axes.empty())
    return Error::success();

  const SourceLoop &Outermost = *Deepest.Loops.front();
  if (Outermost.runsAtMost(ShortLoop))
    return Deepest.depth() == 1 ? refuse(Reason::TooLittleWork)
                                : refuse(Reason::NotOnRanks, nullptr,
                                         "its outer loop is too short");
  if (any_of(Inside, [&](const Tasklet *T) {
        return T->Loops.front() != &Outermost ||
               (Ranks.KeepsOrder && T->Nest != Deepest.Nest);
      }))
    return refuse(Reason::NotOnRanks, nullptr,
                  "its nests must run one after another");
  Band Rows = sourceBand(Inside, 0);
  if (!IsMap || !Live.isIndependentAlong(Rows))
    if (Error E = chooseOrder(R, Inside, Deepest, Live, Ranks))
      return E;
  Ranks.Descends = Outermost.Direction < 0;
  addAxis(Ranks, std::move(Rows), Deepest);
  return Error::success();
}
