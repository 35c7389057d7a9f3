//===- ArrayBounds.cpp - Simplifies the ends of local arrays --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   end = n == 0 ? begin : begin + n;    =>    end = begin + n;
//   size = end - begin;                        size = n;
//   for (p = begin; p != end; ++p)             for (i = 0; i < n; ++i, ++p)
//
// A container's constructor leaves such code. Until it is simplified, loops
// over arrays of one size seem to have unrelated ranges.
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/Chains.h"

#include "weft/Analysis/LocalObjects.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// What the branch that ends \p Fork shows to be zero at \p Arm, if anything.
static const SCEV *zeroAt(const Use &Arm, BasicBlock *Fork, ScalarEvolution &SE,
                          const DominatorTree &DT) {
  BasicBlock *IfEqual, *Otherwise;
  CmpPredicate Predicate;
  Value *Count, *Special;
  if (!match(Fork->getTerminator(),
             m_Br(m_ICmp(Predicate, m_Value(Count), m_Value(Special)), IfEqual,
                  Otherwise)) ||
      !Count->getType()->isIntegerTy(64) || IfEqual == Otherwise)
    return nullptr;
  if (match(Special, m_Zero()) &&
      (Predicate == ICmpInst::ICMP_UGT || Predicate == ICmpInst::ICMP_ULE))
    Predicate =
        Predicate == ICmpInst::ICMP_UGT ? ICmpInst::ICMP_NE : ICmpInst::ICMP_EQ;
  if (Predicate == ICmpInst::ICMP_NE)
    std::swap(IfEqual, Otherwise);
  return ICmpInst::isEquality(Predicate) &&
                 DT.dominates(BasicBlockEdge(Fork, IfEqual), Arm)
             ? SE.getMinusSCEV(SE.getSCEV(Count), SE.getSCEV(Special))
             : nullptr;
}

/// The value of \p Phi, if all its arms are one of them at special counts.
static const SCEV *generalArmOf(PHINode &Phi, ScalarEvolution &SE,
                                const DominatorTree &DT) {
  constexpr unsigned MaxArms = 4;
  if (!Phi.getType()->isPointerTy() || Phi.getNumIncomingValues() > MaxArms)
    return nullptr;
  auto IsCaseOf = [&](const SCEV *General, const Use &Arm) {
    const SCEV *Gap = SE.getMinusSCEV(General, SE.getSCEV(Arm));
    unsigned Top = DT.getNode(Phi.getParent())->getIDom()->getLevel();
    for (const DomTreeNode *Fork = DT.getNode(Phi.getIncomingBlock(Arm));
         Fork && Fork->getLevel() >= Top; Fork = Fork->getIDom())
      if (const SCEV *Zero = zeroAt(Arm, Fork->getBlock(), SE, DT))
        for (uint64_t Bytes : {1, 2, 4, 8})
          if (Gap ==
              SE.getMulExpr(SE.getConstant(Zero->getType(), Bytes), Zero))
            return true;
    return false;
  };
  for (const Use &General : Phi.incoming_values())
    if (Phi.getNumIncomingValues() > 1 &&
        all_of(Phi.incoming_values(), [&](const Use &Arm) {
          return Arm.get() == General.get() ||
                 IsCaseOf(SE.getSCEV(General), Arm);
        }))
      return SE.getSCEV(General);
  return nullptr;
}

/// The value of \p I, if it counts the elements between two related pointers.
static const SCEV *elementsCountedBy(Instruction &I, ScalarEvolution &SE,
                                     const DominatorTree &DT) {
  Value *End, *Begin;
  ConstantInt *Bytes;
  if (!match(&I, m_Exact(m_SDiv(m_Sub(m_PtrToInt(m_Value(End)),
                                      m_PtrToInt(m_Value(Begin))),
                                m_ConstantInt(Bytes)))) ||
      !LocalObject::behind(*Begin, DT))
    return nullptr;
  const auto *Distance = dyn_cast<SCEVMulExpr>(
      SE.getMinusSCEV(SE.getSCEV(End), SE.getSCEV(Begin)));
  if (!Distance || Distance->getOperand(0) != SE.getConstant(Bytes))
    return nullptr;
  auto Factors = to_vector(drop_begin(Distance->operands()));
  return SE.getMulExpr(Factors);
}

/// flang takes an allocatable array's bounds back out of its descriptor.
static bool readDescriptorField(Instruction &I) {
  auto *Read = dyn_cast<ExtractValueInst>(&I);
  Value *Field =
      Read ? FindInsertedValue(Read->getAggregateOperand(), Read->getIndices())
           : nullptr;
  if (Field)
    I.replaceAllUsesWith(Field);
  return Field != nullptr;
}

/// Makes a loop from one pointer to another count its elements.
static bool addCounter(Loop &L, ScalarEvolution &SE) {
  BasicBlock *Header = L.getHeader(), *Before = L.getLoopPreheader();
  auto *Test = dyn_cast<BranchInst>(Header->getTerminator());
  Value *Pointer, *End;
  if (!Test || !L.isLoopSimplifyForm() || L.getExitingBlock() != Header ||
      !L.contains(Test->getSuccessor(0)) ||
      !match(Test->getCondition(),
             m_SpecificICmp(ICmpInst::ICMP_NE, m_Value(Pointer), m_Value(End))))
    return false;
  auto *Phi = dyn_cast<PHINode>(Pointer);
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Pointer));
  const auto *Step =
      Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
  if (!Phi || Phi->getParent() != Header || !Phi->getType()->isPointerTy() ||
      !Step || Walk->getLoop() != &L || !L.isLoopInvariant(End) ||
      !Step->getAPInt().isStrictlyPositive())
    return false;

  IRBuilder<> B(Before->getTerminator());
  Type *Size = Step->getType();
  Value *To = B.CreatePtrToInt(End, Size),
        *From = B.CreatePtrToInt(Phi->getIncomingValueForBlock(Before), Size);
  Value *Count = B.CreateExactSDiv(B.CreateSub(To, From), Step->getValue());
  PHINode *Index = PHINode::Create(Size, 2, "", Header->begin());
  Index->addIncoming(ConstantInt::get(Size, 0), Before);
  B.SetInsertPoint(L.getLoopLatch()->getTerminator());
  Index->addIncoming(B.CreateAdd(Index, ConstantInt::get(Size, 1)),
                     L.getLoopLatch());
  B.SetInsertPoint(Test);
  Test->setCondition(B.CreateICmpULT(Index, Count));
  SE.forgetLoop(&L);
  return true;
}

bool weft::simplifyArrayBounds(Function &F, FunctionAnalysisManager &FAM) {
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  bool Changed = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    Changed |= addCounter(*L, SE);
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : make_early_inc_range(*BB)) {
      Changed |= readDescriptorField(I);
      auto *Phi = dyn_cast<PHINode>(&I);
      const SCEV *Simple =
          Phi ? generalArmOf(*Phi, SE, DT) : elementsCountedBy(I, SE, DT);
      if (!Simple || SE.containsAddRecurrence(Simple))
        continue;
      BasicBlock::iterator At =
          Phi ? BB->getFirstInsertionPt() : I.getIterator();
      SCEVExpander Expander(SE, "bound", /*PreserveLCSSA=*/false);
      if (At == BB->end() || !Expander.isSafeToExpandAt(Simple, &*At))
        continue;
      SE.forgetValue(&I);
      I.replaceAllUsesWith(Expander.expandCodeFor(Simple, I.getType(), At));
      Changed = true;
    }
  return Changed;
}
