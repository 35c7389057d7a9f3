//===- FootprintScan.cpp - Bounds what an irregular loop touches ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...)                           for (i...)
//     for (k = s[i]; k < s[i+1]; k++)      for (k = s[i]; k < s[i+1]; k++) {
//       y[i] += v[k] * x[c[k]];     =>       include(V, k); include(C, k);
//                                            include(X, c[k]);
//                                          }
//
// The findings are offsets, so they hold for any x and v. The runtime keeps
// them for as long as s and c stay on the device unchanged.
//
//===----------------------------------------------------------------------===//

#include "FootprintScan.h"

#include "Arithmetic.h"
#include "weft/CodeGen/Bypass.h"
#include "weft/Runtime/OffloadAbi.h"

using namespace llvm;
using namespace weft;

/// The findings: how many irregular accesses the loop makes, the most that one
/// row makes, and then both ends of each window.
static constexpr size_t AllAccesses = 0, MostAccesses = 1, FirstWindow = 2;

/// With fewer terms on average, most lanes of a shared row would idle.
static constexpr int64_t ShortestSharedRow = 16;

static size_t countFindings(const RowPlan &Plan) {
  return FirstWindow + 2 * Plan.Windows.size();
}

FootprintScan::FootprintScan(Emitter &E, const RowPlan &Plan,
                             const FootprintMap &Footprints,
                             bool CountsFailures)
    : HasLongRows(E.B.getFalse()), E(E), Plan(Plan), Footprints(Footprints),
      CountsFailures(CountsFailures),
      Findings(
          E.stackSlot(ArrayType::get(E.B.getInt64Ty(), countFindings(Plan)))) {}

Value *FootprintScan::finding(size_t Number) {
  return E.B.CreateConstGEP1_64(E.B.getInt64Ty(), Findings, Number);
}

Value *FootprintScan::load(Value *Slot) {
  return E.B.CreateLoad(E.B.getInt64Ty(), Slot);
}

Value *FootprintScan::slotWith(int64_t Initial) {
  Value *Slot = E.stackSlot(E.B.getInt64Ty());
  E.B.CreateStore(E.constant(Initial), Slot);
  return Slot;
}

/// Returns a pointer to a WeftScan.
Value *FootprintScan::describeScan(Value *Cycles) {
  IRBuilder<> &B = E.B;
  Values Key;
  for (Value *Input : Plan.Steering.Inputs)
    Key.push_back(toBits(B, B.CreateFreeze(E.input(Input))));
  for (const Window &W : Plan.Windows)
    for (Value *Base : drop_begin(W.Bases))
      Key.push_back(B.CreatePtrDiff(B.getInt8Ty(), E.input(Base),
                                    E.input(W.Bases.front())));
  Value *Words = E.stackSlot(ArrayType::get(B.getInt64Ty(), Key.size()));
  for (auto [N, Word] : enumerate(Key))
    B.CreateStore(Word, B.CreateConstGEP1_64(B.getInt64Ty(), Words, N));

  Value *Scan = E.stackSlot(
      ArrayType::get(B.getInt64Ty(), sizeof(WeftScan) / sizeof(int64_t)));
  auto Set = [&](size_t Offset, Value *V) {
    B.CreateStore(V, E.byteOffset(Scan, E.constant(int64_t(Offset))));
  };
  Set(offsetof(WeftScan, Key), Words);
  Set(offsetof(WeftScan, KeyCount), B.getInt64(Key.size()));
  Set(offsetof(WeftScan, Findings), Findings);
  Set(offsetof(WeftScan, FindingCount), B.getInt64(countFindings(Plan)));
  Set(offsetof(WeftScan, Cycles), Cycles);
  return Scan;
}

