//===- RowGuard.cpp - Checks the rows that tables point to ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for each row i that the loops touch
//     list [a[i] + its first column, a[i] + its last column]
//   list the tables themselves, and the flat arrays
//   weft_rt_are_apart(the list)
//
// The columns are worked out for each row, so a triangle's rows may be short.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/RowGuard.h"

#include "weft/CodeGen/LoopAst.h"
#include "weft/Runtime/Abi.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;

/// What listing and sorting take, for each row and once.
static constexpr int64_t CyclesPerSpan = 24, CyclesPerCell = 2,
                         CyclesPerTest = 300;
/// Keeps the list below 1 GiB.
static constexpr int64_t MaxSpans = int64_t(1) << 24;
static constexpr int64_t PointerBytes = 8;
static constexpr int FewPieces = 4;

Value *weft::entryAddress(Emitter &E, Value *Table, TableLevel Level,
                          Value *Index) {
  return E.B.CreateGEP(ArrayType::get(E.B.getInt8Ty(), Level.EntryBytes),
                       E.byteOffset(Table, E.constant(Level.Field)), Index);
}

/// For each piece of \p Points, the ranges of the \p Count dimensions from
/// \p First on as functions of those before; empty where the piece is.
static std::vector<std::vector<Interval>>
boxesFrom(const isl::set &Points, unsigned First, unsigned Count) {
  isl::set Kept = withRank(Points, First + Count).coalesce();
  if (First == 0)
    return boxesAround(Kept);
  std::vector<std::vector<Interval>> Boxes;
  isl::basic_set_list Pieces = Kept.get_basic_set_list();
  for (int N : seq(int(countOf(Pieces.size())))) {
    isl::map Rest = isl::map::from_range(Pieces.at(N))
                        .move_dims(isl::dim::in, 0, isl::dim::out, 0, First);
    isl::set Outside = Rest.domain().complement();
    auto Complete = [&](const isl::pw_aff &Bound, int64_t Otherwise) {
      isl::pw_aff Filler = constantOn(Outside.get_space(), Otherwise);
      return Bound.union_add(Filler.intersect_domain(Outside)).coalesce();
    };
    std::vector<Interval> &Box = Boxes.emplace_back();
    for (int Dim : seq(int(Count)))
      Box.push_back(
          {Complete(Rest.dim_min(Dim), 0), Complete(Rest.dim_max(Dim), -1)});
  }
  return Boxes;
}

static RowGuard::Walk planWalk(const Container &Data, const isl::set &Elements,
                               const Assumptions::EvenRows *Length) {
  unsigned Levels = Data.Tables.size();
  RowGuard::Walk W{
      &Data,
      Length,
      {},
      {std::vector<Polynomial>(Levels, 1), boxesFrom(Elements, 0, Levels)}};
  for (unsigned Level : seq(Levels))
    W.Steps.push_back({{1}, boxesFrom(Elements, Level, 1)});
  std::vector<Polynomial> InRow = {1};
  if (!Length)
    InRow = ArrayRef(Data.Strides).drop_front(Levels).vec();
  W.Steps.push_back({InRow, boxesFrom(Elements, Levels, InRow.size())});
  // Emission has no budget, so what it would choke on must be found now.
  for (const StridedRange &Step : drop_begin(W.Steps))
    for (const std::vector<Interval> &Box : Step.Boxes)
      for (const Interval &Range : Box)
        for (const isl::pw_aff &Bound : {Range.Min, Range.Max})
          if (isl_pw_aff_n_piece(Bound.get()) > FewPieces)
            toAstExpr(Bound);
  return W;
}

RowGuard::RowGuard(const Region &R) : R(R) {
  for (const Assumptions::EvenRows &Length : R.Assumed.Lengths) {
    unsigned Levels = rankOf(Length.Entries);
    isl::set RowStarts =
        withRank(Length.Entries, Levels + 1).fix_si(isl::dim::set, Levels, 0);
    Walks.push_back(planWalk(*Length.Data, RowStarts, &Length));
  }
  for (bool Written : {true, false})
    for (const Assumptions::Footprint &F : R.Assumed.Footprints)
      if (!F.Data->Tables.empty() && R.isWritten(*F.Data) == Written)
        Walks.push_back(planWalk(*F.Data, F.Elements, nullptr));
}

/// The number of tables and rows on \p W, at most.
static Value *countSpans(Emitter &E, const RowGuard::Walk &W) {
  Value *AtLevel = E.constant(1), *Total = AtLevel;
  for (Value *Count : Extremes(E, W.Hull).Counts) {
    AtLevel = E.multiply(AtLevel, Count);
    Total = E.add(Total, AtLevel);
  }
  return Total;
}

