//===- Dependences.cpp - Which instances must keep order ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Dependences.h"
#include "weft/Graph/Convolution.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace weft;

bool weft::mayShareMemory(const Memlet &A, const Memlet &B) {
  return A.Data == B.Data || is_contained(A.Data->Twins, B.Data);
}

isl::map weft::conflicts(const Memlet &A, const Memlet &B) {
  return A.Relation.apply_range(B.Relation.reverse());
}

isl::map weft::inSourceOrder(const isl::map &Pairs, const Tasklet &First,
                             const Tasklet &Second) {
  isl::map Ordered = isl::map::empty(Pairs.get_space()), Tied = Pairs;
  for (int Dim = 0, Common = int(commonDepth(First, Second)); Dim < Common;
       ++Dim) {
    Ordered = Ordered.unite(
        First.Loops[Dim]->Direction > 0
            ? Tied.order_lt(isl::dim::in, Dim, isl::dim::out, Dim)
            : Tied.order_lt(isl::dim::out, Dim, isl::dim::in, Dim));
    Tied = Tied.equate(isl::dim::in, Dim, isl::dim::out, Dim);
  }
  return First.Id < Second.Id ? Ordered.unite(Tied) : Ordered;
}

isl::set weft::exposedInstances(const Memlet &Use,
                                ArrayRef<const Memlet *> Writes,
                                unsigned Depth) {
  isl::set Exposed = Use.Owner->Domain;
  for (const Memlet *Write : Writes)
    Exposed = Exposed.subtract(
        inSourceOrder(withEqualPrefix(conflicts(*Write, Use), Depth),
                      *Write->Owner, *Use.Owner)
            .range());
  return Exposed;
}

template <typename Comparison>
static isl::map compareRows(const isl::map &Pairs, const Row &First,
                            const Row &Second, Comparison Compare) {
  isl::pw_aff A = First.on(Pairs.get_space().domain());
  isl::pw_aff B = Second.on(Pairs.get_space().range());
  return Pairs.intersect(isl::manage(Compare(A.release(), B.release())));
}

isl::map weft::inSameIteration(const isl::map &Pairs, const Row &First,
                               const Row &Second) {
  return compareRows(Pairs, First, Second, isl_pw_aff_eq_map);
}

const Dependence::Split &Dependence::along(const Band &Rows) const {
  const Row &From = Rows.at(Source.Id), &To = Rows.at(Sink.Id);
  auto [It, IsNew] = Splits.try_emplace({From, To});
  if (!IsNew)
    return It->second;
  auto Part = [&](const isl::map &Subset) {
    return isEmpty(Subset)
               ? nullptr
               : std::make_unique<Dependence>(Source, Sink, Data, Subset);
  };
  Split &S = It->second;
  S.HasEarlier = !isEmpty(compareRows(Pairs, From, To, isl_pw_aff_gt_map));
  S.Later = Part(compareRows(Pairs, From, To, isl_pw_aff_lt_map));
  S.Same =
      Part(S.HasEarlier || S.Later ? inSameIteration(Pairs, From, To) : Pairs);
  return S;
}

DependenceSet DependenceSet::among(const Group &Tasklets) const {
  DependenceSet Kept;
  for (const Dependence *D : Edges)
    if (is_contained(Tasklets, &D->Source) && is_contained(Tasklets, &D->Sink))
      Kept.Edges.push_back(D);
  return Kept;
}

static bool hasRows(const Band &Rows, const Dependence &D) {
  return Rows.count(D.Source.Id) && Rows.count(D.Sink.Id);
}

DependenceSet DependenceSet::within(const Band &Rows) const {
  DependenceSet Kept;
  for (const Dependence *D : Edges)
    if (hasRows(Rows, *D) && D->along(Rows).Same)
      Kept.Edges.push_back(D->along(Rows).Same.get());
  return Kept;
}

DependenceSet DependenceSet::carriedBy(const Band &Rows) const {
  DependenceSet Kept;
  for (const Dependence *D : Edges)
    if (hasRows(Rows, *D) && D->along(Rows).Later)
      Kept.Edges.push_back(D->along(Rows).Later.get());
  return Kept;
}

