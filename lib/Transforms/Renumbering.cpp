//===- Renumbering.cpp - Helpers for steps that change loops --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Renumbering.h"

using namespace llvm;
using namespace weft;

void weft::forEachPolynomial(const Tasklet &T,
                             function_ref<void(Polynomial &)> Visit) {
  for (Memlet *M : T.Memlets) {
    Visit(M->Offset);
    for_each(drop_begin(M->Subscripts, M->Data->PrivateDepth), Visit);
  }
  for (const Expr *Root : {T.Value, T.Mask})
    forEachNode(Root,
                [&](const Expr &E) { Visit(const_cast<Expr &>(E).Position); });
}

/// The larger of \p Trips and those of \p L for any of its tasklets.
static std::optional<int64_t> mostTrips(const Region &R, const SourceLoop &L,
                                        std::optional<int64_t> Trips) {
  for (const std::unique_ptr<Tasklet> &T : R.Tasklets)
    if (unsigned Dim = find(T->Loops, &L) - T->Loops.begin();
        Trips && Dim < T->depth()) {
      std::optional<int64_t> Own = constantExtent(T->Domain, Dim);
      Trips = Own ? std::max(Trips, Own) : std::nullopt;
    }
  return Trips;
}

void weft::removeLoop(Region &R, Tasklet &T, unsigned Dim,
                      const Polynomial &Fixed, const isl::set &Domain) {
  forEachPolynomial(T, [&](Polynomial &P) {
    P = P.substitute({Symbol::Iterator, Dim}, Fixed);
    for (unsigned Inner = Dim + 1; Inner < T.depth(); ++Inner)
      P = P.substitute({Symbol::Iterator, Inner},
                       Polynomial::iterator(Inner - 1));
  });
  T.Loops.erase(T.Loops.begin() + Dim);
  T.Domain = Domain;
  for (Memlet *M : T.Memlets)
    R.updateRelation(*M);
  for (SourceLoop &L : R.Loops)
    if (unsigned Own = find(T.Loops, &L) - T.Loops.begin();
        Own >= Dim && Own < T.depth())
      L.MaxTrips = mostTrips(R, L, constantExtent(T.Domain, Own));
}

void weft::insertBlockLoop(Region &R, const Band &Rows, unsigned Depth,
                           int Size) {
  SourceLoop &Blocks = R.Loops.emplace_back();
  Blocks.CountsBlocks = true;
  SetVector<Container *> Private;
  for (const auto &[Id, Own] : Rows) {
    Tasklet &T = *R.Tasklets[Id];
    forEachPolynomial(T, [&](Polynomial &P) {
      for (unsigned Inner : reverse(seq(Depth, T.depth())))
        P = P.substitute({Symbol::Iterator, Inner},
                         Polynomial::iterator(Inner + 1));
    });
    for (Memlet *M : T.Memlets)
      if (unsigned Old = M->Data->PrivateDepth; Old > Depth) {
        M->Subscripts.insert(M->Subscripts.begin() + Old,
                             Polynomial::iterator(Old));
        Private.insert(M->Data);
      }
    T.Loops.insert(T.Loops.begin() + Depth, &Blocks);
    isl::pw_aff Offset =
        R.toAffine(Polynomial::iterator(Own.Dim + 1) * Own.Sign -
                       Polynomial::iterator(Depth) * Size,
                   T.depth());
    T.Domain = T.Domain.insert_dims(isl::dim::set, Depth, 1)
                   .intersect(Offset.ge_set(R.toAffine(0, T.depth())))
                   .intersect(Offset.lt_set(R.toAffine(Size, T.depth())));
    for (Memlet *M : T.Memlets)
      R.updateRelation(*M);
  }
  for (Container *Data : Private)
    ++Data->PrivateDepth;
}

static Memlet &copyMemlet(Region &R, const Memlet &Old, Tasklet &Owner) {
  Memlet &New = R.createMemlet(Owner, *Old.Data, Old.IsWrite, Old.Ty);
  New = Old;
  New.Owner = &Owner;
  R.updateRelation(New);
  return New;
}

const Expr *weft::copyExpression(Region &R, const Expr &Root, Tasklet &Owner) {
  DenseMap<const Expr *, const Expr *> Copies;
  forEachNode(&Root, [&](const Expr &Old) {
    Expr &New = R.createExpr(Old.K, Old.Ty);
    New = Old;
    New.Source = Old.Source ? &copyMemlet(R, *Old.Source, Owner) : nullptr;
    for (const Expr *&Operand : New.Operands)
      Operand = Copies.at(Operand);
    Copies[&Old] = &New;
  });
  return Copies.at(&Root);
}

const Expr *weft::selectOf(Region &R, const Expr *If, const Expr *Then,
                           const Expr *Else) {
  Expr &E = R.createExpr(Expr::Select, Then->Ty);
  E.Operands = {If, Then, Else};
  return &E;
}

const Expr *weft::truthOf(Region &R, bool Value) {
  Constant *Bit = ConstantInt::getBool(R.Nest.getHeader()->getContext(), Value);
  Expr &E = R.createExpr(Expr::Input, Bit->getType());
  E.Origin = Bit;
  return &E;
}

std::unique_ptr<Tasklet> weft::copyInto(Region &R, const Tasklet &T,
                                        const SourceLoop &Innermost,
                                        const isl::set &Part) {
  auto Copy = std::make_unique<Tasklet>(T);
  Copy->Domain = T.Domain.intersect(Part).coalesce().remove_redundancies();
  Copy->Loops.back() = &Innermost;
  Copy->Memlets.clear();
  Copy->Value = copyExpression(R, *T.Value, *Copy);
  copyMemlet(R, T.write(), *Copy);
  return Copy;
}

void weft::rewriteLoops(Region &R,
                        function_ref<bool(Region &, const Scope &)> Rewrite) {
  for (bool Changed = true; Changed;) {
    Changed = false;
    R.Root->forEach([&](const Scope &S) {
      Changed = Changed || (S.K == Scope::Loop && Rewrite(R, S));
    });
    R.resetSchedule();
  }
}
