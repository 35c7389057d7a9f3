//===- Folding.cpp - Rounding that depends on constants -------------------===//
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

#include "weft/Analysis/Operations.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;
using namespace weft;

/// What LLVM unrolls in full at -O3, in instructions. It allows several times
/// as many to a very short loop.
static constexpr uint64_t UnrolledSize = 300, VeryShortTrips = 10,
                          VeryShortBonus = 4;
static constexpr uint64_t MostInterleaved = 4;
/// A larger local array stays in memory.
static constexpr uint64_t LocalTableBytes = 1024;

static SmallVector<const CallBase *> callsOf(const Function &F) {
  SmallVector<const CallBase *> Calls;
  for (const User *U : F.users())
    if (const auto *Call = dyn_cast<CallBase>(U);
        Call && Call->getCalledFunction() == &F)
      Calls.push_back(Call);
  return Calls;
}

static bool isConstantTable(const Value *Object) {
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  GlobalStatus Uses;
  return Global && Global->hasDefinitiveInitializer() &&
         (Global->isConstant() ||
          (Global->hasLocalLinkage() &&
           !GlobalStatus::analyzeGlobal(Global, Uses) &&
           Uses.StoredType <= GlobalStatus::InitializerStored));
}

static bool mayGetConstant(const Function &F, unsigned Position) {
  return (!F.hasFnAttribute(Attribute::NoInline) || F.hasLocalLinkage()) &&
         any_of(callsOf(F), [&](const CallBase *Call) {
           const Value *Given = Call->getArgOperand(Position);
           return isa<ConstantFP, ConstantInt>(Given) ||
                  isConstantTable(getUnderlyingObject(Given));
         });
}

using ValueSet = SmallSetVector<const Value *, 16>;

/// Adds what is put into \p Array to \p Needed. Fails if that is not known.
static bool addContents(const AllocaInst &Array, ValueSet &Needed) {
  std::optional<TypeSize> Bytes =
      Array.getAllocationSize(Array.getDataLayout());
  bool IsFilled = false;
  for (SmallVector<const User *> Users(Array.users()); !Users.empty();) {
    const User *U = Users.pop_back_val();
    if (isa<GetElementPtrInst>(U)) {
      append_range(Users, U->users());
    } else if (const auto *Store = dyn_cast<StoreInst>(U)) {
      IsFilled = true;
      Needed.insert(Store->getValueOperand());
    } else if (const auto *Copy = dyn_cast<MemCpyInst>(U)) {
      if (Copy->getSource() == &Array)
        continue;
      IsFilled |= isConstantTable(Copy->getSource());
      Needed.insert(Copy->getSource());
    }
  }
  return IsFilled && Bytes && Bytes->getKnownMinValue() <= LocalTableBytes;
}

/// The loops whose unrolling would make all of \p Values constants; none if
/// they are constants already, or would never be.
static SmallVector<const Loop *> loopsThatFix(ArrayRef<const Value *> Values,
                                              const LoopInfo &LI,
                                              const Function &Original) {
  SmallVector<const Loop *> Loops;
  ValueSet Needed(Values.begin(), Values.end());
  auto MayBeConstant = [&](const Value *V) {
    if (const auto *Given = dyn_cast<Argument>(V))
      return mayGetConstant(Original, Given->getArgNo());
    if (const auto *Array = dyn_cast<AllocaInst>(V))
      return addContents(*Array, Needed);
    if (const auto *Load = dyn_cast<LoadInst>(V)) {
      const Value *Object = getUnderlyingObject(Load->getPointerOperand());
      return isa<Argument, AllocaInst>(Object) || isConstantTable(Object);
    }
    return !isa<CallBase>(V) || isa<IntrinsicInst>(V) ||
           V->getType()->isFloatingPointTy();
  };
  for (size_t Next = 0; Next < Needed.size(); ++Next) {
    if (!MayBeConstant(Needed[Next]))
      return {};
    const auto *I = dyn_cast<Instruction>(Needed[Next]);
    if (!I)
      continue;
    if (isa<PHINode>(I) && LI.isLoopHeader(I->getParent()))
      Loops.push_back(LI.getLoopFor(I->getParent()));
    Needed.insert_range(I->operand_values());
  }
  return Loops;
}