bool DependenceSet::allows(const Band &Rows) const {
  return none_of(Edges, [&](const Dependence *D) {
    return hasRows(Rows, *D) && D->along(Rows).HasEarlier;
  });
}

bool DependenceSet::isIndependentAlong(const Band &Rows) const {
  return allows(Rows) && carriedBy(Rows).Edges.empty();
}

Error Dependence::broken() const {
  auto Describe = [](const Tasklet &T) {
    return T.Location && T.Location.getLine() != 0
               ? T.name() + " (line " + utostr(T.Location.getLine()) + ")"
               : T.name();
  };
  return createStringError("it breaks the dependence through '" + Data.Name +
                           "' from " + Describe(Source) + " to " +
                           Describe(Sink));
}

Error DependenceSet::checkOrder(const Band &Rows) const {
  for (const Dependence *D : Edges)
    if (hasRows(Rows, *D) && D->along(Rows).HasEarlier)
      return D->broken();
  return Error::success();
}

Error DependenceSet::checkIndependence(const Band &Rows) const {
  DependenceSet Carried = carriedBy(Rows);
  return Carried.Edges.empty() ? checkOrder(Rows)
                               : Carried.Edges.front()->broken();
}

bool DependenceSet::allowsJam(const Band &Outer, const Band &Inner,
                              const Group &Body, bool OnVectors) const {
  // A loop that is generated in pieces would be jammed piece by piece.
  const isl::set &Domain = Body.front()->Domain;
  if (countOf(Domain.n_basic_set()) != 1 || any_of(Body, [&](const Tasklet *T) {
        return T->Loops != Body.front()->Loops ||
               !T->Domain.is_equal(Domain).is_true();
      }))
    return false;
  // Each tasklet runs for all copies and lanes before the next one starts.
  return all_of(carriedBy(Outer).Edges, [&](const Dependence *D) {
    const Dependence::Split &S = D->along(Inner);
    bool InOrder = find(Body, &D->Source) <= find(Body, &D->Sink);
    return !S.HasEarlier && (InOrder || !(S.Same || OnVectors));
  });
}

std::vector<Group> DependenceSet::components(
    const Group &Tasklets,
    function_ref<bool(const Dependence &)> StayTogether) const {
  unsigned N = Tasklets.size();
  auto IndexOf = [&](const Tasklet &T) {
    return unsigned(find(Tasklets, &T) - Tasklets.begin());
  };
  std::vector<BitVector> Needs(N, BitVector(N));
  for (unsigned I = 0; I < N; ++I)
    Needs[I].set(I);
  for (const Dependence *D : among(Tasklets).Edges) {
    Needs[IndexOf(D->Sink)].set(IndexOf(D->Source));
    if (StayTogether(*D))
      Needs[IndexOf(D->Source)].set(IndexOf(D->Sink));
  }
  for (unsigned Via = 0; Via < N; ++Via)
    for (BitVector &Row : Needs)
      if (Row.test(Via))
        Row |= Needs[Via];

  // Take the first tasklet that waits only for its own component.
  std::vector<Group> Order;
  for (BitVector Left(N, true); Left.any();) {
    for (unsigned I : Left.set_bits()) {
      BitVector Waiting = Needs[I];
      Waiting &= Left;
      if (!all_of(Waiting.set_bits(),
                  [&](unsigned J) { return Needs[J].test(I); }))
        continue;
      Group &Component = Order.emplace_back();
      for (unsigned J : Waiting.set_bits())
        Component.push_back(Tasklets[J]);
      Left.reset(Waiting);
      break;
    }
  }
  return Order;
}

