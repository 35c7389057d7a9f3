//===- Callees.cpp - Which calls can be seen through ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/Callees.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/LocalObjects.h"
#include "weft/Analysis/Screen.h"
#include "weft/Prepare/Chains.h"
#include "weft/Prepare/FunctionFilter.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace weft;

static constexpr unsigned MaxInlinedSize = 800, SmallSize = 250;

static bool storesResult(const Instruction &I) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  const Value *V = Store ? Store->getValueOperand() : nullptr;
  return isa_and_present<Instruction>(V) && !isa<LoadInst>(V) &&
         (V->getType()->isIntegerTy() || V->getType()->isFloatingPointTy()) &&
         !isa<AllocaInst>(Store->getPointerOperand());
}

Callees::Summary Callees::summarizeBody(Function &Callee) {
  if (Callee.getInstructionCount() > MaxInlinedSize ||
      Filter.refusalFor(Callee) || !isInlineViable(Callee).isSuccess())
    return {};
  const TargetLibraryInfo &TLI = FAM.getResult<TargetLibraryAnalysis>(Callee);
  Summary Own{Inlinable, 0};
  if (Callee.size() > 2) {
    DominatorTree DT(Callee);
    LoopInfo Loops(DT);
    for (const Loop *L : Loops) {
      Own.HasNest |= !L->isInnermost();
      bool Stores = any_of(L->blocks(), [](const BasicBlock *BB) {
        return any_of(*BB, storesResult);
      });
      Own.FillsArray |= Stores && mayBeStage(*L);
    }
  }
  for (const Instruction &I : instructions(Callee)) {
    ++Own.Size;
    if (isModelled(I, TLI) || isa<MemSetInst, MemCpyInst>(I) ||
        endsInFailure(*I.getParent()))
      continue;
    if (isHeapAllocation(I) || isHeapRelease(I)) {
      Own.Allocates = true;
      continue;
    }
    const auto *Call = dyn_cast<CallBase>(&I);
    Summary Inner = Call ? summarize(*Call) : Summary();
    Own = {std::max(Own.V, Inner.V), Own.Size + Inner.Size,
           Own.HasNest || Inner.HasNest, Own.Allocates || Inner.Allocates,
           Own.FillsArray || Inner.FillsArray};
    if (Own.V == Opaque || Own.Size > MaxInlinedSize)
      return {};
  }
  return Own;
}

Callees::Summary Callees::summarize(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  auto &Caller = const_cast<Function &>(*Call.getFunction());
  if (!Callee || Callee->isIntrinsic() || Callee->isVarArg() ||
      Call.isNoInline() || Call.doesNotReturn() || isa<CallBrInst>(Call))
    return {};
  if (LibFunc Func; Callee->isDeclaration())
    return {
        FAM.getResult<TargetLibraryAnalysis>(Caller).getLibFunc(*Callee, Func)
            ? Opaque
            : Elsewhere,
        0};
  if (Callee->isInterposable() ||
      !AttributeFuncs::areInlineCompatible(Caller, *Callee) ||
      !FAM.getResult<TargetIRAnalysis>(Caller).areInlineCompatible(&Caller,
                                                                   Callee))
    return {};
  // A recursive call finds the entry that is made here, and so is opaque.
  if (auto [It, IsNew] = Known.try_emplace(Callee); !IsNew)
    return It->second;
  Summary Found = summarizeBody(*Callee);
  return Known[Callee] = Found;
}

/// Whether the caller gives \p Call memory that it has prepared itself.
static bool passesScratch(const CallBase &Call) {
  return any_of(Call.args(), [&](const Value *Argument) {
    if (!Argument->getType()->isPointerTy())
      return false;
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Argument, Objects);
    return any_of(instructions(*Call.getFunction()), [&](const Instruction &I) {
      return isa<StoreInst, MemIntrinsic>(I) &&
             is_contained(Objects, getUnderlyingObject(I.getOperand(
                                       isa<StoreInst>(I) ? 1 : 0)));
    });
  });
}

Callees::Verdict Callees::judge(const CallBase &Call) {
  // A large callee, or one with a nest, is better optimised where it is, unless
  // it is one stage of its caller's work on a buffer.
  Summary Own = summarize(Call);
  if (Own.Allocates)
    return Opaque;
  return (Own.HasNest || Own.Size > SmallSize) && !passesScratch(Call) ? Opaque
                                                                       : Own.V;
}
