//===- Unflatten.cpp - Splits a loop whose counter is divided -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (x = 0; x < size; x++)          if (size > 0 && m > 7 && size % m == 0)
//     b[x % m * n + x / m] = a[x];  =>    for (i = 0; i < size / m; i++)
//                                           for (j = 0; j < m; j++)
//                                             b[j * n + i] = a[i * m + j];
//                                       else the original loop;
//
// A quotient by a run-time size is not affine, but the two counters are.
//
//===----------------------------------------------------------------------===//

#include "Unflatten.h"

#include "LoopVersion.h"
#include "weft/Analysis/Screen.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

namespace {
/// A loop from 0 up to Size, which divides its counter by Width.
struct FlatLoop {
  PHINode *Counter;
  ICmpInst *Test;
  Value *Size, *Width;
};
} // namespace

/// Starting a shorter loop costs as much as the divisions.
static constexpr unsigned ShortestRow = 8;
/// Keeps the original from being split again.
static constexpr StringLiteral Mark = "weft.unflattened";

static bool divides(const User *U, const Value *Counter) {
  const auto *I = cast<Instruction>(U);
  return I->isIntDivRem() && I->getOperand(0) == Counter &&
         !isa<Constant>(I->getOperand(1));
}

static std::optional<FlatLoop> matchFlatLoop(Loop &L,
                                             const TargetLibraryInfo &TLI) {
  PHINode *Counter = L.getCanonicalInductionVariable();
  if (!Counter || Counter->getType()->getIntegerBitWidth() < 32 ||
      Counter->getMetadata(Mark) ||
      none_of(Counter->users(), [&](User *U) { return divides(U, Counter); }) ||
      !canBeVersioned(L) ||
      errorToBool(screenContents(L, TLI, [](auto &) { return false; })))
    return std::nullopt;
  auto *Branch = cast<BranchInst>(L.getHeader()->getTerminator());
  auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
  bool HasMoved = false;
  if (!Test || !Test->hasOneUse() || Test->getOperand(0) != Counter ||
      !L.contains(Branch->getSuccessor(0)) ||
      !(ICmpInst::isLT(Test->getPredicate()) ||
        Test->getPredicate() == ICmpInst::ICMP_NE) ||
      !L.makeLoopInvariant(Test->getOperand(1), HasMoved) ||
      L.getHeader()->size() != 3 || Test->getParent() != L.getHeader())
    return std::nullopt;
  // Of several divisors, that of a remainder is the length of a row.
  Value *Width = nullptr;
  for (User *U : Counter->users())
    if (divides(U, Counter) &&
        (!Width || match(U, m_IRem(m_Value(), m_Value()))) &&
        L.makeLoopInvariant(U->getOperand(1), HasMoved))
      Width = U->getOperand(1);
  if (!Width)
    return std::nullopt;
  return FlatLoop{Counter, Test, Test->getOperand(1), Width};
}

static void unflatten(Loop &L, const FlatLoop &Flat) {
  // The loop may never have looked at the width.
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  Type *Ty = Flat.Counter->getType();
  Value *Zero = ConstantInt::get(Ty, 0), *One = ConstantInt::get(Ty, 1);
  Value *Width = isGuaranteedNotToBeUndefOrPoison(Flat.Width)
                     ? Flat.Width
                     : B.CreateFreeze(Flat.Width);
  Value *HasWidth = B.CreateICmpSGE(Width, ConstantInt::get(Ty, ShortestRow));
  Value *Divisor = B.CreateSelect(HasWidth, Width, One);
  Value *Rows = B.CreateSDiv(Flat.Size, Divisor);
  Value *IsWhole = B.CreateICmpEQ(B.CreateMul(Rows, Divisor), Flat.Size);
  Value *HasRows = B.CreateICmpSGT(Rows, Zero);

  BasicBlock *Exit = L.getExitBlock();
  auto CreateBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", Exit->getParent());
  };
  BasicBlock *RowTest = CreateBlock(), *NextRow = CreateBlock();
  ValueToValueMapTy Copies;
  Copies[Flat.Width] = Width;
  BasicBlock *Entry =
      addVersion(L, B.CreateAnd({HasWidth, IsWhole, HasRows}), NextRow, Copies);
  Flat.Counter->setMetadata(Mark, MDNode::get(B.getContext(), {}));

  auto *Column = cast<PHINode>(Copies[Flat.Counter]);
  Entry->getTerminator()->setSuccessor(0, RowTest);
  Column->replaceIncomingBlockWith(Entry, RowTest);
  B.SetInsertPoint(RowTest);
  B.SetCurrentDebugLocation(L.getStartLoc());
  PHINode *Row = B.CreatePHI(Ty, 2);
  B.CreateCondBr(B.CreateICmpSLT(Row, Rows), Column->getParent(), Exit);
  B.SetInsertPoint(NextRow);
  Row->addIncoming(Zero, Entry);
  Row->addIncoming(B.CreateNSWAdd(Row, One), NextRow);
  B.CreateBr(RowTest);

  // The old increment may be used in the body, so the column gets its own.
  SmallSetVector<User *, 8> Users(from_range, Column->users());
  auto *Test = cast<ICmpInst>(Copies[Flat.Test]);
  auto *Latch = cast<BasicBlock>(Copies[L.getLoopLatch()]);
  B.SetInsertPoint(Latch->getTerminator());
  Column->setIncomingValueForBlock(Latch, B.CreateNSWAdd(Column, One));
  B.SetInsertPoint(Test);
  Value *Position = B.CreateNSWAdd(B.CreateNSWMul(Row, Width), Column);
  for (User *U : Users) {
    if (divides(U, Column) && U->getOperand(1) == Width) {
      U->replaceAllUsesWith(match(U, m_IRem(m_Value(), m_Value())) ? Column
                                                                   : Row);
      cast<Instruction>(U)->eraseFromParent();
    } else if (U != Test) {
      U->replaceUsesOfWith(Column, Position);
    }
  }
  Test->setPredicate(ICmpInst::ICMP_SLT);
  Test->setOperand(1, Width);
}

bool weft::unflattenOneLoop(LoopInfo &Loops, const TargetLibraryInfo &TLI) {
  for (Loop *L : Loops.getLoopsInPreorder())
    if (std::optional<FlatLoop> Flat = matchFlatLoop(*L, TLI)) {
      unflatten(*L, *Flat);
      return true;
    }
  return false;
}