/// Adds to \p Needed what must be zero or a power of two, for \p V to be one.
static bool addPowersOfTwo(const Value *V, ValueSet &Needed) {
  if (const auto *Real = dyn_cast<ConstantFP>(V))
    return Real->isZero() || Real->getValueAPF().getExactLog2Abs() != INT_MIN;
  if (const auto *Whole = dyn_cast<ConstantInt>(V))
    return Whole->isZero() || Whole->getValue().abs().isPowerOf2();
  if (const auto *Array = dyn_cast<AllocaInst>(V))
    return addContents(*Array, Needed);
  if (isConstantTable(V))
    Needed.insert(cast<GlobalVariable>(V)->getInitializer());
  else if (const auto *Data = dyn_cast<ConstantDataSequential>(V))
    for (uint64_t Index : seq(Data->getNumElements()))
      Needed.insert(Data->getElementAsConstant(Index));
  else if (const auto *Load = dyn_cast<LoadInst>(V))
    Needed.insert(getUnderlyingObject(Load->getPointerOperand()));
  else if (isa<ConstantAggregate, SelectInst, PHINode, UnaryOperator,
               SIToFPInst, SExtInst, FPExtInst>(V) ||
           Operator::getOpcode(V) == Instruction::FMul)
    Needed.insert_range(
        drop_begin(cast<User>(V)->operand_values(), isa<SelectInst>(V)));
  else
    return isa<ConstantAggregateZero>(V);
  return true;
}

/// Such as the signs of an element's corners.
static bool isAlwaysPowerOfTwo(const Value *V) {
  ValueSet Needed;
  Needed.insert(V);
  for (size_t Next = 0; Next < Needed.size(); ++Next)
    if (!addPowersOfTwo(Needed[Next], Needed))
      return false;
  return true;
}

static bool isExactProduct(const Value *A, const Value *B) {
  if (isAlwaysPowerOfTwo(A))
    return true;
  auto IsInteger = [](const Value *V) {
    return V->getType()->isDoubleTy() && isa<SIToFPInst, UIToFPInst>(V);
  };
  const APFloat *Literal = nullptr;
  if (!PatternMatch::match(A, PatternMatch::m_APFloat(Literal)))
    return IsInteger(A) && IsInteger(B);
  bool LosesBits = false;
  APFloat(*Literal).convert(APFloat::IEEEhalf(), APFloat::rmTowardZero,
                            &LosesBits);
  return !LosesBits && IsInteger(B);
}

// A constant product is rounded on its own, and three constants are fused.
unsigned weft::countFoldedOperands(const CallInst &MultiplyAdd) {
  return hasFma(*MultiplyAdd.getFunction()) ? 2 : 3;
}

