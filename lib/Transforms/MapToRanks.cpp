//===- MapToRanks.cpp - Divides a nest among ranks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i = 0; i < n; i++)            for (i = top; i < bottom; i++)
//     for (j = 0; j < n; j++)            for (j = left; j < right; j++)
//       for (k = 0; k < n; k++)    =>      for (k = 0; k < n; k++)
//         C[i][j] += A[i][k] *               C[i][j] += A[i][k] *
//                    B[k][j];                           B[k][j];
//
// C is partitioned along both axes. A is partitioned along the first and
// broadcast along the second, and B the other way round. What is left is an
// ordinary nest, which the host's scheduler or a device's takes as any other.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/MapToRanks.h"

#include "GridAxes.h"
#include "Normalize.h"
#include "weft/Analysis/Dependences.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/Sizes.h"
#include "weft/Runtime/RanksAbi.h"

using namespace llvm;
using namespace weft;

static Error keepOnRoot(const Twine &Cause) {
  return refuse(Reason::NotOnRanks, nullptr, Cause.str());
}

static bool isAddress(const Value *V) {
  return isa<Constant>(V) && !isa<ConstantData>(V);
}

Error weft::screenForRanks(const Region &R) {
  if (R.Tasklets.front()->Opaque)
    return keepOnRoot("the elements that it touches are not known beforehand");
  for (const Container &Data : R.Containers)
    if (!Data.Tables.empty())
      return keepOnRoot("the rows of '" + Data.Name +
                        "' are reached through a table of pointers");
  bool UsesAddress = any_of(R.Inputs, [](const Value *V) {
    return isAddress(V) && !V->getType()->isPointerTy();
  });
  for (const Tasklet *T : R.allTasklets())
    for (const Expr *Root : {T->Value, T->Mask})
      forEachNode(Root, [&](const Expr &X) {
        UsesAddress |= X.K == Expr::Input && isAddress(X.Origin);
      });
  return UsesAddress ? keepOnRoot("it computes with the address of a global, "
                                  "which differs from rank to rank")
                     : Error::success();
}

static Value *addInput(Region &R, Distribution &Ranks, Type *Ty) {
  Value *Input = &Ranks.Placeholders.emplace_back(Ty);
  R.Inputs.insert(Input);
  return Input;
}

/// Gives the temporaries that outlive an iteration a place that the runtime
/// provides.
static Error exposeScalars(Region &R, Distribution &Ranks) {
  for (const Accumulator &A : Ranks.Accumulators)
    Ranks.Scalars.push_back(A.element().Data);
  for (Container &Data : R.Containers) {
    std::vector<Memlet *> Uses = R.memletsOf(Data);
    if (!Data.isTemporary() || Data.PrivateDepth != 0 || Uses.empty())
      continue;
    if (!is_contained(Ranks.Scalars, &Data))
      Ranks.Scalars.push_back(&Data);
    if (!Uses.front()->Subscripts.empty() ||
        Data.ElementBytes > 2 * sizeof(int64_t) ||
        2 * Ranks.Scalars.size() > WeftScalarWords)
      return keepOnRoot("its iterations share too many local values");
    Data.Base =
        addInput(R, Ranks, PointerType::get(Uses.front()->Ty->getContext(), 0));
  }
  return Error::success();
}

/// Half the distance along \p Dim between \p M and the farthest like it.
static int64_t haloOf(const Region &R, const Memlet &M, unsigned Dim) {
  int64_t Distance = 0;
  for (const Memlet *Other : M.Owner->Memlets)
    if (Other->Data == M.Data)
      for (auto [Own, Near] : zip_equal(M.Subscripts, Other->Subscripts))
        if (R.dependsOn(Own, Dim))
          Distance = std::max(
              Distance,
              std::abs((Own - Near).asConstant().value_or(Own.hasPiecewise())));
  return (Distance + 1) / 2;
}

