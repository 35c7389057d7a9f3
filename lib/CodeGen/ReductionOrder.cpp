//===- ReductionOrder.cpp - The one order of every reordered sum ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/ReductionOrder.h"

using namespace llvm;
using namespace weft;

ReductionOrder::ReductionOrder(Emitter &E, const BoxPlan &Plan,
                               const Values &Outer, int64_t MostParts)
    : Outputs(E, ArrayRef(Plan.Box).take_front(Plan.GridDepth - Plan.HostDepth),
              Outer),
      Rows(E, ArrayRef(Plan.Box).drop_front(Outputs.Extents.size()).drop_back(),
           Outer),
      Row(E, Plan.Box.back(), Outer),
      SegmentsInRow(E.divideUp(Row.size(E), E.constant(SegmentLength))),
      Segments(E.multiply(Rows.size(E), SegmentsInRow)) {
  auto AtLeastOne = [&](Value *V) { return E.max(V, E.constant(1)); };
  Value *Most =
      E.B.CreateUDiv(E.constant(MostParts), AtLeastOne(Outputs.size(E)));
  SegmentsInPart = AtLeastOne(E.divideUp(Segments, AtLeastOne(Most)));
  Parts = E.divideUp(Segments, SegmentsInPart);
}

void ReductionOrder::forEachSegment(
    Emitter &E, Value *Part, const Values &Iterators,
    function_ref<void(const Segment &)> Each) const {
  Value *First = E.multiply(Part, SegmentsInPart);
  E.forRange(First, E.min(E.add(First, SegmentsInPart), Segments), 1,
             [&](Value *Number) {
               Value *RowNumber = Rows.Extents.empty()
                                      ? E.constant(0)
                                      : E.B.CreateUDiv(Number, SegmentsInRow);
               Value *InRow =
                   E.subtract(Number, E.multiply(RowNumber, SegmentsInRow));
               Segment Own{Iterators, E.multiply(RowNumber, Row.size(E)),
                           E.multiply(InRow, SegmentLength)};
               Rows.decode(E, RowNumber, Own.Iterators);
               Each(Own);
             });
}

void ReductionOrder::forEachIteration(
    Emitter &E, const Values &Iterators,
    function_ref<void(const Values &)> Each) const {
  E.forRange(E.constant(0), Rows.size(E), 1, [&](Value *RowNumber) {
    E.forRange(E.constant(0), Row.size(E), 1, [&](Value *Column) {
      Values Point = Iterators;
      Rows.decode(E, RowNumber, Point);
      Row.decode(E, Column, Point);
      Each(Point);
    });
  });
}

static Value *slotOf(Emitter &E, Value *Array, Value *Index, size_t Size,
                     size_t Field) {
  Value *Slot = E.add(E.multiply(Index, int64_t(Size)), int64_t(Field));
  return E.B.CreateGEP(E.B.getInt64Ty(), Array, Slot);
}

void weft::storeState(Emitter &E, ArrayRef<Value *> State, Value *Array,
                      Value *Index) {
  for (auto [N, V] : enumerate(State)) {
    Value *Bits = toBits(E.B, V);
    E.B.CreateStore(Bits, slotOf(E, Array, Index, State.size(), N));
  }
}

Values weft::loadState(Emitter &E, ArrayRef<Value *> Like, Value *Array,
                       Value *Index) {
  Values State;
  for (auto [N, V] : enumerate(Like)) {
    Value *Bits = E.B.CreateLoad(E.B.getInt64Ty(),
                                 slotOf(E, Array, Index, Like.size(), N));
    State.push_back(fromBits(E.B, Bits, V->getType()));
  }
  return State;
}
