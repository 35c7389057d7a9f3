//===- RowSum.cpp - An inner loop that several threads can share ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RowSum.h"

#include "weft/Analysis/Operations.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// Whether \p V is the same in all iterations of \p L, if memory is.
static bool isStill(const Value *V, const Loop &L) {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || !L.contains(I) ||
         (!isa<PHINode>(I) && all_of(I->operands(), [&](const Value *Operand) {
           return isStill(Operand, L);
         }));
}

/// Whether the iteration may have stored what \p I loads.
static bool mayBeStale(const BodyFlow &Flow, const Instruction &I) {
  if (!isa<LoadInst>(I))
    return false;
  if (const IrregularAccess *A = Flow.irregularOf(I))
    return Flow.Body.Families[A->Family].IsWritten;
  const Memlet *M = Flow.memletOf(I);
  return M && (Flow.followsStoreTo(*M->Data, I) ||
               any_of(M->Data->Twins, [&](const Container *Twin) {
                 return Flow.followsStoreTo(*Twin, I);
               }));
}

static std::optional<int64_t> stepOf(PHINode &Phi, const Loop &L) {
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  const APInt *Step;
  bool Adds = match(Next, m_Add(m_Specific(&Phi), m_APInt(Step)));
  if ((!Adds && !match(Next, m_Sub(m_Specific(&Phi), m_APInt(Step)))) ||
      Step->getBitWidth() < 32 || !Step->isSignedIntN(16) || Step->isZero())
    return std::nullopt;
  return Adds ? Step->getSExtValue() : -Step->getSExtValue();
}

/// The exit test must keep failing once it has, since lanes skip iterations.
static bool matchExitTest(RowSum &Sum) {
  const Loop &L = *Sum.Inner;
  CmpPredicate Compared;
  Value *Counter, *Bound;
  BasicBlock *Then, *Else;
  if (!match(
          L.getHeader()->getTerminator(),
          m_Br(m_ICmp(Compared, m_Value(Counter), m_Value(Bound)), Then, Else)))
    return false;
  CmpInst::Predicate Stays = L.contains(Then)
                                 ? CmpInst::Predicate(Compared)
                                 : CmpInst::getInversePredicate(Compared);
  if (!isStill(Bound, L)) {
    std::swap(Counter, Bound);
    Stays = CmpInst::getSwappedPredicate(Stays);
  }
  bool IsWidened = match(Counter, m_SExt(m_Value(Counter)));
  const auto *It = find_if(
      Sum.Counters, [&](const auto &Each) { return Each.first == Counter; });
  if (It == Sum.Counters.end() || !isStill(Bound, L) ||
      ICmpInst::isEquality(Stays))
    return false;
  auto [Phi, Step] = *It;
  Sum.Tested = Phi;
  Sum.IsSigned = CmpInst::isSigned(Stays);
  const auto *Next =
      cast<Instruction>(Phi->getIncomingValueForBlock(L.getLoopLatch()));
  bool CannotWrap =
      (Sum.IsSigned && Next->hasNoSignedWrap()) ||
      (CmpInst::isStrictPredicate(Stays) && !IsWidened && std::abs(Step) == 1);
  return CannotWrap && (Sum.IsSigned || Step > 0) &&
         (ICmpInst::isLT(Stays) || ICmpInst::isLE(Stays)) == (Step > 0);
}

/// \p Old is the accumulator's value before \p New replaces it.
static bool matchUpdate(RowSum &Sum, Value &Old, Value &New) {
  auto *Update = dyn_cast<Instruction>(&New);
  for (const Use &U : Old.uses())
    if (Sum.Inner->contains(cast<Instruction>(U.getUser())) &&
        std::exchange(Sum.Old, &U))
      return false;
  if (!Sum.Old || Sum.Old->getUser() != Update || !Update->hasOneUse() ||
      !Sum.Inner->contains(cast<Instruction>(&Old)))
    return false;
  unsigned Position = Sum.Old->getOperandNo();
  if (isSumStep(*Update)) {
    Sum.Join = Instruction::FAdd;
    return Update->hasAllowReassoc() &&
           (isa<CallInst>(Update) ? Position == 2
                                  : Position == 0 || Update->isCommutative());
  }
  if (!isa<BinaryOperator>(Update) || !Update->getType()->isIntegerTy())
    return false;
  bool Subtracts = Update->getOpcode() == Instruction::Sub && Position == 0;
  Sum.Join =
      Subtracts ? Instruction::Add : cast<BinaryOperator>(Update)->getOpcode();
  return Subtracts || Update->isAssociative();
}

/// The accumulator is a phi, or an element that the loop loads and stores.
static bool matchAccumulator(const BodyFlow &Flow, RowSum &Sum) {
  const Loop &L = *Sum.Inner;
  SmallVector<Instruction *> Carriers;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      auto *Phi = BB == L.getHeader() ? dyn_cast<PHINode>(&I) : nullptr;
      if (std::optional<int64_t> Step = Phi ? stepOf(*Phi, L) : std::nullopt)
        Sum.Counters.emplace_back(Phi, *Step);
      else if (Phi || isa<StoreInst>(I))
        Carriers.push_back(&I);
    }
  if (Carriers.size() != 1)
    return false;
  if (auto *Phi = dyn_cast<PHINode>(Carriers.front()))
    return matchUpdate(Sum, *Phi,
                       *Phi->getIncomingValueForBlock(L.getLoopLatch()));

  auto &Store = *cast<StoreInst>(Carriers.front());
  auto *Update = dyn_cast<Instruction>(Store.getValueOperand());
  Value *Pointer = Store.getPointerOperand();
  if (!Update || !isStill(Pointer, L) || Store.getParent() == L.getHeader() ||
      !all_of(Flow.controllersOf(*Store.getParent()),
              [&](const BasicBlock *BB) { return BB == L.getHeader(); }))
    return false;
  Sum.Terms.addValue(Pointer);
  auto *Load = find_if(Update->operands(), [&](const Value *V) {
    return match(V, m_OneUse(m_Load(m_Specific(Pointer))));
  });
  return Load != Update->op_end() && matchUpdate(Sum, *Load->get(), *Update);
}

std::optional<RowSum> weft::matchRowSum(const BodyFlow &Flow) {
  ArrayRef<Loop *> Loops = Flow.R.Nest.getSubLoops();
  if (Loops.size() != 1 || Flow.T.SetsErrno || !Flow.Body.Locals.empty())
    return std::nullopt;
  const Loop &L = *Loops.front();
  RowSum Sum{&L,      nullptr, Instruction::Add, {},
             nullptr, false,   BodySlice(Flow),  0};
  if (!L.isInnermost() || !L.isLoopSimplifyForm() ||
      L.getExitingBlock() != L.getHeader() || !matchAccumulator(Flow, Sum) ||
      !matchExitTest(Sum))
    return std::nullopt;

  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB) {
      Sum.Accesses += Flow.irregularOf(I) != nullptr;
      bool IsUsedAfter = any_of(I.users(), [&](const User *U) {
        return !L.contains(cast<Instruction>(U));
      });
      if (&I != Sum.Old->get() &&
          (mayBeStale(Flow, I) || (IsUsedAfter && !isStill(&I, L))))
        return std::nullopt;
    }
  Sum.Terms.addBlock(*Sum.update().getParent());
  for (Use &Operand : Sum.update().operands())
    if (&Operand != Sum.Old)
      Sum.Terms.addValue(Operand);
  if (Sum.Accesses == 0 ||
      any_of(Sum.Terms.Instructions,
             [&](const Instruction *I) { return mayBeStale(Flow, *I); }))
    return std::nullopt;
  return Sum;
}
