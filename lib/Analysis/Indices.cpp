//===- Indices.cpp - Integers and addresses as polynomials ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Indices.h"

#include "weft/Analysis/LocalAllocations.h"
#include "weft/Analysis/SourceNames.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

static constexpr unsigned MaxTerms = 32;
static constexpr unsigned MaxPieces = 8;

unsigned Indices::depthOf(const BasicBlock *BB) const {
  unsigned Depth = 0;
  for (const Loop *L = LI.getLoopFor(BB); L; L = L->getParentLoop())
    if (auto It = Loops.find(L); It != Loops.end())
      Depth += It->second.Iterators;
  return Depth;
}

/// Another region may replace that loop, and it yields only the values that are
/// used outside it now. So such a value cannot be taken apart.
bool Indices::isInOtherLoop(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  const Loop *Own = I ? LI.getLoopFor(I->getParent()) : nullptr;
  return Own && !R.Nest.contains(Own) && !Own->contains(&R.Nest);
}

std::optional<Polynomial> Indices::bits(Value *V, const BasicBlock *Use) {
  return tentatively([&]() -> MaybePolynomial {
    MaybeIndex X = evaluate(V, Use);
    return X && !X->Base ? MaybePolynomial(X->Value) : std::nullopt;
  });
}

std::optional<Address> Indices::address(Value *Pointer, const BasicBlock *Use) {
  return tentatively([&]() -> std::optional<Address> {
    MaybeIndex X = evaluate(Pointer, Use);
    if (!X || !X->Value.isLinearInIterators())
      return std::nullopt;
    return Address{X->Base, X->Value};
  });
}

std::optional<isl::set> Indices::condition(Value *Condition,
                                           const BasicBlock *Use) {
  return tentatively([&] { return holds(Condition, Use); });
}

std::optional<Polynomial> Indices::slack(ICmpInst &Compare, bool Outcome,
                                         const BasicBlock *Use) {
  return tentatively([&]() -> MaybePolynomial {
    if (Compare.isEquality() || isInOtherLoop(&Compare))
      return std::nullopt;
    MaybePolynomial X = difference(Compare, Use);
    if (!X || !X->isLinearInIterators())
      return std::nullopt;
    CmpInst::Predicate Order =
        Outcome ? Compare.getPredicate() : Compare.getInversePredicate();
    bool Rises = ICmpInst::isLT(Order) || ICmpInst::isLE(Order);
    return *X * (Rises ? -1 : 1) - int64_t(CmpInst::isStrictPredicate(Order));
  });
}

Indices::MaybeIndex Indices::evaluate(Value *V, const BasicBlock *Use) {
  Type *Ty = V->getType();
  bool IsInteger = Ty->isIntegerTy() && Ty->getIntegerBitWidth() > 1 &&
                   Ty->getIntegerBitWidth() <= 64;
  bool IsPointer = Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0;
  if (Fuel == 0 || !(IsInteger || IsPointer))
    return std::nullopt;
  --Fuel;
  if (auto *C = dyn_cast<ConstantInt>(V);
      C && C->getValue().isSignedIntN(Region::ParameterBits))
    return Index{C->getSExtValue(), true};

  Value *Invariant = Fixed.get(V);
  auto *I = dyn_cast<Instruction>(V);
  // An invariant may be used where its own block does not run.
  const BasicBlock *At = Invariant ? Use : I->getParent();
  MaybeIndex X;
  if (auto It = Inductions.find(V); It != Inductions.end())
    X = It->second;
  else if (auto *Phi = dyn_cast<PHINode>(V);
           Phi && !Invariant && Phi->getNumIncomingValues() == 1)
    X = evaluate(Phi->getIncomingValue(0), At);
  else if (isInOtherLoop(V))
    X = std::nullopt;
  else if (IsPointer)
    X = evaluatePointer(V, At);
  else if (I)
    X = evaluateInteger(*I, At);

  if (X && X->Value.fitsIn(Region::ParameterBits) &&
      X->Value.terms().size() <= MaxTerms)
    return Invariant ? X : afterLoops(*X, At, Use);
  if (!Invariant && FollowsRows && IsPointer && isa<LoadInst>(V))
    return Index{0, true, V};
  if (!Invariant)
    return std::nullopt;
  if (IsInteger)
    return Index{R.parameter(Invariant), true};
  return Index{0, true, Invariant};
}

