//===- Operations.cpp - What a tasklet's operations allow -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Operations.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace weft;

static const CallInst *callOf(const Expr &E) {
  return E.K == Expr::Operation ? dyn_cast<CallInst>(E.Origin) : nullptr;
}

bool weft::isSquareRoot(const Expr &E) {
  const CallInst *Call = callOf(E);
  return Call && (Call->getIntrinsicID() == Intrinsic::sqrt ||
                  is_contained({"sqrt", "sqrtf"},
                               Call->getCalledFunction()->getName()));
}

bool weft::hasVectorForm(const Expr &E) {
  const CallInst *Call = callOf(E);
  if (!Call || isSquareRoot(E))
    return true;
  // minnum and maxnum are missing: their result for zeros of different sign is
  // up to the instruction chosen.
  return is_contained(
             {Intrinsic::fmuladd,  Intrinsic::fma,      Intrinsic::fabs,
              Intrinsic::copysign, Intrinsic::floor,    Intrinsic::ceil,
              Intrinsic::trunc,    Intrinsic::rint,     Intrinsic::nearbyint,
              Intrinsic::smin,     Intrinsic::smax,     Intrinsic::umin,
              Intrinsic::umax,     Intrinsic::fshl,     Intrinsic::fshr,
              Intrinsic::ctpop,    Intrinsic::bswap,    Intrinsic::sadd_sat,
              Intrinsic::uadd_sat, Intrinsic::ssub_sat, Intrinsic::usub_sat,
              Intrinsic::abs},
             Call->getIntrinsicID()) ||
         (isa<FPMathOperator>(Call) && Call->hasNoSignedZeros() &&
          is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                       Call->getIntrinsicID()));
}

bool weft::isSpeculatable(const Expr &E) {
  if (E.K != Expr::Operation)
    return true;
  if (const CallInst *Call = callOf(E))
    return Call->doesNotAccessMemory();
  const auto *I = cast<Instruction>(E.Origin);
  if (!I->isIntDivRem())
    return true;
  const auto *Divisor = dyn_cast<ConstantInt>(I->getOperand(1));
  return Divisor && Divisor->getValue().isStrictlyPositive();
}

bool weft::dependsOnCountersAlone(const Expr *E) {
  bool IsAlone = true;
  forEachNode(E, [&](const Expr &Node) {
    IsAlone &= Node.K != Expr::Read && isSpeculatable(Node);
  });
  return IsAlone;
}

unsigned weft::widestElement(const Tasklet &T) {
  unsigned Bytes = 1;
  for (const Memlet *M : T.Memlets)
    Bytes = std::max(Bytes, M->Data->ElementBytes);
  forEachNode(T.Value, [&](const Expr &E) {
    if (E.Ty->isFloatingPointTy())
      Bytes = std::max(Bytes, E.Ty->getScalarSizeInBits() / 8);
  });
  return Bytes;
}

bool weft::isSlowOperation(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !I.getType()->isFloatingPointTy())
    return I.getOpcode() == Instruction::FDiv;
  return is_contained({Intrinsic::not_intrinsic, Intrinsic::sqrt,
                       Intrinsic::exp, Intrinsic::exp2, Intrinsic::log,
                       Intrinsic::log2, Intrinsic::log10, Intrinsic::pow,
                       Intrinsic::sin, Intrinsic::cos, Intrinsic::tan,
                       Intrinsic::tanh, Intrinsic::atan2},
                      Call->getIntrinsicID());
}

bool weft::isSumStep(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call ? Call->getIntrinsicID() == Intrinsic::fmuladd
              : is_contained({Instruction::FAdd, Instruction::FSub},
                             I.getOpcode());
}

const Expr *weft::accumulatorOf(const Tasklet &T) {
  const Expr *Found = nullptr;
  forEachNode(T.Value, [&](const Expr &E) {
    if (E.K == Expr::Read && E.Source->hasSameAddress(T.write()))
      Found = &E;
  });
  return Found;
}

bool weft::isReorderableReduction(const Tasklet &T) {
  if (!T.Value || !accumulatorOf(T) || T.Value->K != Expr::Operation)
    return false;
  const auto *I = cast<Instruction>(T.Value->Origin);
  if (isa<FPMathOperator>(I))
    return I->hasAllowReassoc();
  return I->isAssociative() || isa<MinMaxIntrinsic, SelectInst>(I) ||
         I->getOpcode() == Instruction::Sub;
}

bool weft::isOrderedSum(const Tasklet &T) {
  return !T.Opaque && T.depth() > 0 && accumulatorOf(T) &&
         T.Value->Ty->isFloatingPointTy() && T.Value->K == Expr::Operation &&
         isSumStep(*cast<Instruction>(T.Value->Origin)) &&
         !isReorderableReduction(T) &&
         all_of(T.write().Subscripts, [&](const Polynomial &P) {
           return !P.hasPiecewise() &&
                  P.coefficient({Symbol::Iterator, T.depth() - 1}).isZero();
         });
}
