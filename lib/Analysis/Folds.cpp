//===- Folds.cpp - Updates of an array whose order is free ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   h[key[i]]++;                  y[col[k]] += a[k] * x[i];
//   m[b] = max(m[b], v);          if (v < m[b]) m[b] = v;
//
// Each access to the array must belong to such an update, all with one
// operation, and nothing else may see an old value.
//
//===----------------------------------------------------------------------===//

#include "OpaqueTasklet.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

namespace {
/// Builds a fold from its steps.
class FoldBuilder {
public:
  explicit FoldBuilder(Type *Ty) : Ty(Ty) {}

  bool hasFoldableType() const {
    return Ty->isFloatTy() || Ty->isDoubleTy() ||
           (Ty->isIntegerTy() &&
            is_contained({8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth()));
  }
  /// Whether \p I combines an operand that \p IsSoFar accepts with others.
  bool addStep(Instruction &I, function_ref<bool(Value *)> IsSoFar);
  bool combineBy(Fold::Kind K, unsigned Operation, Constant *Identity);

  Type *Ty;
  Fold Found;
};

/// The loads and the arithmetic that lead to one store.
class UpdateMatcher : FoldBuilder {
public:
  /// \p Loads are the array's since the store before \p Store.
  UpdateMatcher(ArrayRef<Instruction *> Loads, StoreInst &Store)
      : FoldBuilder(Store.getValueOperand()->getType()), Loads(Loads),
        Store(Store) {}

  std::optional<Fold> match();

private:
  bool isOld(const Value *V) const { return is_contained(Loads, V); }
  bool matchChain(Value *V, unsigned Fuel = 8);
  bool matchChoice(Value *Condition, Value *New, bool TakesIfTrue);
  bool matchGuardedStore();

