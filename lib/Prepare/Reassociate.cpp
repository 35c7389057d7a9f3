//===- Reassociate.cpp - Frees floating-point sums on request -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/Reassociate.h"

#include "weft/Analysis/Operations.h"

using namespace llvm;
using namespace weft;

/// Collects the additions from \p Last back to a value that \p IsStart accepts.
static bool traceSum(Value *Last, function_ref<bool(const Value *)> IsStart,
                     SmallVectorImpl<Instruction *> &Steps, unsigned Fuel = 8) {
  auto *I = dyn_cast<Instruction>(Last);
  if (!I || Fuel == 0 || !isSumStep(*I))
    return false;
  SmallVector<Value *, 2> Addends = {I->getOperand(isa<CallInst>(I) ? 2 : 0)};
  if (I->getOpcode() == Instruction::FAdd)
    Addends.push_back(I->getOperand(1));
  if (none_of(Addends, [&](Value *V) {
        return IsStart(V) || traceSum(V, IsStart, Steps, Fuel - 1);
      }))
    return false;
  Steps.push_back(I);
  return true;
}

SmallVector<Instruction *> weft::findSumSteps(const Loop &L) {
  SmallVector<Instruction *> Steps;
  if (BasicBlock *Latch = L.getLoopLatch())
    for (PHINode &Phi : L.getHeader()->phis())
      traceSum(
          Phi.getIncomingValueForBlock(Latch),
          [&](const Value *V) { return V == &Phi; }, Steps);
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (auto *Store = dyn_cast<StoreInst>(&I))
        traceSum(
            Store->getValueOperand(),
            [&](const Value *V) {
              return isa<LoadInst>(V) && getLoadStorePointerOperand(V) ==
                                             Store->getPointerOperand();
            },
            Steps);
  return Steps;
}

bool weft::allowReassociation(const Loop &Nest) {
  bool Changed = false;
  for (const Loop *L : Nest.getLoopsInPreorder())
    for (Instruction *Step :
         L->isInnermost() ? findSumSteps(*L) : SmallVector<Instruction *>()) {
      Step->setHasAllowReassoc(true);
      Changed = true;
    }
  return Changed;
}
