//===- CarryBestValue.cpp - Keeps a looked-up value in a variable ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                   m = the loop runs ? a[k] : 0;
//   for (i...)                      for (i...)
//     if (a[i] < a[k])        =>      if (a[i] < m)
//       k = i;                          k = i, m = a[i];
//
// All reads are then affine, and the loop is a reduction.
//
//===----------------------------------------------------------------------===//

#include "CarryBestValue.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace weft;

/// Of the arithmetic behind an address or an exit test.
static constexpr unsigned MaxDepth = 8;

/// Whether \p Old, with \p New in the place of \p Kept, is \p Other.
static bool becomes(const Value *Old, const Value *Other, const PHINode &Kept,
                    const Value *New, const Loop &L, unsigned Depth = 0) {
  if (Old == &Kept || L.isLoopInvariant(Old))
    return Other == (Old == &Kept ? New : Old);
  const auto *A = cast<Instruction>(Old), *B = dyn_cast<Instruction>(Other);
  return B && !isa<PHINode, FreezeInst>(A) && Depth < MaxDepth &&
         A->isSameOperationAs(B) &&
         all_of(
             zip_equal(A->operands(), B->operands()),
             [&](auto Pair) {
               return becomes(std::get<0>(Pair), std::get<1>(Pair), Kept, New,
                              L, Depth + 1);
             });
}

/// Whether \p V is computed from the header's phis, in the header.
static bool isKnownOnEntry(const Value *V, const Loop &L, unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  return L.isLoopInvariant(V) ||
         (I->getParent() == L.getHeader() && Depth < MaxDepth &&
          (isa<PHINode>(I) || all_of(
                                  I->operands(),
                                  [&](const Value *Operand) {
                                    return isKnownOnEntry(Operand, L,
                                                          Depth + 1);
                                  })));
}

/// Computes at \p B what \p V is in the first iteration.
static Value *valueOnEntry(Value *V, const Loop &L, IRBuilder<> &B) {
  if (L.isLoopInvariant(V))
    return V;
  if (auto *Phi = dyn_cast<PHINode>(V))
    return Phi->getIncomingValueForBlock(L.getLoopPreheader());
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand.set(valueOnEntry(Operand, L, B));
  return B.Insert(Copy);
}

static bool carry(PHINode &Kept, const Loop &L, LoopInfo &Loops) {
  auto *Choice =
      dyn_cast<SelectInst>(Kept.getIncomingValueForBlock(L.getLoopLatch()));
  auto *Test = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  if (!Choice || !is_contained(drop_begin(Choice->operands()), &Kept) ||
      !Test || L.getExitingBlock() != L.getHeader() || L.getNumBlocks() == 1 ||
      !isKnownOnEntry(Test->getCondition(), L))
    return false;
  bool TakesIfTrue = Choice->getFalseValue() == &Kept;
  bool StaysIfTrue = L.contains(Test->getSuccessor(0));
  BasicBlock *Body = Test->getSuccessor(StaysIfTrue ? 0 : 1);
  auto Loads =
      to_vector(map_range(make_filter_range(*Body, IsaPred<LoadInst>),
                          [](Instruction &I) { return cast<LoadInst>(&I); }));
  for (LoadInst *Best : Loads)
    for (LoadInst *Own : Loads) {
      if (Best == Own || Choice->getParent() != Body ||
          !Own->comesBefore(Choice) ||
          !becomes(Best, Own, Kept, Choice->getOperand(TakesIfTrue ? 1 : 2), L))
        continue;
      Instruction *Entry = L.getLoopPreheader()->getTerminator();
      IRBuilder<> B(Entry);
      Value *Runs = valueOnEntry(Test->getCondition(), L, B);
      BasicBlock *Before = Entry->getParent();
      B.SetInsertPoint(SplitBlockAndInsertIfThen(
          StaysIfTrue ? Runs : B.CreateNot(Runs), Entry,
          /*Unreachable=*/false, nullptr, nullptr, &Loops));
      auto *Loaded = cast<Instruction>(valueOnEntry(Best, L, B));
      PHINode *First =
          PHINode::Create(Best->getType(), 2, "", Entry->getIterator());
      First->addIncoming(Constant::getNullValue(Best->getType()), Before);
      First->addIncoming(Loaded, Loaded->getParent());

      PHINode *Carried =
          PHINode::Create(Best->getType(), 2, "best", Kept.getIterator());
      B.SetInsertPoint(Choice);
      Carried->addIncoming(First, Entry->getParent());
      Carried->addIncoming(
          B.CreateSelect(Choice->getCondition(),
                         TakesIfTrue ? Own : cast<Value>(Carried),
                         TakesIfTrue ? cast<Value>(Carried) : Own),
          L.getLoopLatch());
      Best->replaceAllUsesWith(Carried);
      RecursivelyDeleteTriviallyDeadInstructions(Best);
      return true;
    }
  return false;
}

bool weft::carryBestValues(LoopInfo &Loops) {
  bool Changed = false;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost() && L->isLoopSimplifyForm() &&
        none_of(L->blocks(), [](const BasicBlock *BB) {
          return any_of(*BB, std::mem_fn(&Instruction::mayHaveSideEffects));
        }))
      for (PHINode *Phi : to_vector(make_pointer_range(L->getHeader()->phis())))
        Changed |= carry(*Phi, *L, Loops);
  return Changed;
}