/// The ends of \p Hull are slots.
void FootprintScan::noteAccess(BodyCopy &Copy, Instruction &Access,
                               const Window &W, ByteRange Hull, Value *Count,
                               Value *Hit) {
  IRBuilder<> &B = E.B;
  auto Size = int64_t(
      Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access)));
  Value *Pointer = getLoadStorePointerOperand(&Copy.of(Access));
  if (Plan.Addressing.Instructions.contains(&Access)) {
    Value *Address = toBits(B, Pointer);
    for (const Container *Data : Plan.Flow.irregularOf(Access)->MayHit)
      Copy.failIf(
          overlap(E, {Address, E.add(Address, Size)}, Footprints.at(Data)),
          Hit);
  }
  Value *Base = W.Bases.front();
  Value *Offset =
      B.CreatePtrDiff(B.getInt8Ty(), Pointer,
                      Plan.Flow.isFixed(Base) ? E.input(Base) : Copy[Base]);
  B.CreateStore(E.min(load(Hull.Begin), Offset), Hull.Begin);
  B.CreateStore(E.max(load(Hull.End), E.add(Offset, Size)), Hull.End);
  B.CreateStore(E.add(load(Count), 1), Count);
}

void FootprintScan::scanRow(Value *Iterator, ArrayRef<ByteRange> Hulls,
                            Value *Count, Value *Hit) {
  BodyCopy Copy(E, Plan.Flow.T, Iterator);
  for (auto [W, Hull] : zip_equal(Plan.Windows, Hulls))
    for (Instruction *Access : W.Accesses)
      Copy.before(Copy.of(*Access), [&, &W = W, Hull = Hull] {
        noteAccess(Copy, *Access, W, Hull, Count, Hit);
      });
  Plan.Addressing.trim(Copy);
  for (Instruction *I : Plan.Addressing.Instructions)
    if (callsSquareRoot(*I))
      dropErrno(cast<CallInst>(Copy.of(*I)));
}

/// Each row must touch a written window past all earlier rows.
void FootprintScan::scan() {
  IRBuilder<> &B = E.B;
  auto EmptyHull = [&] {
    return ByteRange{slotWith(INT64_MAX), slotWith(INT64_MIN)};
  };
  SmallVector<ByteRange> Hulls;
  while (Hulls.size() < Plan.Windows.size())
    Hulls.push_back(EmptyHull());
  Value *All = slotWith(0), *Most = slotWith(0), *Hit = slotWith(0);
  Value *First = E.evaluate(Plan.Rows.Min);
  E.forRange(First, E.add(First, E.extent(Plan.Rows)), 1, [&](Value *Iterator) {
    SmallVector<ByteRange> Own = Hulls;
    for (auto [W, Hull] : zip_equal(Plan.Windows, Own))
      if (W.IsWritten)
        Hull = EmptyHull();
    Value *Count = slotWith(0);
    scanRow(Iterator, Own, Count, Hit);
    B.CreateStore(E.add(load(All), load(Count)), All);
    B.CreateStore(E.max(load(Most), load(Count)), Most);
    Value *Fails = isSet(E, Hit);
    for (auto [W, Row, Whole] : zip_equal(Plan.Windows, Own, Hulls)) {
      if (!W.IsWritten)
        continue;
      Value *Begin = load(Row.Begin), *Reached = load(Whole.End);
      Fails = B.CreateOr(B.CreateICmpSLT(Begin, Reached), Fails);
      B.CreateStore(E.min(load(Whole.Begin), Begin), Whole.Begin);
      B.CreateStore(E.max(load(Row.End), Reached), Whole.End);
    }
    giveUpIf(E, Fails, CountsFailures);
  });
  Values Slots = {All, Most};
  for (ByteRange Hull : Hulls)
    Slots.append({Hull.Begin, Hull.End});
  for (auto [N, Slot] : enumerate(Slots))
    B.CreateStore(load(Slot), finding(N));
}

/// Computes a base again. The loop must be known to do so too.
Value *FootprintScan::valueOnHost(Value *V) {
  if (Plan.Flow.isFixed(V))
    return E.input(Plan.Flow.inputFor(V));
  Instruction *Again = cast<Instruction>(V)->clone();
  Again->dropUnknownNonDebugMetadata();
  for (Use &Operand : Again->operands())
    Operand.set(valueOnHost(Operand));
  if (auto *Load = dyn_cast<LoadInst>(Again))
    E.call("weft_rt_host_read", E.B.getVoidTy(),
           {Load->getPointerOperand(),
            E.B.getInt64(
                E.module().getDataLayout().getTypeStoreSize(V->getType()))});
  E.B.Insert(Again)->setDebugLoc(E.B.getCurrentDebugLocation());
  return Again;
}

