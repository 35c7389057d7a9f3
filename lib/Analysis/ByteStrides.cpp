//===- ByteStrides.cpp - Strides that are counted in bytes ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ByteStrides.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// From base_addr to dim[0].sm in the CFI_cdesc_t of ISO_Fortran_binding.h.
static constexpr int64_t FirstStrideOffset = 40;

/// The object that the 64-bit \p V is loaded from, or null, and where in it.
static std::pair<const Value *, int64_t> fieldOf(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  if (!Load || !(V->getType()->isIntegerTy(64) || V->getType()->isPointerTy()))
    return {};
  int64_t Offset = 0;
  const Value *Object = GetPointerBaseWithConstantOffset(
      Load->getPointerOperand(), Offset, Load->getDataLayout());
  return {Object, Offset};
}

/// In a descriptor, a stride comes after the bounds that it is multiplied by.
std::optional<Symbol> ByteStrides::strideIn(const Monomial &Term,
                                            bool MustBeLoaded) const {
  std::optional<Symbol> Best;
  int64_t BestOffset = -1;
  for (Symbol S : Term) {
    if (S.varies())
      continue;
    auto [Object, Offset] = fieldOf(R.Inputs[S.Index]);
    if ((Object || !MustBeLoaded) && Offset > BestOffset) {
      Best = S;
      BestOffset = Offset;
    }
  }
  return Best;
}

static bool testsField(const Value *Condition, const Value *Field) {
  const Value *A, *B;
  if (match(Condition, m_LogicalAnd(m_Value(A), m_Value(B))))
    return testsField(A, Field) || testsField(B, Field);
  return match(Condition, m_ICmp(m_Value(A), m_Value())) &&
         fieldOf(A) == fieldOf(Field);
}

bool ByteStrides::isLikelyContiguous(const Value *Stride,
                                     const Value *Base) const {
  auto [Descriptor, Offset] = fieldOf(Stride);
  if (!Base || !Descriptor ||
      fieldOf(getUnderlyingObject(Base)) !=
          std::pair(Descriptor, Offset - FirstStrideOffset))
    return false;
  // If a test of the stride has failed, this is the version for the others.
  BasicBlock *Header = R.Nest.getHeader();
  std::optional<DominatorTree> DT;
  return none_of(*Header->getParent(), [&](const BasicBlock &BB) {
    const auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
    if (!Branch || Branch->isUnconditional() || R.Nest.contains(&BB) ||
        !testsField(Branch->getCondition(), Stride))
      return false;
    if (!DT)
      DT.emplace(*Header->getParent());
    return DT->dominates(BasicBlockEdge(&BB, Branch->getSuccessor(1)), Header);
  });
}

Polynomial ByteStrides::elementsOf(Symbol Stride, int64_t Size,
                                   const Value *Base) {
  auto [It, IsNew] = Elements.try_emplace({Stride, Size}, 1);
  Value *Bytes = R.Inputs[Stride.Index];
  if (!IsNew || isLikelyContiguous(Bytes, Base))
    return It->second;
  Instruction *Before = R.Nest.isLoopInvariant(Bytes)
                            ? R.Nest.getLoopPreheader()->getTerminator()
                            : cast<Instruction>(Bytes)->getNextNode();
  Value *Quotient = BinaryOperator::CreateAShr(
      Bytes, ConstantInt::get(Bytes->getType(), Log2_64(Size)), "",
      Before->getIterator());
  return It->second = R.parameter(Fixed.get(Quotient));
}

std::optional<Polynomial> ByteStrides::inElements(Polynomial Bytes,
                                                  int64_t Size,
                                                  const Value *Base,
                                                  const BasicBlock *Use) {
  // The terms that vary show best which parameters are strides.
  SmallVector<Symbol> Strides;
  for (bool Varies : {true, false})
    for (const auto &[Term, Factor] : Bytes.terms()) {
      if (Factor % Size == 0 ||
          (!Term.empty() && Term.back().varies()) != Varies ||
          any_of(Term, [&](Symbol S) { return is_contained(Strides, S); }))
        continue;
      std::optional<Symbol> Stride = strideIn(Term, !Base || !Varies);
      if (!Stride || !isPowerOf2_64(Size) ||
          R.Inputs[Stride->Index]->getType()->getIntegerBitWidth() < 32)
        return std::nullopt;
      Strides.push_back(*Stride);
    }
  for (Symbol Stride : Strides) {
    Polynomial Whole = elementsOf(Stride, Size, Base) * Size;
    Bytes = Bytes.substitute(Stride, Whole);
    if (std::pair Rest(Use, Whole - Stride); !is_contained(Remainders, Rest))
      Remainders.push_back(Rest);
  }
  auto [Offset, Misaligned] = Bytes.divide(Size);
  return Misaligned.isZero() ? std::optional(Offset) : std::nullopt;
}

void ByteStrides::record(
    function_ref<isl::set(const BasicBlock *)> DomainOf) const {
  for (const auto &[Block, Remainder] : Remainders) {
    isl::set OneIfRun =
        withRank(withRank(DomainOf(Block), 0), 1).fix_si(isl::dim::set, 0, 1);
    R.Assumed.Indices.push_back({{{Remainder}, {boundingBox(OneIfRun)}}, 0, 0});
  }
}

/// Collects the constants of a conjunction of tests for equality.
static bool isTestForSizes(const Value *V, SmallVectorImpl<uint64_t> &Sizes) {
  const Value *A, *B;
  if (match(V, m_LogicalAnd(m_Value(A), m_Value(B))))
    return isTestForSizes(A, Sizes) && isTestForSizes(B, Sizes);
  return match(V, m_SpecificICmp(ICmpInst::ICMP_EQ, m_Value(),
                                 m_ConstantInt(Sizes.emplace_back())));
}

bool weft::choosesContiguousVersion(const BranchInst &Branch, const Loop &Nest,
                                    const DominatorTree &DT) {
  SmallVector<uint64_t> Sizes;
  if (!isTestForSizes(Branch.getCondition(), Sizes))
    return false;
  auto StepsInBytes = [&](const Instruction &I) {
    const auto *GEP =
        dyn_cast_or_null<GetElementPtrInst>(getLoadStorePointerOperand(&I));
    if (!GEP || !GEP->getSourceElementType()->isIntegerTy(8) ||
        GEP->hasAllConstantIndices())
      return false;
    uint64_t Size = I.getDataLayout()
                        .getTypeAllocSize(getLoadStoreType(&I))
                        .getKnownMinValue();
    return Size > 1 && is_contained(Sizes, Size);
  };
  return any_of(Nest.blocks(), [&](const BasicBlock *BB) {
    return DT.dominates(Branch.getSuccessor(1), BB) &&
           any_of(*BB, StepsInBytes);
  });
}