  ArrayRef<Instruction *> Loads;
  StoreInst &Store;
};
} // namespace

/// A value that loses against every other.
static Constant *worstValue(Type *Ty, bool IsMaximum, const Instruction &I) {
  const fltSemantics &Format = Ty->getFltSemantics();
  return ConstantFP::get(Ty, I.hasNoInfs()
                                 ? APFloat::getLargest(Format, IsMaximum)
                                 : APFloat::getInf(Format, IsMaximum));
}

bool FoldBuilder::combineBy(Fold::Kind K, unsigned Operation,
                            Constant *Identity) {
  if (Found.Identity)
    return Found.K == K && Found.Operation == Operation;
  Found.K = K;
  Found.Operation = Operation;
  Found.Identity = Identity;
  return true;
}

bool FoldBuilder::addStep(Instruction &Step,
                          function_ref<bool(Value *)> IsSoFar) {
  Instruction *I = &Step;
  auto Through = [&](std::initializer_list<unsigned> Operands) {
    if (none_of(Operands,
                [&](unsigned N) { return IsSoFar(I->getOperand(N)); }))
      return false;
    Found.Arithmetic.push_back(I);
    return true;
  };
  auto ByOperator = [&](unsigned Opcode) {
    return combineBy(Fold::Binary, Opcode,
                     ConstantExpr::getBinOpIdentity(Opcode, Ty));
  };
  // An integer may be updated in a wider type, since its low bits decide.
  if (isa<TruncInst, ZExtInst, SExtInst>(I))
    return I->getType()->getScalarSizeInBits() >= Ty->getScalarSizeInBits() &&
           Through({0});
  if (I->getOpcode() == Instruction::Sub)
    return Through({0}) && ByOperator(Instruction::Add);
  if (I->getOpcode() == Instruction::FSub)
    return Through({0}) && ByOperator(Instruction::FAdd);
  if (isa<BinaryOperator>(I))
    return I->isCommutative() && Through({0, 1}) && ByOperator(I->getOpcode());

  const auto *Call = dyn_cast<IntrinsicInst>(I);
  if (!Call || Call->getType() != Ty)
    return false;
  Intrinsic::ID Id = Call->getIntrinsicID();
  if (Id == Intrinsic::fmuladd)
    return Through({2}) && ByOperator(Instruction::FAdd);
  if (isa<MinMaxIntrinsic>(Call))
    return Through({0, 1}) &&
           combineBy(Fold::Extreme, Id,
                     ConstantExpr::getIntrinsicIdentity(Id, Ty));
  return (Id == Intrinsic::minnum || Id == Intrinsic::maxnum) &&
         Through({0, 1}) &&
         combineBy(Fold::Extreme, Id,
                   I->hasNoNaNs() ? worstValue(Ty, Id == Intrinsic::maxnum, *I)
                                  : ConstantFP::getQNaN(Ty));
}

/// Whether \p V is an old value, combined any number of times with others.
bool UpdateMatcher::matchChain(Value *V, unsigned Fuel) {
  auto *I = dyn_cast<Instruction>(V);
  return I && Fuel > 0 && I->hasOneUse() &&
         (isOld(I) || addStep(*I, [&](Value *Operand) {
            return matchChain(Operand, Fuel - 1);
          }));
}

/// The element becomes \p New if \p Condition is \p TakesIfTrue.
bool UpdateMatcher::matchChoice(Value *Condition, Value *New,
                                bool TakesIfTrue) {
  auto *Compare = dyn_cast<CmpInst>(Condition);
  if (!Compare || !Compare->hasOneUse() || isOld(New))
    return false;
  bool NewIsFirst = Compare->getOperand(0) == New;
  if (Compare->getOperand(!NewIsFirst) != New ||
      !isOld(Compare->getOperand(NewIsFirst)))
    return false;
  CmpInst::Predicate Takes =
      TakesIfTrue ? Compare->getPredicate() : Compare->getInversePredicate();
  Takes = NewIsFirst ? Takes : CmpInst::getSwappedPredicate(Takes);
  Found.Arithmetic.push_back(Compare);
  if (Ty->isIntegerTy()) {
    if (ICmpInst::isEquality(Takes))
      return false;
    bool IsMaximum = ICmpInst::isGT(Takes) || ICmpInst::isGE(Takes);
    Intrinsic::ID Id = CmpInst::isSigned(Takes)
                           ? (IsMaximum ? Intrinsic::smax : Intrinsic::smin)
                           : (IsMaximum ? Intrinsic::umax : Intrinsic::umin);
    return combineBy(Fold::Extreme, Id,
                     ConstantExpr::getIntrinsicIdentity(Id, Ty));
  }
  // Where a NaN is taken, it makes the element forget all before.
  if (Compare->hasNoNaNs())
    Takes = CmpInst::getOrderedPredicate(Takes);
  bool IsMaximum = Takes == CmpInst::FCMP_OGT || Takes == CmpInst::FCMP_OGE;
  return (IsMaximum || Takes == CmpInst::FCMP_OLT ||
          Takes == CmpInst::FCMP_OLE) &&
         combineBy(Fold::Best, Takes, worstValue(Ty, IsMaximum, *Compare));
}

/// The store is all that a comparison with the old value decides.
bool UpdateMatcher::matchGuardedStore() {
  BasicBlock *Then = Store.getParent(), *Test = Then->getSinglePredecessor();
  BasicBlock *After = Then->getSingleSuccessor();
  auto *Branch = Test ? dyn_cast<BranchInst>(Test->getTerminator()) : nullptr;
  if (!Branch || !Branch->isConditional() || !After || Then->size() != 2 ||
      Test != Loads.front()->getParent())
    return false;
  bool TakesIfTrue = Branch->getSuccessor(0) == Then;
  BasicBlock *Else = Branch->getSuccessor(TakesIfTrue ? 1 : 0);
  return Else->size() == 1 && Else->getSingleSuccessor() == After &&
         all_of(After->phis(),
                [&](const PHINode &Phi) {
                  return Phi.getIncomingValueForBlock(Then) ==
                         Phi.getIncomingValueForBlock(Else);
                }) &&
         matchChoice(Branch->getCondition(), Store.getValueOperand(),
                     TakesIfTrue);
}

std::optional<Fold> UpdateMatcher::match() {
  uint64_t Bytes = Ty->getPrimitiveSizeInBits() / 8;
  if (Loads.empty() || !hasFoldableType() || Store.getAlign() < Bytes ||
      any_of(Loads, [&](const Instruction *Load) {
        return getLoadStorePointerOperand(Load) != Store.getPointerOperand() ||
               Load->getType() != Ty ||
               Load->getParent() != Loads.front()->getParent();
      }))
    return std::nullopt;

  Value *Stored = Store.getValueOperand();
  bool Matches;
  if (Loads.front()->getParent() != Store.getParent()) {
    Matches = matchGuardedStore();
  } else if (auto *Choice = dyn_cast<SelectInst>(Stored)) {
    bool TakesIfTrue = isOld(Choice->getFalseValue());
    Found.Arithmetic.push_back(Choice);
    Matches = Choice->hasOneUse() &&
              (TakesIfTrue || isOld(Choice->getTrueValue())) &&
              matchChoice(Choice->getCondition(),
                          Choice->getOperand(TakesIfTrue ? 1 : 2), TakesIfTrue);
  } else {
    Matches = Loads.size() == 1 && matchChain(Stored) && Found.Identity;
  }
  if (!Matches || any_of(Loads, [&](const Instruction *Load) {
        return any_of(Load->users(), [&](const User *U) {
          return !is_contained(Found.Arithmetic, U);
        });
      }))
    return std::nullopt;
  Found.Updates.emplace_back(Loads).push_back(&Store);
  return Found;
}

/// The last pointer on the way to \p Pointer that the nest does not change.
static Value *baseOf(const OpaqueDraft &D, Value *Pointer) {
  while (!D.Flow.Fixed.get(Pointer) && isa<GetElementPtrInst>(Pointer))
    Pointer = cast<GetElementPtrInst>(Pointer)->getPointerOperand();
  Value *Root = D.Flow.Fixed.get(Pointer);
  return Root ? Root : D.Flow.Fixed.get(D.objectsOf(Pointer).front());
}

std::optional<Fold> weft::matchFold(const OpaqueDraft &D,
                                    ArrayRef<Instruction *> Accesses) {
  std::optional<Fold> All;
  while (!Accesses.empty()) {
    ArrayRef<Instruction *> Loads = Accesses.take_while(IsaPred<LoadInst>);
    if (Loads.size() == Accesses.size())
      return std::nullopt;
    auto &Store = *cast<StoreInst>(Accesses[Loads.size()]);
    Accesses = Accesses.drop_front(Loads.size() + 1);
    std::optional<Fold> One = UpdateMatcher(Loads, Store).match();
    // The distance between two arrays is no property of the problem.
    if (!One || D.objectsOf(Store.getPointerOperand()).size() != 1)
      return std::nullopt;
    if (!All) {
      All = std::move(One);
      All->Base = baseOf(D, Store.getPointerOperand());
      continue;
    }
    if (std::tie(All->K, All->Operation, All->Identity) !=
        std::tie(One->K, One->Operation, One->Identity))
      return std::nullopt;
    append_range(All->Updates, One->Updates);
    append_range(All->Arithmetic, One->Arithmetic);
  }
  return All && All->Base ? All : std::nullopt;
}

std::optional<Fold> weft::matchFold(const OpaqueDraft &D,
                                    const OpaqueBody::Scalar &S) {
  SetVector<Value *> SoFar;
  SoFar.insert(S.Phi);
  for (size_t N = 0; N < SoFar.size(); ++N)
    for (User *U : SoFar[N]->users())
      if (D.R.Nest.contains(cast<Instruction>(U)))
        SoFar.insert(U);
  auto IsSoFar = [&](Value *V) { return SoFar.contains(V); };
  FoldBuilder Steps(S.Phi->getType());
  auto Continues = [&](Value *V) {
    auto &I = *cast<Instruction>(V);
    if (isa<PHINode>(I))
      return I.getParent() != S.Phi->getParent() &&
             all_of(I.operands(), IsSoFar);
    if (isa<SelectInst>(I))
      return !IsSoFar(I.getOperand(0)) &&
             all_of(drop_begin(I.operands()), IsSoFar);
    return count_if(I.operands(), IsSoFar) == 1 && Steps.addStep(I, IsSoFar);
  };
  if (!Steps.hasFoldableType() || !IsSoFar(S.Next) ||
      !all_of(drop_begin(SoFar), Continues) || !Steps.Found.Identity)
    return std::nullopt;
  return Steps.Found;
}
