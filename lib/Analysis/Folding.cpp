//===- Folding.cpp - Rounding that depends on unrolling -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (j = 0; j < 8; j++)
//     y[i][j] = x[i] + j * 0.1;
//
// LLVM unrolls this loop and rounds each constant product before the sum, where
// a rolled loop fuses the two. It also turns pow(x, 2) into x * x. Which bits
// plain clang gives then depends on its unroller, so Weft stays out.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Folding.h"

#include "weft/Analysis/MachineModel.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Refusal.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;
using namespace weft;

/// What LLVM unrolls in full at -O3, in instructions. It allows several times
/// as many to a very short loop.
static constexpr uint64_t UnrolledSize = 300, VeryShortTrips = 10,
                          VeryShortBonus = 4;
static constexpr uint64_t MostLanes = 16, MostInterleaved = 4;

static bool isConstantTable(const Value *Object) {
  if (const auto *Global = dyn_cast<GlobalVariable>(Object)) {
    GlobalStatus Uses;
    return Global->hasDefinitiveInitializer() &&
           (Global->isConstant() ||
            (Global->hasLocalLinkage() &&
             !GlobalStatus::analyzeGlobal(Global, Uses) &&
             Uses.StoredType <= GlobalStatus::InitializerStored));
  }
  return isa<AllocaInst>(Object) && any_of(Object->users(), [&](const User *U) {
           const auto *Copy = dyn_cast<MemCpyInst>(U);
           return Copy && isa<GlobalVariable>(Copy->getSource()) &&
                  isConstantTable(Copy->getSource());
         });
}

/// The loops whose unrolling would make all of \p Values constants; none if
/// they are constants already, or would never be.
static SmallVector<const Loop *> loopsThatFix(ArrayRef<const Value *> Values,
                                              const LoopInfo &LI) {
  SmallVector<const Loop *> Loops;
  SmallSetVector<const Value *, 16> Needed(Values.begin(), Values.end());
  for (size_t Next = 0; Next < Needed.size(); ++Next) {
    if (isa<Constant, AllocaInst>(Needed[Next]))
      continue;
    const auto *I = dyn_cast<Instruction>(Needed[Next]);
    const auto *Load = dyn_cast_or_null<LoadInst>(I);
    if (!I ||
        (Load ? !isConstantTable(getUnderlyingObject(Load->getPointerOperand()))
              : isa<CallBase>(I) && !I->getType()->isFloatingPointTy() &&
                    !isa<IntrinsicInst>(I)))
      return {};
    if (isa<PHINode>(I) && LI.isLoopHeader(I->getParent()))
      Loops.push_back(LI.getLoopFor(I->getParent()));
    Needed.insert_range(I->operand_values());
  }
  return Loops;
}

static bool isExactProduct(const Value *A, const Value *B) {
  const APFloat *Literal = nullptr;
  if (!PatternMatch::match(A, PatternMatch::m_APFloat(Literal)))
    return false;
  bool LosesBits = false;
  APFloat(*Literal).convert(APFloat::IEEEhalf(), APFloat::rmTowardZero,
                            &LosesBits);
  return Literal->getExactLog2Abs() != INT_MIN ||
         (!LosesBits && A->getType()->isDoubleTy() &&
          isa<SIToFPInst, UIToFPInst>(B));
}

/// Each set of operands which, once all are constants, changes the bits.
static SmallVector<SmallVector<const Value *, 3>>
findFolds(const CallInst &Call) {
  if (!isSlowOperation(Call) && Call.getIntrinsicID() != Intrinsic::fmuladd)
    return {};
  SmallVector<const Value *, 3> All(Call.args());
  if (Call.getIntrinsicID() == Intrinsic::fmuladd) {
    if (Call.hasAllowContract() || isExactProduct(All[0], All[1]) ||
        isExactProduct(All[1], All[0]))
      return {};
    // A constant product is rounded on its own, and three constants are fused.
    All.truncate(hasFma(*Call.getFunction()) ? 2 : 3);
    return {All};
  }
  StringRef Name = Call.getCalledFunction()->getName();
  if (Call.hasApproxFunc() || Name.contains("sqrt"))
    return {};
  if (Name.contains("pow") && All.size() == 2)
    return {{All[0]}, {All[1]}};
  // LLVM evaluates these in double.
  if (Call.getType()->isFloatTy())
    return {All};
  return {};
}

static bool mayBeVectorised(const Loop &L) {
  auto Prevents = [&](const Instruction &I) {
    return isa<PHINode>(I) ? I.getParent() == L.getHeader() &&
                                 I.getType()->isFloatingPointTy()
                           : isa<CallBase>(I) && !isa<IntrinsicInst>(I);
  };
  return L.isInnermost() && none_of(L.blocks(), [&](const BasicBlock *BB) {
           return any_of(*BB, Prevents);
         });
}

/// As a whole, or what remains of it after the vectors.
static bool mayBeUnrolled(const Loop &L, ScalarEvolution &SE) {
  uint64_t Trips = SE.getSmallConstantMaxTripCount(&L), Size = 0;
  if (Trips == 0)
    return false;
  // A loop that has not been rotated runs its header once more.
  Trips -= !L.isRotatedForm();
  for (const BasicBlock *BB : L.blocks())
    Size += count_if(*BB, [&](const Instruction &I) {
      return !isa<PHINode, GetElementPtrInst, CastInst, BranchInst>(I) &&
             !I.isLifetimeStartOrEnd() && !L.hasLoopInvariantOperands(&I);
    });
  if (mayBeVectorised(L))
    return Trips * Size <= UnrolledSize * MostLanes ||
           (Trips % (MostLanes * MostInterleaved) != 0 &&
            SE.getSmallConstantTripCount(&L) != 0);
  return Trips * Size <=
         UnrolledSize * (Trips <= VeryShortTrips ? VeryShortBonus : 1);
}

Error weft::screenFolding(const Loop &Nest, const FunctionAnalyses &FA) {
  SmallVector<std::pair<const CallInst *, SmallVector<const Loop *>>> Suspects;
  for (const BasicBlock *BB : Nest.blocks())
    for (const Instruction &I : *BB)
      if (const auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->getCalledFunction())
        for (const auto &Operands : findFolds(*Call))
          if (auto Loops = loopsThatFix(Operands, FA.LI); !Loops.empty())
            Suspects.emplace_back(Call, std::move(Loops));
  if (Suspects.empty())
    return Error::success();

  Function &F = *Nest.getHeader()->getParent();
  TargetLibraryInfo TLI = FA.TLI;
  AssumptionCache Assumed(F);
  ScalarEvolution SE(F, TLI, Assumed, FA.DT, FA.LI);
  for (const auto &[Call, Loops] : Suspects)
    if (all_of(Loops, [&](const Loop *L) { return mayBeUnrolled(*L, SE); }))
      return refuse(Reason::UnrolledRounding, Call,
                    Call->getIntrinsicID() == Intrinsic::fmuladd
                        ? "a multiply-add"
                        : "a call of libm");
  return Error::success();
}