Indices::MaybeIndex Indices::evaluateInteger(Instruction &I,
                                             const BasicBlock *At) {
  bool IsInvariant = Fixed.get(&I);
  Value *A, *B;
  const APInt *Shift;
  auto Combine = [&](auto Apply) -> MaybeIndex {
    MaybeIndex X = evaluate(A, At), Y = X ? evaluate(B, At) : std::nullopt;
    if (!X || !Y)
      return std::nullopt;
    bool NoWrap = isa<PossiblyDisjointInst>(I) ||
                  (isa<OverflowingBinaryOperator>(I) && I.hasNoSignedWrap());
    return Index{Apply(X->Value, Y->Value), NoWrap && X->IsExact && Y->IsExact};
  };
  if (match(&I, m_AddLike(m_Value(A), m_Value(B))))
    return Combine(std::plus<>());
  if (match(&I, m_Sub(m_Value(A), m_Value(B))))
    return Combine(std::minus<>());
  if (match(&I, m_Mul(m_Value(A), m_Value(B))))
    return Combine(std::multiplies<>());
  if (match(&I, m_Xor(m_Value(A), m_CombineAnd(m_AllOnes(), m_Value(B)))))
    return Combine([](auto &X, auto &MinusOne) { return MinusOne - X; });
  if (match(&I, m_Shl(m_Value(A), m_CombineAnd(m_APInt(Shift), m_Value(B)))) &&
      Shift->ult(Region::ParameterBits))
    return Combine([&](auto &X, auto &) {
      return X * (int64_t(1) << Shift->getZExtValue());
    });
  if (match(&I, m_Trunc(m_Value(A)))) {
    MaybeIndex X = IsInvariant && isa<LoadInst, CallBase, Argument>(A)
                       ? std::nullopt
                       : evaluate(A, At);
    return X ? MaybeIndex(Index{X->Value, false}) : std::nullopt;
  }
  if (match(&I, m_ZExtOrSExt(m_Value(A)))) {
    // An unsigned char or short often has its top bit set.
    if (IsInvariant && A->getType()->getScalarSizeInBits() < 32)
      return std::nullopt;
    MaybePolynomial X = number(A, isa<SExtInst>(I) || I.hasNonNeg(), At);
    return X ? MaybeIndex(Index{*X, true}) : std::nullopt;
  }
  if (IsInvariant)
    return std::nullopt;
  if (match(&I, m_AShr(m_Value(A), m_APInt(Shift))) &&
      Shift->ult(AffineCoefficientBits))
    if (MaybePolynomial Bytes = number(A, /*IsSigned=*/true, At);
        Bytes && !Bytes->isAffine()) {
      MaybePolynomial X = Strides.inElements(
          *Bytes, int64_t(1) << Shift->getZExtValue(), nullptr, At);
      return X ? MaybeIndex(Index{*X, true}) : std::nullopt;
    }

  MaybeAffine Value = evaluatePiecewise(I);
  if (!Value || isl_pw_aff_n_piece(Value->get()) > int(MaxPieces))
    return std::nullopt;
  auto [It, IsNew] = PiecewiseSymbols.try_emplace(&I);
  if (IsNew)
    It->second = R.piecewise(Value->coalesce());
  // An unsigned operation can yield a value beyond the signed range.
  const auto *MinMax = dyn_cast<MinMaxIntrinsic>(&I);
  bool IsUnsigned = MinMax
                        ? !MinMax->isSigned()
                        : is_contained({Instruction::UDiv, Instruction::LShr},
                                       I.getOpcode()) ||
                              (I.getOpcode() == Instruction::URem &&
                               !isa<Constant>(I.getOperand(1)));
  return Index{It->second, !IsUnsigned};
}

Indices::MaybeIndex Indices::evaluatePointer(Value *V, const BasicBlock *At) {
  if (isLocalAllocation(*V, R.Nest, TLI)) {
    Value *&Slot = StandIns[V];
    Slot = Slot ? Slot : createStandIn(*cast<Instruction>(V));
    return Index{0, true, Slot};
  }
  auto *GEP = dyn_cast<GEPOperator>(V);
  if (!GEP)
    return std::nullopt;
  if (Fixed.get(V)) {
    // The fields of a struct, and arrays cut from one allocation, each get a
    // container of their own.
    const auto *Global = dyn_cast<GlobalVariable>(GEP->getPointerOperand());
    auto *I = dyn_cast<Instruction>(V);
    if (GEP->getSourceElementType()->isStructTy() ||
        (Global && Global->getValueType()->isStructTy() && !I) ||
        (I && !R.Nest.contains(I) && !GEP->hasAllConstantIndices()))
      return std::nullopt;
  }
  MaybeIndex X = evaluate(GEP->getPointerOperand(), At);
  MaybePolynomial Offset = X ? offsetOf(*GEP, At) : std::nullopt;
  if (!X || !Offset)
    return std::nullopt;
  X->Value = X->Value + *Offset;
  return X;
}