static void mapArrays(const Region &R, const Group &Inside,
                      Distribution &Ranks) {
  auto Add = [&](Collective::Kind K, const Container *Data) {
    if (none_of(Ranks.Collectives,
                [&](Collective C) { return C.K == K && C.Data == Data; }))
      Ranks.Collectives.push_back({K, Data});
  };
  for (const Tasklet *T : Inside)
    for (const Memlet *M : T->Memlets) {
      if (M->Data->isTemporary())
        continue;
      bool IsScalar = is_contained(Ranks.Scalars, M->Data);
      GridArray Own = {M->Data, {}, {}};
      for (const GridAxis &Axis : Ranks.Axes) {
        unsigned Dim = Axis.Rows.at(T->Id).Dim;
        bool IsChanged = any_of(Inside, [&](const Tasklet *Writer) {
          return Writer->write().hasSameAddress(*M);
        });
        Own.Roles.push_back(R.dependsOn(*M, Dim) ? Role::Partition
                            : IsChanged && Ranks.K != Distribution::Map
                                ? Role::Replicate
                                : Role::Broadcast);
        Own.Halos.push_back(M->IsWrite ? 0 : haloOf(R, *M, Dim));
      }
      auto Same = find_if(Ranks.Arrays, [&](const GridArray &Old) {
        return Old.Data == Own.Data && Old.Roles == Own.Roles;
      });
      GridArray &Array =
          Same != Ranks.Arrays.end() ? *Same : Ranks.Arrays.emplace_back(Own);
      for (auto [Widest, Halo] : zip_equal(Array.Halos, Own.Halos))
        Widest = std::max(Widest, Halo);

      if (is_contained(Own.Roles, Role::Replicate)) {
        Add(IsScalar && Ranks.K == Distribution::Reduce ? Collective::Reduce
                                                        : Collective::Pass,
            M->Data);
        continue;
      }
      if (M->IsWrite)
        Add(Collective::Gather, M->Data);
      std::vector<Memlet *> Writes = R.memletsOf(*M->Data);
      erase_if(Writes, [](const Memlet *W) {
        return !W->IsWrite || W->Owner->Mask || W->Owner->depth() == 0;
      });
      if (M->IsWrite ? !T->Mask
                     : isEmpty(exposedInstances(
                           *M, to_vector_of<const Memlet *>(Writes), 0)))
        continue;
      if (is_contained(Own.Roles, Role::Partition))
        Add(Collective::Scatter, M->Data);
      if (is_contained(Own.Roles, Role::Broadcast))
        Add(Collective::Broadcast, M->Data);
      if (any_of(Own.Halos, [](int64_t Halo) { return Halo > 0; }))
        Add(Collective::Exchange, M->Data);
    }
  stable_sort(Ranks.Collectives,
              [](Collective A, Collective B) { return A.K < B.K; });
}

static isl::map positionAlong(const GridAxis &Axis, const Tasklet &T) {
  return isl::map::from_aff(
      dimensionOf(T.Domain.get_space(), Axis.Rows.at(T.Id).Dim));
}

static void cutToShare(Region &R, const Group &Inside, Distribution &Ranks) {
  Type *Index = Type::getInt64Ty(R.Nest.getHeader()->getContext());
  auto AtLeast = [&](const Tasklet &T, const Polynomial &P, int64_t Least) {
    return R.toAffine(P, T.depth()).ge_set(R.toAffine(Least, T.depth()));
  };
  SmallVector<isl::set> Spans;
  for (GridAxis &Axis : Ranks.Axes) {
    isl::set Span = isl::set::empty(universe(R.Isl.get(), 1).get_space());
    for (const Tasklet *T : Inside)
      Span = Span.unite(T->Domain.apply(positionAlong(Axis, *T))).coalesce();
    if (R.Isl.hasFailed())
      return;
    Axis.Range = boundingBox(Span).front();
    Spans.push_back(isBox(Span) ? Span : isl::set::empty(Span.get_space()));
  }
  for (auto [Axis, Span] : zip_equal(Ranks.Axes, Spans)) {
    Axis.Begin = addInput(R, Ranks, Index);
    Axis.End = addInput(R, Ranks, Index);
    for (const Tasklet *T : Inside) {
      unsigned Dim = Axis.Rows.at(T->Id).Dim;
      isl::set &Domain = R.Tasklets[T->Id]->Domain;
      // A share lies within the span, so a tasklet that covers all of that can
      // do without its own bounds. Its loops are then as simple as the
      // source's.
      isl::set Free = Domain.eliminate(isl::dim::set, Dim, 1);
      if (Free.intersect(Span.apply(positionAlong(Axis, *T).reverse()))
              .is_equal(Domain)
              .is_true())
        Domain = Free;
      Polynomial Own = Polynomial::iterator(Dim);
      Domain = Domain.intersect(AtLeast(*T, Own - R.parameter(Axis.Begin), 0))
                   .intersect(
                       AtLeast(*T, Polynomial(R.parameter(Axis.End)) - Own, 1))
                   .coalesce();
    }
  }
  for (const std::unique_ptr<Tasklet> &T : R.Tasklets) {
    if (T->depth() == 0) {
      Value *&Switch =
          T->Id < Inside.front()->Id ? Ranks.RunsBefore : Ranks.RunsAfter;
      Switch = Switch ? Switch : addInput(R, Ranks, Index);
      T->Domain = T->Domain.intersect(AtLeast(*T, R.parameter(Switch), 1));
    }
    for (Memlet *M : T->Memlets)
      R.updateRelation(*M);
  }
}

