//===- SinkUpdates.cpp - Move updates past a loop of their like -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (j...) {                    for (j...) {
//     t[j] = max(t[j], t[j - 1]);     for (k = 0; k < j; k++)
//     for (k = 0; k < j; k++)    =>     t[j] = max(t[j], t[k] + u[k][j]);
//       t[j] = max(t[j], ...);        t[j] = max(t[j], t[j - 1]);
//   }                               }
//
// Integer updates of one kind commute. Once the one that waits for t[j - 1]
// comes last, the loop over k can go outside and leave a map over j.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Operations.h"
#include "weft/Transforms/Transforms.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

/// The minimum or maximum that the select \p E spells, if any.
static Intrinsic::ID extremeIn(const Expr &E) {
  const Expr &Test = *E.Operands[0];
  const auto *Compare = dyn_cast_or_null<ICmpInst>(Test.Origin);
  if (Test.K != Expr::Operation || !Compare || Compare->isEquality())
    return Intrinsic::not_intrinsic;
  CmpInst::Predicate Order = Compare->getStrictPredicate();
  if (Test.Operands[0] == E.Operands[2] && Test.Operands[1] == E.Operands[1])
    Order = CmpInst::getSwappedPredicate(Order);
  else if (ArrayRef(Test.Operands) != ArrayRef(E.Operands).drop_front())
    return Intrinsic::not_intrinsic;
  if (CmpInst::isSigned(Order))
    return ICmpInst::isLT(Order) ? Intrinsic::smin : Intrinsic::smax;
  return ICmpInst::isLT(Order) ? Intrinsic::umin : Intrinsic::umax;
}

/// The extreme that \p T takes of its element and a value that ignores it.
static Intrinsic::ID updateKind(const Tasklet &T) {
  if (T.Opaque || T.Mask || !T.Value->Ty->isIntegerTy() ||
      T.Value->Operands.size() < 2)
    return Intrinsic::not_intrinsic;
  const Expr &E = *T.Value;
  auto IsOld = [&](const Expr *X) {
    return X->Source && X->Source->hasSameAddress(T.write());
  };
  ArrayRef<const Expr *> Pair = ArrayRef(E.Operands).take_back(2);
  bool IsUpdate = IsOld(Pair[0]) || IsOld(Pair[1]);
  forEachNode(Pair[IsOld(Pair[0])],
              [&](const Expr &X) { IsUpdate &= !IsOld(&X); });
  if (!IsUpdate)
    return Intrinsic::not_intrinsic;
  if (E.K == Expr::Select || isa<SelectInst>(E.Origin))
    return extremeIn(E);
  const auto *Call = dyn_cast<MinMaxIntrinsic>(E.Origin);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// The other reads of \p T from the array that it writes.
static auto neighboursOf(const Tasklet &T) {
  return make_filter_range(T.Memlets, [&T](const Memlet *M) {
    return !M->hasSameAddress(T.write()) && mayShareMemory(*M, T.write());
  });
}

/// Whether, in one iteration of its outer \p Depth loops, \p T meets its
/// element only to update it.
static bool onlyUpdates(const Tasklet &T, unsigned Depth) {
  return all_of(neighboursOf(T), [&](const Memlet *M) {
    return isEmpty(withEqualPrefix(conflicts(*M, T.write()), Depth));
  });
}

void weft::sinkUpdates(Region &R) {
  for (size_t Last : seq(R.Tasklets.size())) {
    const Tasklet &Loop = *R.Tasklets[Last];
    Intrinsic::ID Kind = updateKind(Loop);
    if (Kind == Intrinsic::not_intrinsic || Loop.depth() < 2 ||
        R.dependsOn(Loop.write(), Loop.depth() - 1) ||
        (Last + 1 < R.Tasklets.size() &&
         commonDepth(Loop, *R.Tasklets[Last + 1]) == Loop.depth()))
      continue;
    unsigned Depth = Loop.depth() - 1;
    size_t First = Last;
    bool Waits = false;
    for (; First > 0; --First) {
      const Tasklet &T = *R.Tasklets[First - 1];
      if (T.depth() != Depth || commonDepth(T, Loop) != Depth ||
          updateKind(T) != Kind || !T.write().hasSameAddress(Loop.write()) ||
          !onlyUpdates(T, Depth))
        break;
      Waits |= !neighboursOf(T).empty();
    }
    if (!Waits || !onlyUpdates(Loop, Depth))
      continue;
    auto Begin = R.Tasklets.begin();
    std::rotate(Begin + First, Begin + Last, Begin + Last + 1);
    R.resetSchedule();
  }
}