Indices::MaybePolynomial Indices::offsetOf(GEPOperator &GEP,
                                           const BasicBlock *At) {
  const DataLayout &DL = R.Nest.getHeader()->getDataLayout();
  Polynomial Bytes;
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP); ++It) {
    if (StructType *Struct = It.getStructTypeOrNull()) {
      uint64_t Field = cast<ConstantInt>(It.getOperand())->getZExtValue();
      Bytes = Bytes + int64_t(DL.getStructLayout(Struct)
                                  ->getElementOffset(Field)
                                  .getFixedValue());
      continue;
    }
    TypeSize Stride = It.getSequentialElementStride(DL);
    MaybePolynomial Subscript;
    if (!It.getOperand()->getType()->isIntegerTy(64))
      Subscript = number(It.getOperand(), /*IsSigned=*/true, At);
    else if (MaybeIndex Wide = evaluate(It.getOperand(), At))
      Subscript = Wide->Value;
    if (!Subscript || Stride.isScalable())
      return std::nullopt;
    Bytes = Bytes + *Subscript * int64_t(Stride.getFixedValue());
  }
  return Bytes;
}

/// Outside a loop, its iterator has the value at which the loop was left.
Indices::MaybeIndex Indices::afterLoops(Index Inside, const BasicBlock *Def,
                                        const BasicBlock *Use) {
  for (const Loop *L = LI.getLoopFor(Def);
       L && R.Nest.contains(L) && !L->contains(Use); L = L->getParentLoop()) {
    auto It = Loops.find(L);
    // A loop without an iterator has no part in the value.
    if (It == Loops.end())
      continue;
    unsigned Dim = depthOf(L->getHeader()) - 1;
    auto IsTooDeep = [&](Symbol S) {
      return S.K == Symbol::Piecewise &&
             countOf(R.Piecewise[S.Index].dim(isl::dim::in)) > Dim;
    };
    if (It->second.Exits.is_null() || Inside.Value.any(IsTooDeep))
      return std::nullopt;
    LoopFacts &Facts = It->second;
    if (!Facts.LastIterator) {
      isl::map ByOuter = isl::map::from_range(Facts.Exits)
                             .move_dims(isl::dim::in, 0, isl::dim::out, 0, Dim);
      isl::pw_aff Last =
          Facts.Direction > 0 ? ByOuter.dim_min(0) : ByOuter.dim_max(0);
      Facts.LastIterator = R.piecewise(Last.coalesce());
    }
    Inside.Value =
        Inside.Value.substitute({Symbol::Iterator, Dim}, *Facts.LastIterator);
  }
  return Inside;
}

Indices::MaybePolynomial Indices::number(Value *V, bool IsSigned,
                                         const BasicBlock *Use) {
  MaybeIndex X = evaluate(V, Use);
  if (!X || X->Base || !X->Value.isLinearInIterators())
    return std::nullopt;
  if (IsSigned && X->IsExact)
    return X->Value;
  unsigned Bits = V->getType()->getIntegerBitWidth();
  if (std::optional<int64_t> C = X->Value.asConstant(); C && Bits < 64)
    return Polynomial(IsSigned ? SignExtend64(*C, Bits)
                               : *C & int64_t(maxUIntN(Bits)));
  Assumptions.push_back({Use, X->Value, Bits, IsSigned});
  return X->Value;
}

Indices::MaybeAffine Indices::affine(const MaybePolynomial &P,
                                     const BasicBlock *Use) {
  if (!P || !P->isAffine() ||
      !(*P - P->constantTerm()).fitsIn(AffineCoefficientBits))
    return std::nullopt;
  return R.toAffine(*P, depthOf(Use));
}

