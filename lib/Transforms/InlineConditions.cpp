//===- InlineConditions.cpp - Puts tests of counters in place -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   inside = 0 <= x + u && x + u < w;
//   v = 0;                              s += k[u] * (0 <= x + u && x + u < w
//   if (inside)                   =>                     ? a[x + u] : 0);
//     v = a[x + u];
//   s += k[u] * v;
//
// Padding is then part of the one tasklet that sums, however it was spelt.
//
//===----------------------------------------------------------------------===//

#include "Renumbering.h"
#include "weft/Analysis/Operations.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

/// Repeating anything larger would cost more than keeping its result.
static constexpr unsigned LargestTest = 100, LargestPosition = 16;

namespace {

/// The uses of a temporary that holds one value in each iteration.
struct Scalar {
  Scalar(const Region &R, const Container &Data) : Data(Data) {
    for (const Memlet *M : R.memletsOf(Data)) {
      auto &Own = M->IsWrite ? Writers : Readers;
      if (!is_contained(Own, M->Owner))
        Own.push_back(M->Owner);
      IsPlain &= M->Subscripts.size() == Data.PrivateDepth &&
                 (!M->IsWrite ||
                  (M->Owner->depth() == Data.PrivateDepth && Readers.empty()));
    }
    IsPlain &= Data.isTemporary() && Data.PrivateDepth > 0 &&
               !Writers.empty() && !Readers.empty();
  }

  const Container &Data;
  SmallVector<Tasklet *> Writers, Readers;
  /// All writes come first, and none is in an inner loop.
  bool IsPlain = true;
};

} // namespace

/// Turns each read of \p Data in \p T into the node that \p Make returns.
static void replaceReads(Tasklet &T, const Container &Data,
                         function_ref<const Expr *()> Make) {
  SmallSetVector<const Expr *, 4> Reads;
  for (const Expr *Root : {T.Value, T.Mask})
    forEachNode(Root, [&](const Expr &E) {
      if (E.K == Expr::Read && E.Source->Data == &Data)
        Reads.insert(&E);
    });
  Memlet *Write = &T.write();
  for (const Expr *Read : Reads)
    const_cast<Expr &>(*Read) = *Make();
  erase_if(T.Memlets,
           [&](const Memlet *M) { return M == Write || M->Data == &Data; });
  T.Memlets.push_back(Write);
}

/// For a test, or for a position that several tests share.
static bool inlineCondition(Region &R, const Scalar &S) {
  const Expr &Test = *S.Writers.front()->Value;
  unsigned Nodes = 0;
  forEachNode(&Test, [&](const Expr &) { ++Nodes; });
  if (S.Writers.size() > 1 || !Test.Ty->isIntegerTy() ||
      Nodes > (Test.Ty->isIntegerTy(1) ? LargestTest : LargestPosition) ||
      !dependsOnCountersAlone(&Test))
    return false;
  for (Tasklet *T : S.Readers)
    replaceReads(*T, S.Data, [&] { return copyExpression(R, Test, *T); });
  return true;
}

/// Whether \p Writer has run in the iteration in which \p Reader does.
static const Expr *hasRun(Region &R, const Tasklet &Writer, Tasklet &Reader) {
  const Expr *Mask =
      Writer.Mask ? copyExpression(R, *Writer.Mask, Reader) : truthOf(R, true);
  if (Reader.Domain.is_subset(Writer.Domain).is_true())
    return Mask;
  Expr &Inside = R.createExpr(Expr::Index, Mask->Ty);
  Inside.Position = R.piecewise(isl::manage(
      isl_set_indicator_function(Writer.Domain.gist(Reader.Domain).release())));
  return selectOf(R, &Inside, Mask, truthOf(R, false));
}

/// The read that \p E is, perhaps converted.
static const Expr *readIn(const Expr *E) {
  while (E->K == Expr::Operation && isa<CastInst>(E->Origin))
    E = E->Operands.front();
  return E->K == Expr::Read ? E : nullptr;
}

static bool inlinePadding(Region &R, const Scalar &S) {
  auto IsFill = [](const Tasklet *T) { return T->Value->K == Expr::Input; };
  const auto *Loads = find_if_not(S.Writers, IsFill),
             *Fills = find_if(S.Writers, IsFill);
  if (S.Readers.size() != 1 || Loads == S.Writers.end() ||
      Fills == S.Writers.end())
    return false;
  Tasklet &Reader = *S.Readers.front();
  const Tasklet &Load = **Loads;
  const Expr *Read = readIn(Load.Value), *Fill = (*Fills)->Value;
  auto Fits = [&](const Tasklet *T) {
    return T->Loops == Reader.Loops && dependsOnCountersAlone(T->Mask) &&
           (T == &Load || (IsFill(T) && T->Value->Origin == Fill->Origin));
  };
  if (!Read || !all_of(S.Writers, Fits) || Reader.depth() < 4 ||
      !accumulatorOf(Reader) || !dependsOnCountersAlone(Reader.Mask))
    return false;
  const Container &Image = *Read->Source->Data;
  if (Image.isTemporary() || R.isWritten(Image) || !Image.Twins.empty() ||
      !Image.Tables.empty())
    return false;

  replaceReads(Reader, S.Data, [&] {
    const Expr *Inside = hasRun(R, Load, Reader);
    for (const Tasklet *Later : make_range(Loads + 1, S.Writers.end()))
      Inside =
          selectOf(R, hasRun(R, *Later, Reader), truthOf(R, false), Inside);
    const Expr *Value = copyExpression(R, *Load.Value, Reader);
    const_cast<Expr *>(readIn(Value))->Operands = {Inside};
    return selectOf(R, Inside, Value, copyExpression(R, *Fill, Reader));
  });
  return true;
}

void weft::inlineConditions(Region &R, bool MayGuardReads) {
  // A test may use another, which an earlier tasklet computes.
  for (size_t N = 0; N < R.Tasklets.size() && !R.Tasklets[N]->Opaque;) {
    Scalar S(R, *R.Tasklets[N]->write().Data);
    if (!S.IsPlain || S.Writers.back() != R.Tasklets[N].get() ||
        !(inlineCondition(R, S) || (MayGuardReads && inlinePadding(R, S)))) {
      ++N;
      continue;
    }
    erase_if(R.Tasklets,
             [&](const auto &T) { return is_contained(S.Writers, T.get()); });
    N = N + 1 - S.Writers.size();
  }
  R.resetSchedule();
}
