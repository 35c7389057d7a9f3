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
// their own. Code generation keeps them in registers again. A local array of
// sums that is copied out element by element goes the same way.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/ConvolutionMatcher.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

/// Whether \p Last reads one element of \p Data for each of its
/// instances, so that the elements can be named after those.
static bool takesEachElement(const Tasklet &Last, const Container &Data) {
  for (const Memlet *M : Last.Memlets) {
    if (M->Data != &Data)
      continue;
    if (M->IsWrite || M->Subscripts.size() != Last.depth() ||
        any_of(enumerate(M->Subscripts), [](const auto &Subscript) {
          return Subscript.value() != Polynomial::iterator(Subscript.index());
        }))
      return false;
  }
  return true;
}

/// Whether the elements that \p Last writes are unused from the first write of
/// the temporary until then.
static bool isFreeToBorrow(const Region &R, ArrayRef<Memlet *> Uses,
                           const Tasklet &Last) {
  unsigned Depth = Uses.front()->Data->PrivateDepth;
  const Memlet &Output = Last.write();
  for (const Memlet *M : R.memletsOf(*Output.Data)) {
    const Tasklet &T = *M->Owner;
    if (M == &Output || commonDepth(T, Last) < Depth ||
        (T.Id > Last.Id && commonDepth(T, Last) == Depth))
      continue;
    // From instances of T to the temporary's elements whose place they touch.
    isl::map Touched = withEqualPrefix(conflicts(*M, Output), Depth);
    for (const Memlet *Use : Uses)
      if (Use->IsWrite &&
          !isEmpty(inSourceOrder(Use->Relation.apply_range(Touched.reverse()),
                                 *Use->Owner, T)))
        return false;
  }
  return true;
}

/// An output that several iterations write would tie them together, unless each
/// starts from it anyway.
static bool addsNoOrder(const Region &R, ArrayRef<Memlet *> Uses,
                        const Memlet &Output) {
  const Expr &Start = *Uses.front()->Owner->Value;
  unsigned Depth = Uses.front()->Data->PrivateDepth;
  if (Start.K != Expr::Read || Start.Source->Data != Output.Data)
    Depth = 0;
  // A time loop, which moves no subscript, runs in order anyway.
  while (Depth < Uses.front()->Data->PrivateDepth &&
         all_of(
             Uses,
             [&](const Memlet *Use) {
               return none_of(Use->Owner->Memlets, [&](const Memlet *M) {
                 return !M->Data->isTemporary() && R.dependsOn(*M, Depth);
               });
             }))
    ++Depth;
  isl::map Pairs = withEqualPrefix(conflicts(Output, Output), Depth);
  return Pairs.is_subset(withEqualPrefix(Pairs, Output.Owner->depth()))
      .is_true();
}

static bool canLiveInOutput(const Region &R, const Container &Data,
                            ArrayRef<Memlet *> Uses, bool PacksWindows) {
  const Tasklet &Last = *Uses.back()->Owner;
  const Memlet &Output = Last.write();
  auto Accumulates = [&](const Memlet *M) {
    return M->IsWrite && M->Owner->depth() > Last.depth();
  };
  // As in c[i][j] = bias ? bias[j] : 0, where each case is a tasklet.
  bool IsChosen = Last.Value->K == Expr::Read && Uses.size() > 2 &&
                  all_of(Uses.drop_back(), [&](const Memlet *M) {
                    return M->IsWrite && M->Owner->Loops == Last.Loops;
                  });
  auto IsCopiedOut = [&](const Memlet *M) {
    // Loops keep a masked sum in a register only if it is a temporary.
    return (!M->Owner->Mask || (PacksWindows && slidesWindow(R, *M->Owner))) &&
           M->Ty == Output.Ty &&
           (M->Owner == &Last ||
            commonDepth(*M->Owner, Last) == Data.PrivateDepth) &&
           M->Relation.range().is_subset(Last.Domain).is_true();
  };
  // A piecewise symbol cannot follow a change of iterators.
  bool CanBeRenamed =
      Last.depth() == Data.PrivateDepth || !Output.Offset.hasPiecewise();
  return Data.PrivateDepth > 0 && takesEachElement(Last, Data) &&
         CanBeRenamed && !Output.Data->isTemporary() &&
         Output.Data->Twins.empty() &&
         (IsChosen || any_of(Uses, Accumulates)) && all_of(Uses, IsCopiedOut) &&
         addsNoOrder(R, Uses, Output) && isFreeToBorrow(R, Uses, Last);
}

/// \p P, which is linear, with each iterator replaced by its entry in \p
/// Values.
static Polynomial renamed(const Polynomial &P, ArrayRef<Polynomial> Values) {
  Polynomial Result = P;
  for (auto [Dim, Value] : enumerate(Values)) {
    Symbol Iterator{Symbol::Iterator, unsigned(Dim)};
    Result = Result + P.coefficient(Iterator) * (Value - Iterator);
  }
  return Result;
}

void weft::undoScalarPromotion(Region &R, bool PacksWindows) {
  for (Container &Data : R.Containers) {
    std::vector<Memlet *> Uses = R.memletsOf(Data);
    if (!Data.isTemporary() || Uses.empty() ||
        !canLiveInOutput(R, Data, Uses, PacksWindows))
      continue;
    const Memlet &Output = Uses.back()->Owner->write();
    for (Memlet *M : Uses) {
      std::vector<Polynomial> Element = std::exchange(M->Subscripts, {});
      for (const Polynomial &Subscript : Output.Subscripts)
        M->Subscripts.push_back(renamed(Subscript, Element));
      M->Offset = renamed(Output.Offset, Element);
      M->Data = Output.Data;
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