Indices::MaybePolynomial Indices::difference(ICmpInst &Compare,
                                             const BasicBlock *Use) {
  Value *Left = Compare.getOperand(0), *Right = Compare.getOperand(1);
  if (!Left->getType()->isPointerTy()) {
    bool IsSigned = !Compare.isUnsigned();
    MaybePolynomial X = number(Left, IsSigned, Use);
    MaybePolynomial Y = X ? number(Right, IsSigned, Use) : std::nullopt;
    return X && Y ? MaybePolynomial(*X - *Y) : std::nullopt;
  }
  MaybeIndex X = evaluate(Left, Use), Y = evaluate(Right, Use);
  if (!X || !Y)
    return std::nullopt;
  // A row pointer from a loop that has ended is not that of this iteration.
  for (Value *Base : {X->Base, Y->Base})
    if (!Fixed.get(Base) && !LI.getLoopFor(cast<Instruction>(Base)->getParent())
                                 ->contains(&Compare))
      return std::nullopt;
  if (X->Base == Y->Base)
    return X->Value - Y->Value;
  if (any_of(make_second_range(StandIns), [&](const Value *Slot) {
        return Slot == X->Base || Slot == Y->Base;
      }))
    return std::nullopt;
  // The distance from begin to end becomes a parameter.
  Type *Wide = Type::getInt64Ty(Compare.getContext());
  auto AsInteger = [&](Value *Base) {
    return new PtrToIntInst(Base, Wide, "", Compare.getIterator());
  };
  Value *Distance = Fixed.get(BinaryOperator::CreateSub(
      AsInteger(X->Base), AsInteger(Y->Base), "", Compare.getIterator()));
  if (!Distance)
    return std::nullopt;
  return X->Value - Y->Value + R.parameter(Distance);
}

std::optional<isl::set> Indices::holds(Value *V, const BasicBlock *Use) {
  isl::set All = universe(R.Isl.get(), depthOf(Use));
  if (auto *C = dyn_cast<ConstantInt>(V))
    return C->isOne() ? All : All.complement();
  if (Fuel == 0)
    return std::nullopt;
  --Fuel;
  Value *Invariant = Fixed.get(V);
  isl::pw_aff Zero = R.toAffine(0, depthOf(Use));
  auto *Compare = dyn_cast<ICmpInst>(V);
  // The guard gets the storage for a local array, so that cannot fail here.
  if (Compare && Compare->isEquality() &&
      isa<ConstantPointerNull>(Compare->getOperand(1)) &&
      isLocalAllocation(*Compare->getOperand(0), R.Nest, TLI))
    return Compare->isTrueWhenEqual() ? All.complement() : All;
  // Flags are tested for equality, and need not be small enough for isl.
  if (Compare && !isInOtherLoop(V) && !(Invariant && Compare->isEquality()))
    if (MaybeAffine X = affine(difference(*Compare, Use), Use))
      switch (Compare->getSignedPredicate()) {
      case ICmpInst::ICMP_EQ:
        return X->eq_set(Zero);
      case ICmpInst::ICMP_NE:
        return X->ne_set(Zero);
      case ICmpInst::ICMP_SLT:
        return X->lt_set(Zero).coalesce();
      case ICmpInst::ICMP_SLE:
        return X->le_set(Zero).coalesce();
      case ICmpInst::ICMP_SGT:
        return X->gt_set(Zero).coalesce();
      default:
        return X->ge_set(Zero).coalesce();
      }
  if (Invariant)
    return R.toAffine(R.parameter(Invariant), depthOf(Use)).gt_set(Zero);

  Value *A, *B;
  if (match(V, m_Not(m_Value(A)))) {
    std::optional<isl::set> X = holds(A, Use);
    return X ? std::optional(X->complement()) : std::nullopt;
  }
  bool IsAnd = match(V, m_LogicalAnd(m_Value(A), m_Value(B)));
  if (!IsAnd && !match(V, m_LogicalOr(m_Value(A), m_Value(B))))
    return std::nullopt;
  std::optional<isl::set> X = holds(A, Use);
  std::optional<isl::set> Y = X ? holds(B, Use) : std::nullopt;
  if (!X || !Y)
    return std::nullopt;
  isl::set Both = (IsAnd ? X->intersect(*Y) : X->unite(*Y)).coalesce();
  return countOf(Both.n_basic_set()) <= MaxPieces ? std::optional(Both)
                                                  : std::nullopt;
}