/// Each set of operands which, once all are constants, changes the bits.
static SmallVector<SmallVector<const Value *, 3>>
findFolds(const CallInst &Call) {
  if (!Call.getCalledFunction() ||
      (!isSlowOperation(Call) && Call.getIntrinsicID() != Intrinsic::fmuladd))
    return {};
  SmallVector<const Value *, 3> All(Call.args());
  if (Call.getIntrinsicID() == Intrinsic::fmuladd) {
    if (Call.hasAllowContract() || isExactProduct(All[0], All[1]) ||
        isExactProduct(All[1], All[0]))
      return {};
    All.truncate(countFoldedOperands(Call));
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
static bool mayBeUnrolled(const Loop &L, ScalarEvolution &SE, uint64_t Lanes) {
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
    return Trips * Size <= UnrolledSize * Lanes ||
           (Trips % (Lanes * MostInterleaved) != 0 &&
            SE.getSmallConstantTripCount(&L) != 0);
  return Trips * Size <=
         UnrolledSize * (Trips <= VeryShortTrips ? VeryShortBonus : 1);
}

static std::string describe(const CallInst &Call) {
  return Call.getIntrinsicID() == Intrinsic::fmuladd ? "a multiply-add"
                                                     : "a call of libm";
}

Error weft::screenFolding(const Loop &Nest, const FunctionAnalyses &FA,
                          const Function &Original,
                          const MachineModel &Machine) {
  SmallVector<std::pair<const CallInst *, SmallVector<const Loop *>>> Suspects;
  for (const BasicBlock *BB : Nest.blocks())
    for (const Instruction &I : *BB)
      if (const auto *Call = dyn_cast<CallInst>(&I))
        for (const auto &Operands : findFolds(*Call))
          if (auto Loops = loopsThatFix(Operands, FA.LI, Original);
              !Loops.empty())
            Suspects.emplace_back(Call, std::move(Loops));
  if (Suspects.empty())
    return Error::success();

  Function &F = *Nest.getHeader()->getParent();
  TargetLibraryInfo TLI = FA.TLI;
  AssumptionCache Assumed(F);
  ScalarEvolution SE(F, TLI, Assumed, FA.DT, FA.LI);
  for (const auto &[Call, Loops] : Suspects) {
    uint64_t Lanes = std::max(
        8 * Machine.VectorBytes / Call->getType()->getScalarSizeInBits(), 1U);
    if (all_of(Loops,
               [&](const Loop *L) { return mayBeUnrolled(*L, SE, Lanes); }))
      return refuse(Reason::UnrolledRounding, Call, describe(*Call));
  }
  return Error::success();
}

/// What \p V becomes if its function is inlined at \p Site; null if no
/// constant.
static Constant *evaluateAt(const Value *V, const CallBase &Site,
                            unsigned Depth = 0) {
  constexpr unsigned MostDepth = 6;
  if (const auto *Given = dyn_cast<Argument>(V))
    V = Site.getArgOperand(Given->getArgNo());
  else if (const auto *I = dyn_cast<Instruction>(V);
           I && Depth < MostDepth &&
           isa<BinaryOperator, UnaryOperator, CastInst>(I)) {
    auto Operands = map_to_vector(I->operand_values(), [&](const Value *Own) {
      return evaluateAt(Own, Site, Depth + 1);
    });
    return is_contained(Operands, nullptr)
               ? nullptr
               : ConstantFoldInstOperands(I, Operands, I->getDataLayout());
  }
  return dyn_cast<Constant>(const_cast<Value *>(V));
}

static bool foldsAt(const CallInst &Call, const CallBase &Site) {
  auto Known = map_to_vector(Call.args(), [&](const Value *V) {
    return dyn_cast_or_null<ConstantFP>(evaluateAt(V, Site));
  });
  auto IsNew = [&](unsigned N) {
    return Known[N] && !isa<Constant>(Call.getArgOperand(N));
  };
  if (Call.getIntrinsicID() != Intrinsic::fmuladd)
    return Call.getCalledFunction()->getName().contains("pow") &&
           Known.size() == 2 && IsNew(1) &&
           any_of(RewrittenExponents,
                  [&](double Own) { return Known[1]->isExactlyValue(Own); });
  if (!Known[0] || !Known[1] || !(IsNew(0) || IsNew(1)))
    return false;
  APFloat Product = Known[0]->getValueAPF();
  return Product.multiply(Known[1]->getValueAPF(),
                          APFloat::rmNearestTiesToEven) != APFloat::opOK &&
         hasFma(*Call.getFunction()) != (Known[2] != nullptr);
}

std::optional<Refusal> weft::screenConstantArguments(const Function &F,
                                                     const LoopInfo &LI) {
  // Both builds then see the same constants, and the guard takes care of them.
  if (F.hasFnAttribute(Attribute::NoInline) ||
      (F.hasLocalLinkage() && F.hasOneUse()))
    return std::nullopt;
  SmallVector<const CallBase *> Sites = callsOf(F);
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallInst>(&I);
        Call && LI.getLoopFor(I.getParent()) && !findFolds(*Call).empty() &&
        any_of(Sites,
               [&](const CallBase *Site) { return foldsAt(*Call, *Site); }))
      return Refusal(Reason::ConstantArgument, I.getDebugLoc(),
                     describe(*Call));
  return std::nullopt;
}
