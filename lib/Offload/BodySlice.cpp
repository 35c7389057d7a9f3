//===- BodySlice.cpp - The part of an opaque body that some values need ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BodySlice.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace weft;

static bool mayShareObject(const Instruction &A, const Instruction &B) {
  SmallVector<const Value *> Own, Other;
  getUnderlyingObjects(getLoadStorePointerOperand(&A), Own, nullptr, 0);
  getUnderlyingObjects(getLoadStorePointerOperand(&B), Other, nullptr, 0);
  return any_of(Own, [&](const Value *V) { return is_contained(Other, V); });
}

BodySlice::BodySlice(const BodyFlow &Flow) : Flow(Flow) {
  for (BasicBlock *BB : Flow.Body.Blocks)
    if (!Flow.joinOf(*BB))
      addValue(BB->getTerminator());
}

void BodySlice::reach(Value *V) {
  if (!Flow.isFixed(V)) {
    if (!isa<AllocaInst>(V))
      Instructions.insert(cast<Instruction>(V));
  } else if (!isa<Constant, BasicBlock, MetadataAsValue>(V)) {
    Inputs.insert(Flow.inputFor(V));
  }
}

void BodySlice::reach(const BasicBlock &BB) {
  for (BasicBlock *Controller : Flow.controllersOf(BB))
    reach(Controller->getTerminator());
}

void BodySlice::reachChoice(const PHINode &Phi) {
  if (Phi.getParent() != Flow.Body.Blocks.front())
    for (BasicBlock *From : Phi.blocks())
      reach(From->getTerminator());
}

void BodySlice::close() {
  while (Closed < Instructions.size()) {
    Instruction &I = *Instructions[Closed++];
    reach(*I.getParent());
    for (Value *Operand : I.operands())
      reach(Operand);
    if (const auto *Phi = dyn_cast<PHINode>(&I))
      reachChoice(*Phi);
    if (!isa<LoadInst>(I) || !Flow.isLocal(I))
      continue;
    for (BasicBlock *BB : Flow.Body.Blocks)
      for (Instruction &Store : *BB)
        if (isa<StoreInst>(Store) && Flow.isLocal(Store) &&
            mayShareObject(I, Store))
          reach(&Store);
  }
}

void BodySlice::addValue(Value *V) {
  reach(V);
  close();
}

void BodySlice::addBlock(const BasicBlock &BB) {
  reach(BB);
  close();
}

void BodySlice::addChoice(const PHINode &Phi) {
  reachChoice(Phi);
  close();
}

void BodySlice::trim(BodyCopy &Copy) const {
  const BasicBlock *Header = Flow.Body.Blocks.front();
  for (BasicBlock *BB : Flow.Body.Blocks)
    for (Instruction &I : *BB) {
      // The copy has other values for inductions and inputs, and no markers.
      if (Instructions.contains(&I) || Flow.isFixed(&I) || Copy[&I] == &I ||
          (BB == Header && isa<PHINode>(I)))
        continue;
      Instruction &Unneeded = Copy.of(I);
      if (I.isTerminator())
        IRBuilder<>(&Unneeded).CreateBr(
            cast<BasicBlock>(Copy[Flow.joinOf(*BB)]));
      else if (!Unneeded.use_empty())
        Unneeded.replaceAllUsesWith(PoisonValue::get(I.getType()));
      Unneeded.eraseFromParent();
    }
}
