//===- Extremes.cpp - The ends of a strided range at run time -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Extremes.h"

using namespace llvm;
using namespace weft;

/// The least of many unrelated bounds has exponentially many cases in isl, but
/// is a few instructions at run time.
std::vector<std::vector<Interval>> weft::boxesAround(const isl::set &Elements) {
  std::vector<std::vector<Interval>> Boxes;
  isl::basic_set_list Pieces = Elements.get_basic_set_list();
  for (int N : seq(int(countOf(Pieces.size()))))
    Boxes.push_back(boundingBox(Pieces.at(N)));
  return Boxes;
}

Extremes::Extremes(Emitter &E, const StridedRange &Range,
                   ArrayRef<Value *> Iterators)
    : Least(E.constant(0)), Most(E.constant(0)), IsEmpty(E.B.getFalse()) {
  Values Mins, Maxes;
  for (const std::vector<Interval> &Box : Range.Boxes)
    include(E, Box, Iterators, Mins, Maxes);
  // Code that can never run has no box at all.
  if (Range.Boxes.empty() && !Range.Strides.empty()) {
    IsEmpty = E.B.getTrue();
    Mins.assign(Range.Strides.size(), E.constant(0));
    Maxes.assign(Range.Strides.size(), E.constant(-1));
  }
  for (auto [Stride, Min, Max] : zip_equal(Range.Strides, Mins, Maxes)) {
    Value *Step = E.evaluate(Stride);
    Value *First = E.multiply(Min, Step), *Last = E.multiply(Max, Step);
    bool Rises = Stride.asConstant().has_value();
    Value *Low = Rises ? First : E.min(First, Last);
    Value *High = Rises ? Last : E.max(First, Last);
    Least = E.add(Least, Low);
    Most = E.add(Most, High);
    Steps.push_back(Rises ? Step : E.max(Step, E.multiply(Step, -1)));
    Widths.push_back(E.add(High, E.multiply(Low, -1)));
    Counts.push_back(E.add(E.subtract(Max, Min), 1));
  }
}

void Extremes::include(Emitter &E, ArrayRef<Interval> Box,
                       ArrayRef<Value *> Iterators, Values &Mins,
                       Values &Maxes) {
  bool IsFirst = Mins.empty();
  Value *IsVoid = nullptr;
  for (auto [Dim, Bounds] : enumerate(Box)) {
    Value *Min = E.evaluate(Bounds.Min, Iterators);
    Value *Max = E.evaluate(Bounds.Max, Iterators);
    IsVoid = IsVoid ? IsVoid : E.B.CreateICmpSLT(Max, Min);
    if (IsFirst) {
      Mins.push_back(Min);
      Maxes.push_back(Max);
      continue;
    }
    Mins[Dim] =
        E.B.CreateSelect(IsVoid, Mins[Dim],
                         E.B.CreateSelect(IsEmpty, Min, E.min(Mins[Dim], Min)));
    Maxes[Dim] = E.B.CreateSelect(
        IsVoid, Maxes[Dim],
        E.B.CreateSelect(IsEmpty, Max, E.max(Maxes[Dim], Max)));
  }
  IsEmpty = IsFirst ? IsVoid : E.B.CreateAnd(IsEmpty, IsVoid);
}

/// Each step is longer than all the shorter ones can add up to.
Value *Extremes::hasDistinctRows(Emitter &E) const {
  Value *All = E.B.getTrue();
  for (size_t Dim : seq(Steps.size())) {
    Value *Inner = E.constant(0);
    for (size_t Other : seq(Steps.size()))
      if (Other != Dim) {
        Value *IsShorter =
            E.B.CreateICmp(Other > Dim ? CmpInst::ICMP_SLE : CmpInst::ICMP_SLT,
                           Steps[Other], Steps[Dim]);
        Inner = E.add(
            Inner, E.B.CreateSelect(IsShorter, Widths[Other], E.constant(0)));
      }
    All =
        E.B.CreateAnd(E.B.CreateOr(E.B.CreateICmpEQ(Counts[Dim], E.constant(1)),
                                   E.B.CreateICmpSLT(Inner, Steps[Dim])),
                      All);
  }
  return E.B.CreateOr(All, IsEmpty);
}

ByteRange Extremes::bytes(Emitter &E, const Container &Data) const {
  Value *Base = E.B.CreatePtrToInt(E.input(Data.Base), E.B.getInt64Ty());
  auto At = [&](Value *Element) {
    return E.B.CreateSelect(
        IsEmpty, E.constant(0),
        E.add(Base, E.multiply(Element, Data.ElementBytes)));
  };
  return {At(Least), At(E.add(Most, 1))};
}