/// Turns offsets into addresses, and gives up if an output is among them.
std::vector<ByteRange> FootprintScan::placeWindows() {
  IRBuilder<> &B = E.B;
  auto RequireApart = [&](ByteRange X, ByteRange Y) {
    Value *StartsBefore = B.CreateICmpSLT(X.Begin, Y.End);
    giveUpIf(E, B.CreateAnd(StartsBefore, B.CreateICmpSLT(Y.Begin, X.End)),
             CountsFailures);
  };
  std::vector<ByteRange> Placed;
  for (auto [N, W] : enumerate(Plan.Windows)) {
    Value *Least = load(finding(FirstWindow + 2 * N));
    Value *Most = load(finding(FirstWindow + 2 * N + 1));
    Value *Begin = slotWith(0), *End = slotWith(0);
    E.ifThen(B.CreateICmpSLT(Least, Most), [&, &W = W] {
      Value *Base = toBits(B, valueOnHost(W.Bases.front()));
      B.CreateStore(E.add(Base, Least), Begin);
      B.CreateStore(E.add(Base, Most), End);
    });
    Placed.push_back({load(Begin), load(End)});
    for (const Container *Data : W.Avoids)
      RequireApart(Placed.back(), Footprints.at(Data));
  }
  for (auto [W, Own] : zip_equal(Plan.Windows, Placed))
    for (auto [Other, Bytes] : zip_equal(Plan.Windows, Placed))
      if (is_contained(Plan.Flow.Body.Families[W.Family].Avoids, Other.Family))
        RequireApart(Own, Bytes);
  return Placed;
}

Value *FootprintScan::beginRun(Value *Site, const WorkEstimate &Work,
                               ArrayTable &Table) {
  IRBuilder<> &B = E.B;
  auto Real = [&](Value *V) { return B.CreateSIToFP(V, B.getDoubleTy()); };
  auto Times = [&](Value *V, double Factor) {
    return B.CreateFMul(V, ConstantFP::get(B.getDoubleTy(), Factor));
  };
  for (auto [Read, Written] : Plan.Distinct)
    giveUpIf(E, B.CreateICmpEQ(E.input(Read->Base), E.input(Written->Base)),
             CountsFailures);

  Value *Scan = describeScan(Times(Work.emitHostCycles(E), Plan.ScanShare));
  Value *Answer =
      E.call("weft_rt_scan_recall", B.getInt64Ty(), {Site, Work.emit(E), Scan});
  giveUpIf(E, B.CreateICmpEQ(Answer, E.constant(WeftScanDeclined)),
           /*IsCounted=*/false);
  E.ifThen(B.CreateICmpEQ(Answer, E.constant(WeftScanNeeded)), [&] { scan(); });
  std::vector<ByteRange> Placed = placeWindows();
  for (auto [W, Bytes] : zip_equal(Plan.Windows, Placed))
    Table.addWindow(Bytes, W.IsWritten, W.Steers);

  Value *Rows = E.max(E.extent(Plan.Rows), E.constant(1));
  Value *All = load(finding(AllAccesses)), *Chain = load(finding(MostAccesses));
  if (Plan.Sum) {
    HasLongRows = B.CreateICmpSGE(
        All, E.multiply(Rows, ShortestSharedRow * Plan.Sum->Accesses));
    Chain = B.CreateSelect(HasLongRows, E.divideUp(Chain, E.constant(RowLanes)),
                           Chain);
  }
  Value *Scale =
      B.CreateFDiv(Real(All), Times(Real(Rows), Plan.AccessesPerRow));
  return E.call("weft_rt_offload_scanned", B.getPtrTy(),
                {Site, Work.emit(E, Scale, Real(Chain)), Table.address(),
                 E.constant(Table.size()), Scan});
}
