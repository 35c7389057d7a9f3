//===- Invariants.cpp - Values that a nest does not change ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Invariants.h"

#include "weft/Analysis/Screen.h"
#include "weft/Analysis/StaticVariables.h"
#include "weft/Analysis/Sweeps.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

static constexpr size_t MaxFirstRowInstructions = 500;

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

bool Invariants::isReachedOnlyByName(const Value &Object) const {
  auto [It, IsNew] = ReachedOnlyByName.try_emplace(&Object);
  if (IsNew)
    It->second = weft::isReachedOnlyByName(Object);
  return It->second;
}

bool Invariants::mayAlias(const Value *BaseA, const Instruction *A,
                          const Value *BaseB, const Instruction *B) const {
  if (const Value *X = getUnderlyingObject(BaseA, 0),
      *Y = getUnderlyingObject(BaseB, 0);
      X != Y && (isReachedOnlyByName(*X) || isReachedOnlyByName(*Y)))
    return false;
  // A block of memory may hold another type in each nest of a sequence.
  auto NestOf = [&](const Instruction *Access) {
    return find_if(Nest, [&](const Loop *L) { return L->contains(Access); });
  };
  bool MayChangeType = A && B && isSequence(Nest) && NestOf(A) != NestOf(B) &&
                       !Known.lookup(A) && !Known.lookup(B);
  auto Anywhere = [&](const Value *Base, const Instruction *Access) {
    AAMDNodes Tags = Access ? Access->getAAMetadata() : AAMDNodes();
    if (MayChangeType)
      Tags.TBAA = nullptr;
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
  SmallVector<const Value *> Sources;
  getUnderlyingObjects(Load.getPointerOperand(), Sources, nullptr, 0);
  // The guard can tell which of several it is, but not for a private array.
  erase_if(Sources, [](const Value *V) { return !isa<AllocaInst>(V); });
  Sources.push_back(getUnderlyingObject(Load.getPointerOperand(), 0));
  return any_of(Stores, [&](const StoreInst *Store) {
    SmallVector<const Value *> Targets;
    getUnderlyingObjects(Store->getPointerOperand(), Targets, nullptr, 0);
    return any_of(Targets, [&](const Value *Target) {
      return any_of(Sources, [&](const Value *Source) {
        return shapeOf(Target) == shapeOf(Source) &&
               mayAlias(Source, &Load, Target, Store);
      });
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

/// An invariant copy of \p V with each counter at its start, or null.
Value *Invariants::inFirstIteration(Value *V, Instruction &Before) {
  auto *I = dyn_cast<Instruction>(V);
  if (get(V))
    return V;
  const Loop *Own = FA.LI.getLoopFor(I->getParent());
  if (auto *Phi = dyn_cast<PHINode>(I);
      Phi && Own->getHeader() == Phi->getParent() && Own->getLoopPreheader())
    return inFirstIteration(
        Phi->getIncomingValueForBlock(Own->getLoopPreheader()), Before);
  if (!isa<GetElementPtrInst, CastInst, BinaryOperator, LoadInst>(I) ||
      I->isIntDivRem() || FirstRows.size() > MaxFirstRowInstructions)
    return nullptr;
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    if (!Operands.emplace_back(inFirstIteration(Operand, Before)))
      return nullptr;
  Instruction *Copy = FirstRows.emplace_back(I->clone());
  for (auto [N, Operand] : enumerate(Operands))
    Copy->setOperand(N, Operand);
  Copy->insertBefore(Before.getIterator());
  return get(Copy) ? Copy : nullptr;
}

Value *Invariants::assumeEvenRows(Instruction &I) {
  Instruction *First, *Second;
  if (!match(&I, m_Sub(m_PtrToInt(m_Instruction(Second)),
                       m_PtrToInt(m_Instruction(First)))) ||
      !I.getType()->isIntegerTy(64) ||
      !all_of(std::array{First, Second}, [&](Instruction *Pointer) {
        return isa<LoadInst>(Pointer) && !get(Pointer) &&
               FA.LI.getLoopFor(Pointer->getParent())->contains(&I);
      }))
    return nullptr;
  auto *Copy = cast_or_null<Instruction>(inFirstIteration(&I, I));
  if (!Copy)
    return nullptr;
  auto *InFirstRow =
      cast<LoadInst>(cast<Instruction>(Copy->getOperand(1))->getOperand(0));
  RowLengths.push_back(
      {cast<LoadInst>(First), cast<LoadInst>(Second), InFirstRow, get(Copy)});
  return get(Copy);
}

void Invariants::eraseFirstRows() {
  for (Instruction *Copy : std::exchange(FirstRows, {})) {
    // Only other instructions that lifting has added can use it.
    Copy->replaceAllUsesWith(PoisonValue::get(Copy->getType()));
    Copy->eraseFromParent();
  }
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
  } else if (AssumesEvenRows) {
    // The search for the first row asks about I again.
    Known[V] = nullptr;
    First = assumeEvenRows(*I);
  }
  return Known[V] = First;
}
