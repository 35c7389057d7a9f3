//===- Transfers.cpp - Which bytes a device needs and changes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Transfers.h"

#include "weft/Analysis/Dependences.h"
#include "weft/Runtime/OffloadAbi.h"

using namespace llvm;
using namespace weft;

static_assert(sizeof(char *) == sizeof(int64_t),
              "fields are laid out as on the compiling host");

/// The instances in which \p Read may get a value from before the region.
static isl::set exposedIn(const BodyFlow &Flow, const Memlet &Read,
                          ArrayRef<Memlet *> SureWrites) {
  isl::set All = Read.Relation.domain();
  bool IsCovered = any_of(SureWrites, [&](const Memlet *Write) {
    return Write->hasSameAddress(Read) &&
           !Flow.reaches(*Read.Origin, *Write->Origin) &&
           All.is_subset(Write->Relation.domain()).is_true();
  });
  return IsCovered ? isl::set::empty(All.get_space()) : All;
}

TransferPlan::TransferPlan(const Region &R, const Container &Data,
                           const BodyFlow *Flow)
    : Data(&Data) {
  std::vector<Memlet *> All = R.memletsOf(Data);
  SmallVector<Memlet *> Sure, Writes, SureWrites;
  for (Memlet *M : All) {
    if (M->IsWrite)
      Writes.push_back(M);
    bool IsSure = Flow ? Flow->runsOnce(*M->Origin) : !M->Owner->Mask;
    if (IsSure)
      Sure.push_back(M);
    if (M->IsWrite && IsSure)
      SureWrites.push_back(M);
  }
  isl::set Elements = touchedElements(All);
  Touched = {Data.Strides, boxesAround(Elements)};
  if (Sure.empty() || !isBox(Elements) ||
      !Elements.is_subset(touchedElements(Sure)).is_true())
    Flags |= WeftMayBeUnmapped;
  if (Writes.empty()) {
    Needed = Touched;
    return;
  }

  isl::set Changed = touchedElements(Writes);
  Written = {Data.Strides, boxesAround(Changed)};
  if (!SureWrites.empty() && Data.Strides.size() <= WeftBoxRank &&
      isBox(Changed) &&
      Changed.is_subset(touchedElements(SureWrites)).is_true())
    Flags |= WeftWritesBox;
  isl::set Exposed = isl::set::empty(Elements.get_space());
  for (const Memlet *M : All)
    if (!M->IsWrite)
      Exposed = Exposed.unite((Flow ? exposedIn(*Flow, *M, SureWrites)
                                    : exposedInstances(*M, SureWrites, 0))
                                  .apply(M->Relation)
                                  .coalesce());
  Needed = {Data.Strides, boxesAround(Exposed.coalesce())};
}

ArrayTable::ArrayTable(Emitter &E, unsigned Capacity)
    : E(E),
      Table(E.stackSlot(ArrayType::get(
          E.B.getInt64Ty(), Capacity * sizeof(WeftArray) / sizeof(int64_t)))) {}

Value *ArrayTable::field(unsigned Number, size_t Offset) {
  return E.byteOffset(Table,
                      E.constant(int64_t(Number * sizeof(WeftArray) + Offset)));
}

unsigned ArrayTable::append(Value *Base, int64_t Flags, ByteRange All,
                            ByteRange Read, ByteRange Written,
                            int64_t ElementBytes) {
  unsigned Number = size();
  Bases.push_back(E.subtract(Base, All.Begin));
  auto Set = [&](size_t Offset, Value *V) {
    E.B.CreateStore(V, field(Number, Offset));
  };
  Set(offsetof(WeftArray, Flags), E.constant(Flags));
  Set(offsetof(WeftArray, Begin), All.Begin);
  Set(offsetof(WeftArray, End), All.End);
  Set(offsetof(WeftArray, ReadBegin), Read.Begin);
  Set(offsetof(WeftArray, ReadEnd), Read.End);
  Set(offsetof(WeftArray, WriteBegin), Written.Begin);
  Set(offsetof(WeftArray, WriteEnd), Written.End);
  Set(offsetof(WeftArray, ElementBytes), E.constant(ElementBytes));
  for (size_t Dim : seq<size_t>(WeftBoxRank)) {
    Set(offsetof(WeftArray, Counts) + Dim * sizeof(int64_t), E.constant(1));
    Set(offsetof(WeftArray, Pitches) + Dim * sizeof(int64_t), E.constant(0));
  }
  return Number;
}

unsigned ArrayTable::add(const TransferPlan &Plan) {
  const Container &Data = *Plan.Data;
  auto BytesOf = [&](const StridedRange &Range) {
    return Range.Boxes.empty() ? ByteRange{E.constant(0), E.constant(0)}
                               : Extremes(E, Range).bytes(E, Data);
  };
  std::array<ByteRange, 3> Ranges = {
      BytesOf(Plan.Touched), BytesOf(Plan.Needed), BytesOf(Plan.Written)};
  unsigned Number =
      append(E.B.CreatePtrToInt(E.input(Data.Base), E.B.getInt64Ty()),
             Plan.Flags, Ranges[0], Ranges[1], Ranges[2], Data.ElementBytes);
  if (!(Plan.Flags & WeftWritesBox))
    return Number;
  Extremes Box(E, Plan.Written);
  for (auto [Dim, Count, Step] : enumerate(Box.Counts, Box.Steps)) {
    size_t Offset = Dim * sizeof(int64_t);
    Value *Pitch = E.multiply(Step, Data.ElementBytes);
    E.B.CreateStore(Count, field(Number, offsetof(WeftArray, Counts) + Offset));
    E.B.CreateStore(Pitch,
                    field(Number, offsetof(WeftArray, Pitches) + Offset));
  }
  return Number;
}

unsigned ArrayTable::addWindow(ByteRange Bytes, bool IsWritten, bool Steers) {
  return append(Bytes.Begin, WeftMayBeUnmapped | (Steers ? WeftSteersScan : 0),
                Bytes, Bytes,
                IsWritten ? Bytes : ByteRange{Bytes.Begin, Bytes.Begin}, 1);
}

unsigned ArrayTable::addTemporary(Value *Bytes) {
  Value *Zero = E.constant(0);
  return append(Zero, WeftTemporary, {Zero, Bytes}, {Zero, Zero}, {Zero, Zero},
                1);
}

unsigned ArrayTable::addResult(AllocaInst &Slot, bool IsRead) {
  auto Bytes =
      int64_t(Slot.getDataLayout().getTypeStoreSize(Slot.getAllocatedType()));
  Value *Begin = E.B.CreatePtrToInt(&Slot, E.B.getInt64Ty());
  ByteRange All = {Begin, E.add(Begin, Bytes)};
  return append(Begin, WeftResult | WeftWritesBox, All,
                IsRead ? All : ByteRange{Begin, Begin}, All, Bytes);
}

Value *ArrayTable::deviceBase(unsigned Number) {
  Value *First = E.B.CreateLoad(
      E.B.getInt64Ty(), field(Number, offsetof(WeftArray, DeviceAddress)));
  return E.B.CreateIntToPtr(E.add(First, Bases[Number]), E.B.getPtrTy());
}

Value *ArrayTable::deviceOrigin(unsigned Number) {
  Value *OnDevice = E.B.CreateLoad(
      E.B.getInt64Ty(), field(Number, offsetof(WeftArray, DeviceAddress)));
  Value *OnHost = E.B.CreateLoad(E.B.getInt64Ty(),
                                 field(Number, offsetof(WeftArray, Begin)));
  return E.B.CreateIntToPtr(E.subtract(OnDevice, OnHost), E.B.getPtrTy());
}
