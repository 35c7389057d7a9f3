//===- Joins.cpp - The scalars of a reduction over ranks ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Ranks are joined in the order of the source. One that has found nothing
// better than the initial value leaves the total alone, because each starts
// from an identity or, for a strict comparison, from that value.
//
//===----------------------------------------------------------------------===//

#include "Joins.h"

#include "weft/CodeGen/Accumulators.h"
#include "weft/CodeGen/Outline.h"
#include "weft/Graph/Distribution.h"

using namespace llvm;
using namespace weft;

Value *weft::scalarAddress(Emitter &E, Value *Scalars, size_t Number) {
  return E.B.CreateConstGEP1_64(E.B.getInt64Ty(),
                                E.B.CreateIntToPtr(Scalars, E.B.getPtrTy()),
                                2 * Number);
}

/// Null where a rank starts from the initial value.
static Constant *identityOf(const Accumulator &A) {
  Type *Ty = A.element().Ty;
  if (A.K == Accumulator::Fold)
    return ConstantExpr::getBinOpIdentity(A.Operation, Ty);
  if (A.K != Accumulator::BestNumber)
    return nullptr;
  // Code that assumes no NaNs must not be given one.
  bool MayBeNaN = true;
  for (const Memlet *Use : A.Uses)
    forEachNode(Use->Owner->Value, [&](const Expr &X) {
      const auto *Operation = dyn_cast_or_null<FPMathOperator>(X.Origin);
      MayBeNaN &= !Operation || !Operation->hasNoNaNs();
    });
  return MayBeNaN ? ConstantFP::getQNaN(Ty) : nullptr;
}

Function *weft::emitReset(Emitter &E) {
  return emitTask(E, 1,
                  [&](ArrayRef<Value *> Arguments) {
                    for (auto [N, A] : enumerate(E.R.Ranks->Accumulators))
                      if (Constant *Identity = identityOf(A))
                        E.B.CreateStore(Identity,
                                        scalarAddress(E, Arguments[0], N));
                  })
      .Entry;
}

static void join(Emitter &E, Value *Total, Value *Next) {
  IRBuilder<> &B = E.B;
  const Reduction &All = E.R.Ranks->Accumulators;
  Values Old, New;
  for (auto [N, A] : enumerate(All)) {
    Old.push_back(B.CreateLoad(A.element().Ty, scalarAddress(E, Total, N)));
    New.push_back(B.CreateLoad(A.element().Ty, scalarAddress(E, Next, N)));
  }
  for (auto [N, A] : enumerate(All)) {
    Value *Joined;
    if (A.K == Accumulator::Fold) {
      Joined =
          B.CreateBinOp(Instruction::BinaryOps(A.Operation), Old[N], New[N]);
    } else if (A.K == Accumulator::Extreme) {
      Joined = B.CreateBinaryIntrinsic(A.Operation, Old[N], New[N]);
    } else {
      size_t Leader = A.K == Accumulator::Follower ? A.Leader : N;
      Joined = B.CreateSelect(
          prevails(B, All[Leader], Old[Leader], New[Leader]), New[N], Old[N]);
    }
    B.CreateStore(Joined, scalarAddress(E, Total, N));
  }
}

Function *weft::emitJoin(Emitter &E) {
  return emitTask(E, 2,
                  [&](ArrayRef<Value *> Arguments) {
                    join(E, Arguments[0], Arguments[1]);
                  })
      .Entry;
}