Value *RowGuard::emitMostSpans(Emitter &E) const {
  Value *Total = E.constant(int64_t(R.Assumed.Layers.size()));
  for (const Walk &W : Walks)
    Total = E.add(Total, countSpans(E, W));
  return Total;
}

Value *RowGuard::emitCycles(Emitter &E) const {
  Value *Total = E.constant(CyclesPerTest);
  for (const Walk &W : Walks) {
    int64_t Each = W.Length ? CyclesPerCell : CyclesPerSpan;
    for (const Assumptions::Layer &L : R.Assumed.Layers)
      Each += L.Data == W.Data ? CyclesPerCell * int64_t(L.Cells.size()) : 0;
    Total = E.add(Total, E.multiply(countSpans(E, W), Each));
  }
  return Total;
}

namespace {
/// Lists the memory of each layer as spans, for the runtime to sort.
class SpanList {
public:
  /// Once \p Holds, a boolean in memory, is false, no more entries are loaded.
  SpanList(Emitter &E, const FootprintMap &Footprints, Value *Errno,
           Value *Spans, AllocaInst *Holds)
      : E(E), B(E.B), Footprints(Footprints), Errno(Errno), Spans(Spans),
        Holds(Holds), Count(E.stackSlot(B.getInt64Ty())) {
    B.CreateStore(E.constant(0), Count);
  }

  void add(const Container &Data, unsigned Level, ByteRange Bytes);
  void walk(const RowGuard::Walk &W);
  void requireApart();

private:
  Value *holds() { return B.CreateLoad(B.getInt1Ty(), Holds); }
  void require(Value *Condition) {
    B.CreateStore(B.CreateAnd(holds(), Condition), Holds);
  }
  Value *asInteger(Value *Pointer, int64_t Bytes = 0) {
    return E.add(B.CreatePtrToInt(Pointer, B.getInt64Ty()), Bytes);
  }
  Value *loadPointer(Value *Address) {
    // The loops may never have looked at a pointer that is undefined.
    return B.CreateFreeze(B.CreateAlignedLoad(B.getPtrTy(), Address, Align(1)));
  }
  void walkTable(const RowGuard::Walk &W, Value *Table, const Values &Above,
                 const Extremes &Range);

  Emitter &E;
  IRBuilder<> &B;
  const FootprintMap &Footprints;
  Value *Errno, *Spans;
  AllocaInst *Holds, *Count;
};
} // namespace

void SpanList::add(const Container &Data, unsigned Level, ByteRange Bytes) {
  ArrayRef<Assumptions::Layer> Layers = E.R.Assumed.Layers;
  const auto *Own = find_if(Layers, [&](const Assumptions::Layer &L) {
    return L.Data == &Data && L.Level == Level;
  });
  if (Own == Layers.end())
    return;
  // A hoisted bound that this row overwrites says nothing about later entries.
  auto Avoid = [&](ByteRange Other) {
    Value *IsBelow = B.CreateICmpSLE(Bytes.End, Other.Begin);
    require(B.CreateOr(IsBelow, B.CreateICmpSLE(Other.End, Bytes.Begin)));
  };
  for (const Container *Cell : Own->Cells)
    Avoid(Footprints.at(Cell));
  if (Errno && Level == Data.Tables.size())
    Avoid({Errno, E.add(Errno, sizeof(int))});

  Value *Index = B.CreateLoad(B.getInt64Ty(), Count);
  Value *Span = E.byteOffset(Spans, E.multiply(Index, sizeof(WeftSpan)));
  for (auto [Offset, Field] :
       {std::pair(offsetof(WeftSpan, Begin), Bytes.Begin),
        std::pair(offsetof(WeftSpan, End), Bytes.End),
        std::pair(offsetof(WeftSpan, Owner), E.constant(Own - Layers.begin()))})
    B.CreateStore(Field, E.byteOffset(Span, E.constant(int64_t(Offset))));
  B.CreateStore(E.add(Index, 1), Count);
}

