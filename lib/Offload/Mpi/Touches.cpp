//===- Touches.cpp - The bytes that a share reads and writes --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Touches.h"

#include "weft/Analysis/Dependences.h"
#include "weft/Analysis/Refusal.h"
#include "weft/CodeGen/LoopAst.h"
#include "weft/Graph/Distribution.h"
#include "weft/Runtime/RanksAbi.h"

using namespace llvm;
using namespace weft;

/// Whether every instance of its tasklet performs \p M.
static bool isSure(const Memlet *M) {
  const Tasklet &T = *M->Owner;
  bool Found = M->IsWrite && !T.Mask;
  forEachNode(T.Mask ? T.Mask : T.Value, [&](const Expr &X) {
    Found |= X.K == Expr::Read && X.Source == M && X.Operands.empty();
  });
  return Found;
}

/// Whether one box around both is hardly larger than either, as in a stencil.
static bool lieTogether(const Memlet &A, const Memlet &B) {
  constexpr int64_t Near = 16;
  return A.Owner->Loops == B.Owner->Loops &&
         all_of(zip_equal(A.Subscripts, B.Subscripts),
                [](const auto &Pair) {
                  auto &[X, Y] = Pair;
                  return !X.hasPiecewise() &&
                         std::abs((X - Y).asConstant().value_or(INT64_MAX)) <=
                             Near;
                }) &&
         A.Owner->Domain.is_equal(B.Owner->Domain).is_true();
}

void Touches::addReads(const Region &R, const Container &Data) {
  std::vector<Memlet *> All = R.memletsOf(Data);
  SmallVector<const Memlet *> SureWrites;
  copy_if(All, std::back_inserter(SureWrites),
          [](const Memlet *M) { return M->IsWrite && isSure(M); });
  SmallVector<std::pair<const Memlet *, size_t>> Leaders;
  for (const Memlet *M : All) {
    // A masked write may leave the old value, so it is a read too.
    if (is_contained(SureWrites, M))
      continue;
    isl::set Needed =
        exposedInstances(*M, SureWrites, 0).apply(M->Relation).coalesce();
    if (isEmpty(Needed) || R.Isl.hasFailed())
      continue;
    int64_t Axes = 0;
    for (auto [Number, Axis] : enumerate(R.Ranks->Axes))
      if (M->Owner->depth() > 0 &&
          !R.dependsOn(*M, Axis.Rows.at(M->Owner->Id).Dim))
        Axes |= int64_t(1) << Number;
    if (M->Subscripts.empty()) {
      Reads.push_back({&Data, {}, Needed.params(), Axes});
      continue;
    }
    const auto *Leader = find_if(
        Leaders, [&](const auto &Old) { return lieTogether(*Old.first, *M); });
    if (Leader != Leaders.end()) {
      append_range(Reads[Leader->second].Elements.Boxes, boxesAround(Needed));
    } else if (lieTogether(*M, *M)) {
      Leaders.emplace_back(M, Reads.size());
      Reads.push_back({&Data, {Data.Strides, boxesAround(Needed)}, {}, Axes});
    } else {
      // A subscript that wraps around reads at both ends, and not in between.
      for (std::vector<Interval> &Box : boxesAround(Needed))
        Reads.push_back({&Data, {Data.Strides, {std::move(Box)}}, {}, Axes});
    }
  }
}

/// Writes are listed by iteration, so that those with gaps stay exact.
Error Touches::addWrite(const Region &R, const Memlet &M) {
  auto Scattered = [&] {
    return make_error<Refusal>(Reason::NotOnRanks, M.Owner->Location,
                               "the elements that it writes in '" +
                                   M.Data->Name + "' are not evenly spaced");
  };
  if (M.Offset.hasPiecewise())
    return Scattered();
  Write Own = {M.Data, M.Offset, M.Owner->depth(), {}, {}, {}, {}};
  isl::set Points = M.Owner->Domain;
  for (unsigned Dim : reverse(seq(Own.Depth)))
    if (R.dependsOn(M, Dim))
      Own.Dims.insert(Own.Dims.begin(), Dim);
    else
      Points = Points.project_out(isl::dim::set, Dim, 1);
  if (Own.Dims.empty()) {
    Own.When = Points.params();
    Writes.push_back(std::move(Own));
    return Error::success();
  }
  isl::basic_set_list Pieces = Points.coalesce().get_basic_set_list();
  for (int N : seq(int(countOf(Pieces.size())))) {
    isl::set Piece = Pieces.at(N);
    unsigned Loops = 0;
    while (!isBox(bindIterators(Piece, Loops)))
      if (++Loops == Own.Dims.size())
        return Scattered();
    Own.Outer = boundingBox(withRank(Piece, Loops));
    Own.Inner = boundingBox(bindIterators(Piece, Loops));
    Writes.push_back(Own);
  }
  return Error::success();
}

