//===- CycleCount.cpp - A region's estimated time -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CycleCount.h"

#include "weft/Analysis/Sizes.h"

#include <cmath>

using namespace llvm;
using namespace weft;

CycleCount::CycleCount(const Region &R) {
  R.Root->forEach([&](const Scope &Node) {
    if (Node.Task && Node.Task->depth() > 0)
      Terms.push_back({Node.Cycles * densityOf(*Node.Task),
                       boundingBox(Node.Task->Domain)});
  });
}

static Value *sizeOf(Emitter &E, ArrayRef<Interval> Box) {
  Value *Size = E.constant(1);
  for (const Interval &Range : Box)
    Size = E.multiply(Size, E.extent(Range));
  return Size;
}

Value *CycleCount::emit(Emitter &E, double Factor) const {
  // A term of a product takes a small part of a cycle.
  constexpr int64_t Fraction = 256;
  Value *Total = E.constant(0);
  for (const Term &Own : Terms) {
    auto Each = int64_t(std::ceil(Own.Cycles * Factor * Fraction));
    Total = E.add(Total, E.multiply(sizeOf(E, Own.Box), Each));
  }
  return E.B.CreateUDiv(Total, E.constant(Fraction));
}

Value *CycleCount::emitTrips(Emitter &E, unsigned Loops) const {
  auto Deepest = max_element(Terms, [](const Term &A, const Term &B) {
    return A.Box.size() < B.Box.size();
  });
  return Deepest == Terms.end()
             ? E.constant(1)
             : sizeOf(E, ArrayRef(Deepest->Box).take_front(Loops));
}

Value *CycleCount::isEnough(Emitter &E, Value *Cycles) {
  Type *Word = E.B.getInt64Ty();
  LoadInst *Least = E.B.CreateLoad(
      Word, E.module().getOrInsertGlobal("weft_rt_ranks_threshold", Word));
  Least->setAtomic(AtomicOrdering::Monotonic);
  return E.B.CreateICmpSGE(Cycles, Least);
}
