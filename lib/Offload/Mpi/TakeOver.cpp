//===- TakeOver.cpp - From a time loop to the maps inside it --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   if (!(the run is big enough && take_over(its work)) && host_code())
//     done;
//   else
//     for (t...) {
//       if (!distribute(a, b)) the original loops;
//       if (!distribute(b, a)) the original loops;
//     }
//
// Only here is the number of steps known, over which the transfers are repaid.
//
//===----------------------------------------------------------------------===//

#include "weft/Offload/Distributing.h"

#include "CycleCount.h"
#include "weft/CodeGen/Guard.h"
#include "weft/CodeGen/Outline.h"
#include "weft/Offload/Residency.h"

using namespace llvm;
using namespace weft;

TakeOver::TakeOver(Region &Whole)
    : Whole(Whole), Before(Whole.Nest.getLoopPreheader()) {
  Before->splitBasicBlock(Before->getTerminator(), "weft.on.root");
}

static unsigned depthOf(const Region *R) {
  unsigned Depth = 0;
  for (const Tasklet *T : R->allTasklets())
    Depth = std::max(Depth, T->depth());
  return Depth;
}

/// Each array goes out once, and comes back if it is written.
static Value *emitBytes(Emitter &E) {
  Value *Bytes = E.constant(0);
  for (const Assumptions::Footprint &F : E.R.Assumed.Footprints)
    if (!F.Data->HoistedLoad && !F.Data->Strides.empty() &&
        !isEmpty(F.Elements)) {
      Value *Own = E.constant(int64_t(F.Data->ElementBytes) *
                              (E.R.isWritten(*F.Data) ? 2 : 1));
      for (Value *Count :
           Extremes(E, {F.Data->Strides, boxesAround(F.Elements)}).Counts)
        Own = E.multiply(Own, Count);
      Bytes = E.add(Bytes, Own);
    }
  return Bytes;
}

void TakeOver::emit(ArrayRef<const Region *> Inside) {
  const Region &Heaviest = **max_element(
      Inside, [](auto *A, auto *B) { return depthOf(A) < depthOf(B); });
  unsigned LoopsAround =
      depthOf(&Whole) - std::min(depthOf(&Whole), depthOf(&Heaviest));
  // The host may have gained by reordering the loops around the regions.
  double Slowdown = std::max(
      Whole.Estimate.SerialSpeedup / Heaviest.Estimate.SerialSpeedup, 1.0);

  BasicBlock *OnRoot = Before->getSingleSuccessor();
  Before->getTerminator()->eraseFromParent();
  Emitter E(Whole);
  IRBuilder<> &B = E.B;
  B.SetInsertPoint(Before);
  E.setLocation(Whole.Location);
  Guard::emitPrologue(E);
  CycleCount Time(Whole);
  Value *Cycles = Time.emit(E);
  BasicBlock *Ask = E.createBlock("weft.take.over");
  B.CreateCondBr(CycleCount::isEnough(E, Cycles), Ask, OnRoot);

  B.SetInsertPoint(Ask);
  CallInst *Agrees = emitOutlinedCall(
      E, Whole.SymbolName + ".weft.take.over", B.getInt1Ty(), [&] {
        Value *Runs =
            E.multiply(Time.emitTrips(E, LoopsAround), int64_t(Inside.size()));
        B.CreateRet(B.CreateIsNotNull(
            E.call("weft_rt_ranks_take_over", B.getInt64Ty(),
                   {Cycles, Time.emit(E, Slowdown), Runs, emitBytes(E)})));
      });
  Agrees->getCalledFunction()->addFnAttr(OffloadAttribute);
  B.CreateCondBr(Agrees, Whole.Nest.getLoopPreheader(), OnRoot);
}