Expected<Touches> Touches::find(const Region &R) {
  Touches Found;
  for (const Container &Data : R.Containers) {
    std::vector<Memlet *> All = R.memletsOf(Data);
    if (Data.isTemporary() || All.empty() ||
        is_contained(R.Ranks->Scalars, &Data))
      continue;
    isl::set Elements = touchedElements(All);
    Array Own = {&Data, {Data.Strides, {}}};
    if (!Data.Strides.empty())
      Own.Elements.Boxes = boxesAround(Elements);
    auto Sure = to_vector(make_filter_range(All, isSure));
    auto IsCovered = [&](const isl::set &Part) {
      return !Sure.empty() && Part.is_subset(touchedElements(Sure)).is_true();
    };
    if (!IsCovered(Elements) || !isBox(Elements) ||
        any_of(All, [](const Memlet *M) {
          return M->Offset.hasPiecewise() ||
                 countOf(M->Owner->Domain.n_basic_set()) > 1;
        }))
      Own.Flags |= WeftReadsInDoubt;
    for (const Memlet *M : All) {
      if (!M->IsWrite)
        continue;
      // Rank 0 takes back all that may have been written. If the loops at least
      // read an element, no other thread can be changing it.
      if (!isSure(M) && !IsCovered(M->Relation.range()))
        return unlessSolverFailed(
            make_error<Refusal>(Reason::NotOnRanks, M->Owner->Location,
                                "which elements of '" + Data.Name +
                                    "' it touches depends on the data"),
            R.Isl);
      Own.Flags |= isSure(M) ? 0 : WeftWritesInDoubt;
      if (Error E = Found.addWrite(R, *M))
        return unlessSolverFailed(std::move(E), R.Isl);
    }
    Found.addReads(R, Data);
    Found.Arrays.push_back(std::move(Own));
  }
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);
  return Found;
}

/// \p First and \p Steps are in elements.
static void emitTouch(Emitter &E, Value *Sink, int64_t Kind,
                      const Container &Data, Value *First,
                      ArrayRef<Value *> Counts, ArrayRef<Value *> Steps) {
  Type *Word = E.B.getInt64Ty();
  Value *Shape = E.stackSlot(ArrayType::get(Word, 2 * Counts.size()));
  for (auto [Dim, Count, Step] : enumerate(Counts, Steps)) {
    E.B.CreateStore(Count, E.B.CreateConstGEP1_64(Word, Shape, 2 * Dim));
    Value *Pitch = E.multiply(Step, Data.ElementBytes);
    E.B.CreateStore(Pitch, E.B.CreateConstGEP1_64(Word, Shape, (2 * Dim) + 1));
  }
  Value *Base = E.B.CreatePtrToInt(E.input(Data.Base), Word);
  E.call("weft_rt_ranks_touch", E.B.getVoidTy(),
         {Sink, E.constant(Kind),
          E.add(Base, E.multiply(First, Data.ElementBytes)),
          E.constant(Data.ElementBytes), Shape,
          E.constant(int64_t(Counts.size()))});
}

void Touches::emit(Emitter &E, Value *Sink, const Write &W,
                   const Values &Outer) {
  if (Outer.size() < W.Outer.size()) {
    const Interval &Range = W.Outer[Outer.size()];
    Value *First = E.evaluate(Range.Min);
    E.forRange(First, E.add(E.evaluate(Range.Max), 1), 1, [&](Value *Iterator) {
      Values Next = Outer;
      Next.push_back(Iterator);
      emit(E, Sink, W, Next);
    });
    return;
  }
  Values Corner(W.Depth, E.constant(0)), Counts, Steps;
  for (auto [Iterator, Dim] : zip_first(Outer, W.Dims))
    Corner[Dim] = Iterator;
  for (auto [Dim, Range] :
       zip_equal(drop_begin(W.Dims, Outer.size()), W.Inner)) {
    Corner[Dim] = E.evaluate(Range.Min, Outer);
    Counts.push_back(E.extent(Range, Outer));
    Steps.push_back(E.evaluate(W.Offset.coefficient({Symbol::Iterator, Dim})));
  }
  emitTouch(E, Sink, WeftTouchWrites, *W.Data, E.evaluate(W.Offset, Corner),
            Counts, Steps);
}

void Touches::emit(Emitter &E, Value *Sink) const {
  auto Holds = [&](const isl::set &When) {
    return When.is_null() ? E.B.getTrue() : E.test(When);
  };
  for (const Read &Own : Reads) {
    Extremes Hull(E, Own.Elements);
    E.ifThen(E.B.CreateAnd(E.B.CreateNot(Hull.IsEmpty), Holds(Own.When)), [&] {
      emitTouch(E, Sink, Own.Axes, *Own.Data, Hull.Least, Hull.Counts,
                Hull.Steps);
    });
  }
  for (const Write &Own : Writes)
    E.ifThen(Holds(Own.When), [&] { emit(E, Sink, Own, {}); });
}
