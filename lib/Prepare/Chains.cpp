//===- Chains.cpp - Finds the functions that may hold a chain -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/Chains.h"

#include "weft/Analysis/LocalObjects.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/Sweeps.h"
#include "weft/Prepare/Callees.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace weft;

/// In instructions, for all calls together.
static constexpr unsigned MaxInlinedSize = 12000;

static bool isStackArray(const Instruction &I) {
  const auto *Slot = dyn_cast<AllocaInst>(&I);
  return Slot &&
         (Slot->isArrayAllocation() || Slot->getAllocatedType()->isArrayTy());
}

std::optional<SmallVector<CallBase *>>
weft::findChainCalls(Function &F, ArrayRef<Loop *> Nests, Callees &Calls) {
  SmallVector<CallBase *> Found;
  SmallPtrSet<const Value *, 8> Operands;
  size_t Stages = count_if(Nests, [](Loop *L) { return mayBeStage(*L); }),
         Size = 0;
  bool HasBuffers = false;
  for (Instruction &I : instructions(F)) {
    HasBuffers |= isStackArray(I) || isHeapAllocation(I);
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || any_of(Nests, [&](Loop *L) { return L->contains(Call); }))
      continue;
    Callees::Summary Own = Calls.summarize(*Call);
    if (Own.V != Callees::Inlinable)
      continue;
    Found.push_back(Call);
    Size += Own.Size;
    HasBuffers |= Own.Allocates;
    if (!Own.FillsArray)
      continue;
    ++Stages;
    for (const Value *Argument : Call->args())
      HasBuffers |= Argument->getType()->isPointerTy() &&
                    !Operands.insert(Argument).second;
  }
  if (Stages < 2 || !HasBuffers || Size > MaxInlinedSize ||
      F.callsFunctionThatReturnsTwice())
    return std::nullopt;
  return Found;
}

bool weft::hasCalls(const Loop &L) {
  return any_of(L.blocks(), [](const BasicBlock *BB) {
    return any_of(*BB, [](const Instruction &I) {
      return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
    });
  });
}

bool weft::mayBeStage(const Loop &L) {
  // Inlining may still show what its addresses and bounds are.
  return describeSweep(L) || hasCalls(L);
}

bool weft::isInLiftableLoop(const Loop &L, const TargetLibraryInfo &TLI) {
  return !L.isOutermost() &&
         !errorToBool(screenContents(*L.getParentLoop(), TLI,
                                     [](const CallBase &) { return false; }));
}