/// What each iteration adds to \p Phi, if that is invariant.
Indices::MaybeIndex Indices::stepOf(PHINode &Phi, const Loop &L) {
  const BasicBlock *Entry = L.getLoopPreheader();
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  if (Phi.getType()->isPointerTy()) {
    auto *GEP = dyn_cast<GetElementPtrInst>(Next);
    if (!GEP || GEP->getPointerOperand() != &Phi ||
        !all_of(GEP->indices(), [&](Value *V) { return Fixed.get(V); }))
      return std::nullopt;
    Inductions[&Phi] = Index{0, true, &Phi};
    MaybeIndex Step = evaluatePointer(GEP, L.getHeader());
    Inductions.erase(&Phi);
    return Step;
  }
  Index Step{0, true};
  while (Next != &Phi) {
    Value *A, *B;
    auto *I = dyn_cast<Instruction>(Next);
    bool IsSub = match(Next, m_Sub(m_Value(A), m_Value(B)));
    if (!IsSub && !match(Next, m_Add(m_Value(A), m_Value(B))))
      return std::nullopt;
    if (!IsSub && Fixed.get(A))
      std::swap(A, B);
    MaybeIndex Term = I && Fixed.get(B) ? evaluate(B, Entry) : std::nullopt;
    if (!Term)
      return std::nullopt;
    Step.Value = Step.Value + Term->Value * (IsSub ? -1 : 1);
    Step.IsExact &= Term->IsExact && I->hasNoSignedWrap();
    Next = A;
  }
  return Step;
}

/// As flang's hidden counter does, or n in while (n--).
static bool onlyCountsTrips(const PHINode &Phi) {
  auto IsControl = [&](const User *U) { return U == &Phi || isa<ICmpInst>(U); };
  return all_of(Phi.users(), [&](const User *U) {
    return IsControl(U) || (is_contained(Phi.incoming_values(), U) &&
                            all_of(U->users(), IsControl));
  });
}

Polynomial Indices::addLoop(const Loop &L, SourceLoop &Source,
                            ArrayRef<Polynomial> Extents) {
  struct Induction {
    PHINode *Phi;
    Index Start, Step;
  };
  const BasicBlock *Entry = L.getLoopPreheader();
  std::vector<Induction> Found;
  for (PHINode &Phi : L.getHeader()->phis()) {
    MaybeIndex Step = tentatively([&] { return stepOf(Phi, L); });
    MaybeIndex Start = tentatively([&] {
      return Step ? evaluate(Phi.getIncomingValueForBlock(Entry), Entry)
                  : std::nullopt;
    });
    if (Start && Step)
      Found.push_back({&Phi, *Start, *Step});
  }

  // The user's own counter makes the best iterator: a triangular domain then
  // has plain subscripts.
  const Induction *Counter = nullptr;
  auto Merit = [](const Induction &X) {
    return std::pair(X.Step.Value == 1, X.Phi->getNumUses());
  };
  for (const Induction &X : Found) {
    std::optional<int64_t> Step = X.Step.Value.asConstant();
    if (X.Start.Base || !Step)
      continue;
    Source.Step = std::max(Source.Step, std::abs(*Step));
    if ((*Step == 1 || (*Step == -1 && !onlyCountsTrips(*X.Phi))) &&
        affine(X.Start.Value, Entry) &&
        (!Counter || Merit(X) > Merit(*Counter)))
      Counter = &X;
  }
  Polynomial Done = Polynomial::iterator(depthOf(Entry));
  if (!Extents.empty()) {
    for (auto [N, Extent] : enumerate(Extents.drop_front()))
      Done = Done * Extent + Polynomial::iterator(depthOf(Entry) + N + 1);
    Source.Step = 1;
    Loops[&L].Iterators = Extents.size();
  } else if (Counter) {
    Source.Direction = int(Counter->Step.Value.constantTerm());
    Source.Step = 1;
    Source.Name = sourceNameOf(*Counter->Phi);
    Done = (Done - Counter->Start.Value) * Source.Direction;
  }
  for (const Induction &X : Found) {
    Polynomial Value = X.Start.Value + X.Step.Value * Done;
    if (Value.fitsIn(Region::ParameterBits))
      Inductions[X.Phi] = {Value, X.Start.IsExact && X.Step.IsExact,
                           X.Start.Base};
  }
  Loops[&L].Direction = Source.Direction;
  Loops[&L].Done = Done;
  return Done;
}

void Indices::setExits(const Loop &L, const isl::set &Exits) {
  Loops[&L].Exits = Exits;
}
