//===- Invariants.cpp - Values that a nest does not change ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Invariants.h"

#include "weft/Analysis/Screen.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

Invariants::Invariants(Loop &Nest, const FunctionAnalyses &FA,
                       std::function<bool(const BasicBlock *)> RunsUnmasked)
    : Nest(Nest), FA(FA), RunsUnmasked(std::move(RunsUnmasked)) {
  for (BasicBlock *BB : Nest.blocks())
    for (Instruction &I : *BB) {
      if (auto *Store = dyn_cast<StoreInst>(&I))
        Stores.push_back(Store);
      DeclaresAliasScopes |= isa<NoAliasScopeDeclInst>(I);
    }
}

bool Invariants::mayAlias(const Value *BaseA, const Instruction *A,
                          const Value *BaseB, const Instruction *B) const {
  auto Anywhere = [&](const Value *Base, const Instruction *Access) {
    AAMDNodes Tags = Access ? Access->getAAMetadata() : AAMDNodes();
    if (DeclaresAliasScopes)
      Tags.Scope = Tags.NoAlias = nullptr;
    return MemoryLocation::getBeforeOrAfter(Base, Tags);
  };
  BatchAAResults Batch(FA.AA);
  Batch.enableCrossIterationMode();
  return Batch.alias(Anywhere(BaseA, A), Anywhere(BaseB, B)) !=
         AliasResult::NoAlias;
}

unsigned Invariants::shapeOf(const Value *V) {
  if (auto It = Shapes.find(V); It != Shapes.end())
    return It->second;
  const auto *I = dyn_cast<Instruction>(V);
  if (I && Nest.contains(I) && !isa<PHINode, FreezeInst>(I)) {
    SmallVector<unsigned> Operands;
    for (const Value *Operand : I->operands())
      Operands.push_back(shapeOf(Operand));
    for (const Instruction *Other : Shaped) {
      auto SameOperand = [&](const Use &Operand, unsigned Shape) {
        return Shapes.lookup(Operand) == Shape;
      };
      if (Other->isSameOperationAs(I) &&
          equal(Other->operands(), Operands, SameOperand)) {
        unsigned Shape = Shapes.lookup(Other);
        return Shapes[V] = Shape;
      }
    }
    Shaped.push_back(I);
  }
  unsigned Fresh = Shapes.size();
  return Shapes[V] = Fresh;
}

/// A store to the load's own object would fail the guard every time, so such a
/// load is left to dependence analysis.
bool Invariants::isOverwritten(LoadInst &Load) {
  const Value *Object = getUnderlyingObject(Load.getPointerOperand(), 0);
  return any_of(Stores, [&](const StoreInst *Store) {
    SmallVector<const Value *> Targets;
    getUnderlyingObjects(Store->getPointerOperand(), Targets, nullptr, 0);
    return any_of(Targets, [&](const Value *Target) {
      return shapeOf(Target) == shapeOf(Object) &&
             mayAlias(Object, &Load, Target, Store);
    });
  });
}

bool Invariants::isInvariant(Instruction &I) {
  if (isa<PHINode>(I) || I.getType()->isVoidTy() ||
      !all_of(I.operands(), [&](Value *Operand) { return get(Operand); }))
    return false;
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return Load->getPointerAddressSpace() == 0 &&
           (RunsUnmasked(I.getParent()) || isSafeToSpeculativelyExecute(&I)) &&
           !isOverwritten(*Load);
  if (auto *Call = dyn_cast<CallBase>(&I))
    return classifyCall(*Call, FA.TLI) == CallKind::Pure &&
           isSafeToSpeculativelyExecute(&I);
  // A hoisted division gets a divisor that cannot trap.
  return (I.isIntDivRem() && I.getType()->isIntegerTy()) ||
         isSafeToSpeculativelyExecute(&I);
}

Value *Invariants::get(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Nest.contains(I))
    return V;
  if (auto It = Known.find(V); It != Known.end())
    return It->second;
  Value *First = nullptr;
  if (isInvariant(*I)) {
    First = FirstOfShape.try_emplace(shapeOf(I), I).first->second;
    if (auto *Load = dyn_cast<LoadInst>(I))
      Spellings[cast<LoadInst>(First)].push_back(Load);
  }
  return Known[V] = First;
}