Dependences::Dependences(const Region &R) : R(R) {
  for (const Tasklet *Source : R.allTasklets())
    for (const Tasklet *Sink : R.allTasklets()) {
      if (Source->Id >= Sink->Id && commonDepth(*Source, *Sink) == 0)
        continue;
      MapVector<const Container *, isl::map> ByContainer;
      for (const Memlet *A : Source->Memlets)
        for (const Memlet *B : Sink->Memlets)
          if ((A->IsWrite || B->IsWrite) && mayShareMemory(*A, *B)) {
            auto [It, IsNew] = ByContainer.insert({A->Data, conflicts(*A, *B)});
            if (!IsNew)
              It->second = It->second.unite(conflicts(*A, *B));
          }
      for (const auto &[Data, Touching] : ByContainer) {
        isl::map Pairs = inSourceOrder(Touching.coalesce(), *Source, *Sink);
        if (!isEmpty(Pairs))
          Edges.push_back(std::make_unique<Dependence>(*Source, *Sink, *Data,
                                                       Pairs.coalesce()));
      }
    }
}

DependenceSet Dependences::liveAt(const Scope &S) const {
  DependenceSet Live;
  for (const std::unique_ptr<Dependence> &D : Edges)
    Live.Edges.push_back(D.get());
  Live = Live.among(S.tasklets());
  for (const Scope *Outer : R.Root->loopsAround(S))
    Live = Live.within(Outer->Rows);
  return Live;
}

static Error broken(StringRef What, const Tasklet &T) {
  return createStringError(What + " " + T.name() + " breaks a dependence");
}

static Error verifyJam(const Scope &S, const DependenceSet &Live) {
  const Scope &Inner = S.body();
  Group Body;
  bool IsInnermost = Inner.K == Scope::Loop;
  if (IsInnermost)
    Inner.body().forEach([&](const Scope &Part) {
      IsInnermost &= Part.K == Scope::Leaf || Part.K == Scope::Sequence;
      if (Part.Task)
        Body.push_back(Part.Task);
    });
  if (IsInnermost &&
      Live.allowsJam(S.Rows, Inner.Rows, Body, Inner.Place.isVector()))
    return Error::success();
  if (Error E = Live.checkIndependence(S.Rows))
    return E;
  return broken("jamming", *S.tasklets().front());
}

static Error verifyScope(const Scope &S, const DependenceSet &Live);

/// What is fused into a product runs output by output, in the tasklets' order.
static Error verifyProduct(const Scope &S, const DependenceSet &Live) {
  if (Error E = verifyScope(S.body(), Live.among({S.Task})))
    return E;
  if (S.Children.size() > 1 &&
      (any_of(Live.Edges,
              [](const Dependence *D) { return D->Source.Id > D->Sink.Id; }) ||
       !all_of(outputBandsOf(S), [&](const Band &Rows) {
         return Live.isIndependentAlong(Rows);
       })))
    return broken("fusing into", *S.Task);
  return Error::success();
}

static Error verifyScope(const Scope &S, const DependenceSet &Live) {
  switch (S.K) {
  case Scope::Leaf:
    return Live.Edges.empty() ? Error::success()
                              : broken("a loop missing around", *S.Task);
  case Scope::Library:
    return verifyProduct(S, Live);
  case Scope::Kernel:
  case Scope::Reduce:
    return verifyScope(S.body(), Live);
  case Scope::Loop:
    if (!(S.IsMap ? Live.isIndependentAlong(S.Rows) : Live.allows(S.Rows)))
      return broken(S.IsMap ? "a map around" : "a loop around",
                    *S.tasklets().front());
    if (S.Place.Copies > 1 && !S.IsMap)
      if (Error E = verifyJam(S, Live))
        return E;
    return verifyScope(S.body(), Live.within(S.Rows));
  case Scope::Sequence:
    break;
  }
  Group Done;
  for (const std::unique_ptr<Scope> &Child : S.Children) {
    Group Own = Child->tasklets();
    for (const Dependence *D : Live.Edges)
      if (is_contained(Own, &D->Source) && is_contained(Done, &D->Sink))
        return broken("the position of", D->Source);
    if (Error E = verifyScope(*Child, Live.among(Own)))
      return E;
    append_range(Done, Own);
  }
  return Error::success();
}

Error Dependences::verify(const Scope &S) const {
  return verifyScope(S, liveAt(S));
}
