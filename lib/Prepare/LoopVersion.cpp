//===- LoopVersion.cpp - A second copy of a loop, chosen at run time ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LoopVersion.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace weft;

bool weft::canBeVersioned(const Loop &L) {
  return L.isLoopSimplifyForm() && L.isSafeToClone() &&
         L.getExitingBlock() == L.getHeader() &&
         isa<BranchInst>(L.getHeader()->getTerminator()) &&
         L.getExitBlock()->phis().empty() &&
         findDefsUsedOutsideOfLoop(const_cast<Loop *>(&L)).empty();
}

BasicBlock *weft::addVersion(const Loop &L, Value *Condition, BasicBlock *After,
                             ValueToValueMapTy &Copies) {
  BasicBlock *Before = L.getLoopPreheader();
  Function *F = Before->getParent();
  BasicBlock *Entry = BasicBlock::Create(F->getContext(), "weft.version", F);
  Copies[Before] = Entry;
  Copies[L.getExitBlock()] = After;
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock *BB : L.blocks())
    Copies[BB] = Blocks.emplace_back(CloneBasicBlock(BB, Copies, "", F));
  remapInstructionsInBlocks(Blocks, Copies);

  Instruction *Jump = Before->getTerminator();
  IRBuilder<> B(Jump);
  B.CreateCondBr(Condition, Entry, L.getHeader());
  Jump->eraseFromParent();
  BranchInst::Create(Blocks.front(), Entry);
  return Entry;
}
