//===- BoxPlan.cpp - Loops that threads share point by point --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// isl never generates these loops: it would peel and split them. They run over
// their bounding box instead, and isl generates the code for one point of that,
// with whatever conditions it needs.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/BoxPlan.h"

using namespace llvm;
using namespace weft;

IterationBox::IterationBox(Emitter &E, ArrayRef<Interval> Ranges,
                           const Values &Outer) {
  for (const Interval &Range : Ranges) {
    Firsts.push_back(E.evaluate(Range.Min, Outer));
    Extents.push_back(E.extent(Range, Outer));
  }
}

Value *IterationBox::size(Emitter &E) const {
  Value *Size = E.constant(1);
  for (Value *Extent : Extents)
    Size = E.multiply(Size, Extent);
  return Size;
}

void IterationBox::decode(Emitter &E, Value *Number, Values &Iterators) const {
  Values Own(Extents.size());
  for (size_t Dim : reverse(seq(Extents.size()))) {
    Value *Index = Number;
    if (Dim > 0) {
      Number = E.B.CreateUDiv(Index, Extents[Dim]);
      Index = E.subtract(Index, E.multiply(Number, Extents[Dim]));
    }
    Own[Dim] = E.add(Firsts[Dim], Index);
  }
  append_range(Iterators, Own);
}

/// The iterations of \p Loops in which \p S has work, and a contraction's rows
/// and columns.
static isl::set pointsOf(const Scope &S, ArrayRef<const Scope *> Loops) {
  isl::set Points;
  for (const Tasklet *T : S.tasklets()) {
    isl::map Own = iterationsOf(*T, Loops);
    if (S.K == Scope::Library)
      for (unsigned Dim : {S.Product.RowDim, S.Product.ColumnDim})
        Own = Own.flat_range_product(
            isl::map::from_aff(dimensionOf(T->Domain.get_space(), Dim)));
    Points = Points.is_null() ? Own.range() : Points.unite(Own.range());
  }
  return Points.coalesce();
}

Interval weft::rangeOfLoop(const Region &R, const Scope &Loop) {
  std::vector<const Scope *> Loops = R.Root->loopsAround(Loop);
  Loops.push_back(&Loop);
  std::vector<Interval> Box =
      boundingBox(bindIterators(pointsOf(Loop, Loops), Loops.size() - 1));
  return Box.empty() ? Interval() : Box.front();
}

/// Holds throughout the bounding box of \p Points, in all but its \p Outer
/// first dimensions and \p Skipped.
static isl::set factsOfBox(const isl::set &Points, unsigned Outer,
                           std::optional<unsigned> Skipped) {
  unsigned Rank = rankOf(Points);
  isl::set Facts = isl::set::universe(Points.get_space());
  for (unsigned Dim = Outer; Dim < Rank; ++Dim) {
    if (Dim == Skipped)
      continue;
    isl::set Shadow = Points.eliminate(isl::dim::set, Outer, Dim - Outer)
                          .eliminate(isl::dim::set, Dim + 1, Rank - Dim - 1);
    Facts = Facts.intersect(Shadow.remove_divs().simple_hull());
  }
  return bindIterators(Facts.remove_divs(), Rank).params();
}

BoxPlan::BoxPlan(const Region &R, const Scope &Root)
    : Loops(R.Root->loopsAround(Root)), HostDepth(Loops.size()),
      Content(Root.K == Scope::Kernel ? &Root.body() : &Root) {
  // The last lanes of a register tile may lie outside the box.
  std::optional<unsigned> Tiled;
  for (; Content->Place.Grid; Content = &Content->body()) {
    if (Content->Place.isVector())
      Tiled = Loops.size();
    Loops.push_back(Content);
  }
  GridDepth = Loops.size();
  const Scope *Body = Content;
  if (Content->K == Scope::Reduce)
    for (Body = &Content->body(); Body->K == Scope::Loop; Body = &Body->body())
      Loops.push_back(Body);

  isl::set Points = pointsOf(*Body, Loops);
  Box = boundingBox(bindIterators(Points, HostDepth));
  HasWork = toAstExpr(bindIterators(Points, GridDepth).params().coalesce());
  if (Body->K != Scope::Library)
    Ast = buildLoopAst(R, *Body, factsOfBox(Points, HostDepth, Tiled));
}

Values BoxPlan::iteratorsOf(Emitter &E, const Tasklet &T,
                            const Values &Iterations) const {
  Values Iterators(T.depth(), E.constant(0));
  for (auto [Loop, Iteration] : zip(Loops, Iterations)) {
    const Row &Own = Loop->Rows.at(T.Id);
    assert(Own.Skew == 0 && !Own.isTile());
    Iterators[Own.Dim] = E.multiply(Iteration, Own.Sign);
  }
  return Iterators;
}
