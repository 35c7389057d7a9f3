//===- BlasMatcher.cpp - Finds the products that are a gemm ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/BlasMatcher.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

static unsigned opcodeOf(const Expr &E) {
  return E.K == Expr::Operation ? cast<Instruction>(E.Origin)->getOpcode() : 0;
}

static bool isMultiplyAdd(const Expr &E) {
  const auto *Call =
      E.K == Expr::Operation ? dyn_cast<IntrinsicInst>(E.Origin) : nullptr;
  return Call && is_contained({Intrinsic::fmuladd, Intrinsic::fma},
                              Call->getIntrinsicID());
}

/// Whether \p M has a constant step along each dimension.
static bool isStrided(const Memlet &M) {
  return M.Data->Tables.empty() &&
         none_of(M.Subscripts, std::mem_fn(&Polynomial::hasPiecewise));
}

static bool addFactor(const Region &R, const Contraction &C, const Expr &E,
                      BlasCall &Call) {
  bool IsFixed = true;
  forEachNode(&E, [&](const Expr &X) {
    IsFixed &= X.K != Expr::Read && X.K != Expr::Index;
  });
  if (IsFixed) {
    Call.Factors.push_back(&E);
    return true;
  }
  if (E.K == Expr::Read) {
    const Memlet *&Own = R.dependsOn(*E.Source, C.ColumnDim) ? Call.B : Call.A;
    return !std::exchange(Own, E.Source) && isStrided(*E.Source);
  }
  Call.IsNegated ^= opcodeOf(E) == Instruction::FNeg;
  return (opcodeOf(E) == Instruction::FMul ||
          opcodeOf(E) == Instruction::FNeg) &&
         all_of(E.Operands,
                [&](const Expr *X) { return addFactor(R, C, *X, Call); });
}

static bool runsOverBox(const Tasklet &T, const Contraction &C) {
  auto RangeBeside = [&](unsigned First, unsigned Second) {
    return T.Domain.eliminate(isl::dim::set, First, 1)
        .eliminate(isl::dim::set, Second, 1);
  };
  return RangeBeside(C.RowDim, C.ColumnDim)
      .intersect(RangeBeside(C.RowDim, C.SumDim))
      .intersect(RangeBeside(C.ColumnDim, C.SumDim))
      .is_subset(T.Domain)
      .is_true();
}

std::shared_ptr<const BlasCall>
weft::matchBlasCall(const Region &R, const Tasklet &T, const Contraction &C) {
  const Expr &Sum = *T.Value;
  if (C.Windows || C.RowsInOrder || !isStrided(T.write()) ||
      !(Sum.Ty->isFloatTy() || Sum.Ty->isDoubleTy()))
    return nullptr;
  auto IsOld = [&](unsigned N) {
    const Expr &X = *Sum.Operands[N];
    return X.K == Expr::Read && X.Source->hasSameAddress(T.write());
  };
  BlasCall Call;
  ArrayRef<const Expr *> Term = Sum.Operands;
  Call.IsNegated = opcodeOf(Sum) == Instruction::FSub;
  if (isMultiplyAdd(Sum) && IsOld(2))
    Term = Term.take_front(2);
  else if ((opcodeOf(Sum) == Instruction::FAdd || Call.IsNegated) && IsOld(0))
    Term = Term.slice(1, 1);
  else if (opcodeOf(Sum) == Instruction::FAdd && IsOld(1))
    Term = Term.take_front();
  else
    return nullptr;
  if (!all_of(Term, [&](const Expr *X) { return addFactor(R, C, *X, Call); }) ||
      !Call.A || !Call.B || R.dependsOn(*Call.B, C.RowDim) ||
      !runsOverBox(T, C))
    return nullptr;
  return std::make_shared<BlasCall>(Call);
}
