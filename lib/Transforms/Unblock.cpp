//===- Unblock.cpp - Undoes blocking by hand ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (ii = 0; ii < n; ii += 8)         for (j...)
//     for (j...)                            for (k...)
//       for (k...)                    =>      for (i = 0; i < n; i++)
//         for (i = ii; i < ii + 8; i++)         c[i][j] += a[i][k] * b[k][j];
//           c[i][j] += a[i][k] * b[k][j];
//
// The user's blocks were chosen for another machine, and hide the product. Only
// nests that accumulate are unblocked, since those get better blocks back.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Operations.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

namespace {
/// A tasklet without the loop over blocks.
struct Unblocked {
  /// From old instances to new ones.
  isl::map Renumbering;
  /// Has only what decides the order: Id, Loops and Domain.
  Tasklet Order;
};
} // namespace

/// Calls \p Visit on every polynomial over the iterators of \p T, except for
/// the subscripts that make a temporary private.
static void forEachPolynomial(const Tasklet &T,
                              function_ref<void(Polynomial &)> Visit) {
  for (Memlet *M : T.Memlets) {
    Visit(M->Offset);
    for_each(drop_begin(M->Subscripts, M->Data->PrivateDepth), Visit);
  }
  for (const Expr *Root : {T.Value, T.Mask})
    forEachNode(Root,
                [&](const Expr &E) { Visit(const_cast<Expr &>(E).Position); });
}

/// \p Points, free of the quotients by the block size that a projection leaves.
static isl::set withoutQuotients(const isl::set &Points, unsigned Dim) {
  isl::set Plain = Points.remove_divs().coalesce();
  if (Plain.is_equal(Points).is_true())
    return Plain;
  // A last block that is always whole rounds the bound up.
  isl::pw_aff Last = Points.dim_max(int(Dim)).insert_domain(Points.get_space());
  Plain =
      Plain
          .intersect(
              isl::pw_aff(dimensionOf(Points.get_space(), Dim)).le_set(Last))
          .coalesce();
  return Plain.is_equal(Points).is_true() ? Plain : isl::set();
}

static std::optional<Unblocked> unblock(const Tasklet &T, unsigned Dim) {
  for (unsigned Within = Dim + 1; Within < T.depth(); ++Within)
    for (int64_t Shift : {int64_t(0), T.Loops[Dim]->Step}) {
      bool Fits = none_of(T.Memlets, [&](const Memlet *M) {
        return M->Data->PrivateDepth > Dim;
      });
      forEachPolynomial(T, [&](Polynomial &P) {
        Fits &= P.isLinearInIterators() && !P.hasPiecewise() &&
                P.coefficient({Symbol::Iterator, Dim}) ==
                    P.coefficient({Symbol::Iterator, Within}) * Shift;
      });
      if (!Fits)
        continue;
      Unblocked New{isl::map::from_domain(T.Domain), {}};
      for (unsigned Kept : seq(T.depth()))
        if (Kept != Dim)
          New.Renumbering =
              New.Renumbering.flat_range_product(isl::map::from_aff(
                  Row{Kept, 1, Dim, Kept == Within ? int(Shift) : 0}.on(
                      T.Domain.get_space())));
      if (!New.Renumbering.is_injective().is_true())
        continue;
      New.Order.Domain = withoutQuotients(New.Renumbering.range(), Within - 1);
      if (New.Order.Domain.is_null())
        continue;
      New.Order.Id = T.Id;
      New.Order.Loops = T.Loops;
      New.Order.Loops.erase(New.Order.Loops.begin() + Dim);
      return New;
    }
  return std::nullopt;
}

static void rewrite(Region &R, Tasklet &T, const Unblocked &New, unsigned Dim) {
  forEachPolynomial(T, [&](Polynomial &P) {
    P = P.substitute({Symbol::Iterator, Dim}, 0);
    for (unsigned Inner = Dim + 1; Inner < T.depth(); ++Inner)
      P = P.substitute({Symbol::Iterator, Inner},
                       Polynomial::iterator(Inner - 1));
  });
  T.Loops = New.Order.Loops;
  T.Domain = New.Order.Domain;
  for (Memlet *M : T.Memlets)
    R.updateRelation(*M);
  for (SourceLoop &L : R.Loops)
    if (unsigned Own = find(T.Loops, &L) - T.Loops.begin();
        Own >= Dim && Own < T.depth())
      L.MaxTrips = constantExtent(T.Domain, Own);
}

static bool tryToUnblock(Region &R, const Scope &Loop) {
  Group Inside = Loop.tasklets();
  unsigned Dim = Loop.Rows.begin()->second.Dim;
  if (Inside.front()->Loops[Dim]->Step == 1 || R.setsErrno() ||
      none_of(Inside, [](const Tasklet *T) {
        return T->depth() > 3 && accumulatorOf(*T);
      }))
    return false;
  std::map<unsigned, Unblocked> Plans;
  for (const Tasklet *T : Inside) {
    std::optional<Unblocked> New = unblock(*T, Dim);
    if (!New)
      return false;
    Plans.emplace(T->Id, std::move(*New));
  }

  // The new loops become the source order, so they must keep every dependence.
  Dependences Deps(R);
  for (const Dependence *D : Deps.liveAt(Loop).Edges) {
    const Unblocked &Source = Plans.at(D->Source.Id),
                    &Sink = Plans.at(D->Sink.Id);
    isl::map Pairs =
        D->Pairs.apply_domain(Source.Renumbering).apply_range(Sink.Renumbering);
    if (!Pairs.is_subset(inSourceOrder(Pairs, Source.Order, Sink.Order))
             .is_true())
      return false;
  }
  for (const auto &[Id, New] : Plans)
    rewrite(R, *R.Tasklets[Id], New, Dim);
  return true;
}

void weft::undoBlocking(Region &R) {
  for (bool Changed = true; Changed;) {
    Changed = false;
    R.Root->forEach([&](const Scope &S) {
      Changed = Changed || (S.K == Scope::Loop && tryToUnblock(R, S));
    });
    R.resetSchedule();
  }
}