static Error divide(Region &R, const SchedulerOptions &Opts) {
  if (Error E = screenForRanks(R))
    return E;
  if (errorToBool(normalize(R, Opts.Allowed, /*IsForDevice=*/false)))
    return keepOnRoot("its nests must run one after another");

  // 1. Choose the axes.
  Group Inside = R.allTasklets();
  erase_if(Inside, [](const Tasklet *T) { return T->depth() == 0; });
  if (Inside.empty())
    return refuse(Reason::TooLittleWork);
  if (Inside.back()->Id - Inside.front()->Id >= Inside.size())
    return keepOnRoot("its nests must run one after another");
  auto Ranks = std::make_shared<Distribution>();
  R.Ranks = Ranks;
  if (Error E = chooseAxes(R, Inside, *Ranks))
    return E;
  Sizes Guess(R);
  for (GridAxis &Axis : Ranks->Axes)
    Axis.IsCyclic = !Ranks->KeepsOrder && any_of(Inside, [&](const Tasklet *T) {
      return densityOf(*T) < 1 &&
             Guess.coupledWith(*T, Axis.Rows.at(T->Id).Dim) != 0;
    });

  // 2. Give the arrays their roles, and cut the tasklets down.
  if (Error E = exposeScalars(R, *Ranks))
    return E;
  mapArrays(R, Inside, *Ranks);
  cutToShare(R, Inside, *Ranks);
  R.IsSequence = false;
  return Error::success();
}

Error weft::mapToRanks(Region &R, const SchedulerOptions &Opts) {
  return unlessSolverFailed(divide(R, Opts), R.Isl);
}

/// Only a contraction keeps the order of a sum that is free to change it. Any
/// other would add up the terms near a cut in an order of their own.
static Error checkSums(const Region &R, bool MayReassociate) {
  for (const Tasklet *T : R.allTasklets())
    forEachNode(T->Value, [&](const Expr &X) {
      const auto *Operation =
          X.K == Expr::Operation ? dyn_cast<FPMathOperator>(X.Origin) : nullptr;
      MayReassociate |= Operation && Operation->hasAllowReassoc();
    });
  for (const Tasklet *T : R.allTasklets()) {
    const Memlet &Write = T->write();
    if (MayReassociate && Write.Ty->isFloatingPointTy() &&
        R.Root->nodeOf(*T).K != Scope::Library &&
        !is_contained(
            ArrayRef(R.Ranks->Scalars).take_front(R.Ranks->Accumulators.size()),
            Write.Data) &&
        !Write.Relation.is_injective().is_true())
      return make_error<Refusal>(Reason::ReorderedSum, T->Location,
                                 Write.Data->Strides.empty()
                                     ? "a scalar"
                                     : "'" + Write.Data->Name + "'");
  }
  return Error::success();
}

/// The guard runs once, on rank 0, so it must hold for every share.
static void assumeForAllShares(Region &R) {
  isl::set &Violated = R.Assumed.Violated;
  for (unsigned N : reverse(seq(countOf(Violated.dim(isl::dim::param)))))
    if (any_of(R.monomialOf(Violated.get_dim_id(isl::dim::param, N)),
               [&](Symbol S) {
                 return is_contained(make_pointer_range(R.Ranks->Placeholders),
                                     R.Inputs[S.Index]);
               }))
      Violated = Violated.project_out(isl::dim::param, N, 1);
}

Error weft::scheduleShare(Region &R, const MachineModel &Machine,
                          SchedulerOptions Opts, bool IsForDevice) {
  // What looks private to a share may be read by another.
  Opts.Allowed.erase(Step::Privatize);
  Opts.Stress = Opts.Stress.value_or(0);
  if (Error E = IsForDevice ? scheduleForDevice(R, Machine, Opts)
                            : scheduleRegion(R, Machine, Opts))
    return E;
  assumeForAllShares(R);
  return unlessSolverFailed(checkSums(R, Opts.Reassociate), R.Isl);
}