/// \p Above are the subscripts that led to \p Table, and \p Range holds the
/// entries that are used in it.
void SpanList::walkTable(const RowGuard::Walk &W, Value *Table,
                         const Values &Above, const Extremes &Range) {
  const Container &Data = *W.Data;
  unsigned Level = Above.size();
  bool IsLast = Level + 1 == Data.Tables.size();
  auto EntryAt = [&](Value *Index) {
    return entryAddress(E, Table, Data.Tables[Level], Index);
  };
  int64_t Gap = IsLast && W.Length ? W.Length->Gap : 0;
  add(Data, Level,
      {asInteger(EntryAt(Range.Least), std::min<int64_t>(Gap, 0)),
       asInteger(EntryAt(Range.Most),
                 std::max<int64_t>(Gap, 0) + PointerBytes)});

  E.forRange(Range.Least, E.add(Range.Most, 1), 1, [&](Value *Index) {
    Values Subscripts = Above;
    Subscripts.push_back(Index);
    Extremes Next(E, W.Steps[Level + 1], Subscripts);
    E.ifThen(B.CreateAnd(B.CreateNot(Next.IsEmpty), holds()), [&] {
      Value *Entry = EntryAt(Index), *Pointer = loadPointer(Entry);
      if (!IsLast)
        return walkTable(W, Pointer, Subscripts, Next);
      Value *Row = asInteger(Pointer);
      if (W.Length) {
        Value *Second =
            asInteger(loadPointer(E.byteOffset(Entry, E.constant(Gap))));
        return require(B.CreateICmpEQ(E.subtract(Second, Row),
                                      E.input(W.Length->Distance)));
      }
      Value *Begin = E.add(Row, E.multiply(Next.Least, Data.ElementBytes));
      Value *Past = E.multiply(E.add(Next.Most, 1), Data.ElementBytes);
      add(Data, Level + 1, {Begin, E.add(Row, Past)});
    });
  });
}

void SpanList::walk(const RowGuard::Walk &W) {
  Extremes Top(E, W.Steps.front());
  Value *IsNeeded = B.CreateNot(Top.IsEmpty);
  // The rows of an output stand for those of a twin that is the same table.
  for (const Container *Twin : W.Data->Twins)
    if (E.R.isWritten(*Twin) &&
        (!E.R.isWritten(*W.Data) || Twin->Name < W.Data->Name))
      IsNeeded = B.CreateAnd(
          IsNeeded, B.CreateICmpNE(E.input(Twin->Base), E.input(W.Data->Base)));
  E.ifThen(IsNeeded, [&] { walkTable(W, E.input(W.Data->Base), {}, Top); });
}

void SpanList::requireApart() {
  if (E.R.Assumed.Layers.empty())
    return;
  SmallVector<uint64_t> Masks;
  for (const Assumptions::Layer &L : E.R.Assumed.Layers)
    Masks.push_back(L.Avoids);
  Constant *Array = ConstantDataArray::get(B.getContext(), Masks);
  auto *Avoids =
      new GlobalVariable(E.module(), Array->getType(), /*isConstant=*/true,
                         GlobalValue::PrivateLinkage, Array, "weft.avoids");
  Avoids->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  E.ifThen(holds(), [&] {
    require(B.CreateIsNotNull(
        E.call("weft_rt_are_apart", B.getInt64Ty(),
               {Spans, B.CreateLoad(B.getInt64Ty(), Count), Avoids})));
  });
}

Value *RowGuard::emitTest(Emitter &E, Value *Holds,
                          const FootprintMap &Footprints, Value *Errno) const {
  if (isEmpty())
    return Holds;
  IRBuilder<> &B = E.B;
  Value *Most = emitMostSpans(E);
  Value *MayStart = B.CreateAnd(B.CreateICmpULE(Most, E.constant(MaxSpans)),
                                B.CreateAnd(B.CreateNot(E.Overflow), Holds));
  // What is computed for one row lies between the extremes for all of them.
  SaveAndRestore<Value *> Unchecked(E.Overflow, nullptr);
  AllocaInst *Outcome = E.stackSlot(B.getInt1Ty());
  B.CreateStore(B.getFalse(), Outcome);
  E.ifThen(MayStart, [&] {
    Value *Spans = E.call("weft_rt_acquire", B.getPtrTy(),
                          E.multiply(Most, 2 * sizeof(WeftSpan)));
    E.ifThen(B.CreateIsNotNull(Spans), [&] {
      B.CreateStore(B.getTrue(), Outcome);
      SpanList List(E, Footprints, Errno, Spans, Outcome);
      for (const Assumptions::Layer &L : R.Assumed.Layers)
        if (L.Data->Tables.empty())
          List.add(*L.Data, 0, Footprints.at(L.Data));
      for (const Walk &W : Walks)
        List.walk(W);
      List.requireApart();
      E.call("weft_rt_release", B.getVoidTy(), Spans);
    });
  });
  return B.CreateLoad(B.getInt1Ty(), Outcome);
}
