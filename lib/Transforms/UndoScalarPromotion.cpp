//===- UndoScalarPromotion.cpp - Sums in the output array -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   sum = 0;                        c[i][j] = 0;
//   for (k...)                =>    for (k...)
//     sum += a[i][k] * b[k][j];       c[i][j] += a[i][k] * b[k][j];
//   c[i][j] = alpha * sum;          c[i][j] = alpha * c[i][j];
//
// Both spellings then get the same schedule, and the sums need no storage of
// their own. Code generation keeps them in registers again.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

/// Whether the element that \p Last writes is unused from the first write of
/// the scalar until then.
static bool isFreeToBorrow(const Region &R, ArrayRef<Memlet *> Uses,
                           const Tasklet &Last) {
  unsigned Depth = Last.depth();
  const Memlet &Output = Last.write();
  for (const Memlet *M : R.memletsOf(*Output.Data)) {
    const Tasklet &T = *M->Owner;
    if (M == &Output || T.Id > Last.Id || commonDepth(T, Last) < Depth)
      continue;
    isl::set Touched = withEqualPrefix(conflicts(*M, Output), Depth).range();
    for (const Memlet *Use : Uses) {
      const Tasklet &Writer = *Use->Owner;
      if (Use->IsWrite &&
          (Writer.Id < T.Id || commonDepth(Writer, T) > Depth) &&
          !isEmpty(Touched.intersect(withRank(Writer.Domain, Depth))))
        return false;
    }
  }
  return true;
}

static bool canLiveInOutput(const Region &R, const Container &Scalar,
                            ArrayRef<Memlet *> Uses) {
  const Tasklet &Last = *Uses.back()->Owner;
  const Memlet &Output = Last.write();
  unsigned Depth = Scalar.PrivateDepth;
  return Depth > 0 && Last.depth() == Depth &&
         Uses.front()->Subscripts.size() == Depth &&
         !Output.Data->isTemporary() && Output.Data->Twins.empty() &&
         Output.Ty == Uses.front()->Ty &&
         any_of(Uses,
                [&](const Memlet *M) {
                  return M->IsWrite && M->Owner->depth() > Depth;
                }) &&
         all_of(Uses,
                [&](const Memlet *M) {
                  return !M->Owner->Mask && withRank(M->Owner->Domain, Depth)
                                                .is_subset(Last.Domain)
                                                .is_true();
                }) &&
         isFreeToBorrow(R, Uses, Last);
}

void weft::undoScalarPromotion(Region &R) {
  for (Container &Scalar : R.Containers) {
    std::vector<Memlet *> Uses = R.memletsOf(Scalar);
    if (!Scalar.isTemporary() || Uses.empty() ||
        !canLiveInOutput(R, Scalar, Uses))
      continue;
    const Memlet &Output = Uses.back()->Owner->write();
    // An output that several iterations write would tie them together.
    if (!Output.Relation.is_injective().is_true())
      continue;
    for (Memlet *M : Uses) {
      M->Data = Output.Data;
      M->Offset = Output.Offset;
      M->Subscripts = Output.Subscripts;
      M->Alignment = Output.Alignment;
      R.updateRelation(*M);
    }
    erase_if(R.Tasklets, [&](const std::unique_ptr<Tasklet> &T) {
      return T->write().Data == Output.Data && T->Value->K == Expr::Read &&
             T->Value->Source->hasSameAddress(T->write());
    });
    R.resetSchedule();
  }
}
