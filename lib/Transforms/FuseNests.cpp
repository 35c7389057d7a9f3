//===- FuseNests.cpp - Joins neighbouring nests ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...)                      sum = 0;
//     r[i] -= a * q[i];             for (i...) {
//   sum = 0;                  =>      r[i] -= a * q[i];
//   for (i...)                        sum += r[i] * r[i];
//     sum += r[i] * r[i];           }
//
// This is a normal form, in which both spellings are the same. The scheduler
// may still distribute the loop again.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Operations.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

using Owned = std::vector<std::unique_ptr<Tasklet>>;

static bool
anyConflict(const Group &First, const Group &Second,
            function_ref<bool(const Memlet &, const Memlet &)> Matters) {
  for (const Tasklet *X : First)
    for (const Tasklet *Y : Second)
      for (const Memlet *A : X->Memlets)
        for (const Memlet *B : Y->Memlets)
          if ((A->IsWrite || B->IsWrite) && mayShareMemory(*A, *B) &&
              Matters(*A, *B))
            return true;
  return false;
}

static bool mayPass(const Tasklet &T, const Group &Others) {
  return !T.SetsErrno &&
         !anyConflict({&T}, Others, [](auto &, auto &) { return true; });
}

static isl::set iterationsOf(const Group &Tasklets, unsigned Depth) {
  isl::set All = withRank(Tasklets.front()->Domain, Depth + 1);
  for (const Tasklet *T : drop_begin(Tasklets))
    All = All.unite(withRank(T->Domain, Depth + 1));
  return All.coalesce();
}

/// Whether one sums a matrix by rows and the other by columns. Fused, one of
/// them would have to walk across its rows.
static bool sumCrosswise(const Group &First, const Group &Second) {
  auto IsSum = [](const Tasklet *T) {
    return T->depth() == 2 && accumulatorOf(*T);
  };
  for (const Tasklet *X : make_filter_range(First, IsSum))
    for (const Tasklet *Y : make_filter_range(Second, IsSum))
      for (const Memlet *A : X->Memlets)
        for (const Memlet *B : Y->Memlets)
          if (A->Data == B->Data && A->Subscripts.size() == 2 &&
              A->Subscripts[0].coefficient({Symbol::Iterator, 0}).isZero() !=
                  B->Subscripts[0].coefficient({Symbol::Iterator, 0}).isZero())
            return true;
  return false;
}

/// Whether the loops at \p Depth run over the same range, and each iteration of
/// the second needs only the same iteration of the first.
static bool canFuse(const Group &First, const Group &Second, unsigned Depth) {
  isl::set Own = iterationsOf(First, Depth),
           Other = iterationsOf(Second, Depth);
  isl::set BothRun = Own.params().intersect(Other.params());
  return First.back()->Nest != Second.front()->Nest &&
         First.front()->Loops[Depth]->Direction ==
             Second.front()->Loops[Depth]->Direction &&
         !isEmpty(BothRun) &&
         Own.intersect_params(BothRun)
             .is_equal(Other.intersect_params(BothRun))
             .is_true() &&
         !anyConflict(First, Second, [&](const Memlet &A, const Memlet &B) {
           isl::map Pairs = withEqualPrefix(conflicts(A, B), Depth);
           return !Pairs.is_subset(withEqualPrefix(Pairs, Depth + 1)).is_true();
         });
}

/// Fuses the first of \p Children, a loop, with the next, if the statements
/// between can step aside.
static bool fuseWithNext(Region &R, ArrayRef<std::unique_ptr<Scope>> Children,
                         unsigned Depth) {
  const auto *Next = find_if(Children.drop_front(),
                             [](const auto &S) { return S->K == Scope::Loop; });
  if (Children.front()->K != Scope::Loop || Next == Children.end())
    return false;
  Group First = Children.front()->tasklets(), Second = (*Next)->tasklets(),
        Before, After;
  for (const std::unique_ptr<Scope> &Leaf :
       make_range(Children.begin() + 1, Next)) {
    const Tasklet &T = *Leaf->Task;
    if (mayPass(T, First) && mayPass(T, After))
      Before.push_back(&T);
    else if (mayPass(T, Second))
      After.push_back(&T);
    else
      return false;
  }
  if (sumCrosswise(First, Second) || !canFuse(First, Second, Depth))
    return false;

  SourceLoop &Joint = *find_if(R.Loops, [&](const SourceLoop &L) {
    return &L == First.front()->Loops[Depth];
  });
  std::optional<int64_t> Trips = Second.front()->Loops[Depth]->MaxTrips;
  Joint.MaxTrips =
      Trips && Joint.MaxTrips ? std::max(Trips, Joint.MaxTrips) : std::nullopt;
  for (const Tasklet *T : Second)
    R.Tasklets[T->Id]->Loops[Depth] = &Joint;
  Owned Reordered;
  for (const Tasklet *T :
       concat<const Tasklet *const>(Before, First, Second, After))
    Reordered.push_back(std::move(R.Tasklets[T->Id]));
  move(Reordered, R.Tasklets.begin() + First.front()->Id);
  return true;
}

static bool fuseOnePair(Region &R, const Scope &S, unsigned Depth) {
  ArrayRef<std::unique_ptr<Scope>> Children = S.Children;
  for (size_t N : seq(Children.size()))
    if (fuseWithNext(R, Children.drop_front(N), Depth + (S.K == Scope::Loop)))
      return true;
  return any_of(Children, [&](const std::unique_ptr<Scope> &Child) {
    return fuseOnePair(R, *Child, Depth + (S.K == Scope::Loop));
  });
}

/// Whether \p Flat runs on through the rows that \p Other takes one by one, as
/// a[c][0][i] may for a[c][y][x]. The guard would always fail then.
static bool runsAcrossRows(const Memlet &Flat, const Memlet &Other) {
  for (size_t Dim = 0; Dim + 1 < Flat.Subscripts.size(); ++Dim)
    if (Flat.Subscripts[Dim].isZero() && Flat.Subscripts[Dim + 1].varies() &&
        Other.Subscripts[Dim].varies())
      return true;
  return false;
}

static bool agreeOnShapes(const Region &R) {
  return none_of(R.Containers, [&](const Container &Data) {
    std::vector<Memlet *> Uses = R.memletsOf(Data);
    return R.isWritten(Data) && any_of(Uses, [&](const Memlet *A) {
             return any_of(Uses, [&](const Memlet *B) {
               return A->Owner->Nest != B->Owner->Nest &&
                      runsAcrossRows(*A, *B);
             });
           });
  });
}

bool weft::fuseNests(Region &R) {
  if (R.Root->K != Scope::Sequence)
    return false;
  for (auto [Number, Nest] : enumerate(R.Root->Children))
    for (const Tasklet *T : Nest->tasklets())
      R.Tasklets[T->Id]->Nest = Number;

  if (!agreeOnShapes(R))
    return false;

  bool Changed = false;
  for (; fuseOnePair(R, *R.Root, 0); Changed = true)
    R.resetSchedule();
  if (Changed)
    R.Steps.emplace_back("fuse nests");
  return Changed;
}
