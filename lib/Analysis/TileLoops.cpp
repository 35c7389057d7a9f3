//===- TileLoops.cpp - Loops over tiles of a run-time size ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (it = 0; it < n; it += t)             for (it = 0; it < n; it++)
//     for (i = it; i < min(it + t, n); i++)     the same
//
// The multiples of t are not affine, so the loop is lifted as if a tile started
// at every point. That graph is good only for removeTileLoops().
//
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Screen.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// Whether \p Origin does nothing but start and end the loops in \p L.
static bool onlyBoundsLoops(const PHINode &Origin, const Loop &L,
                            const LoopInfo &LI) {
  SmallSetVector<const Instruction *, 16> Derived;
  Derived.insert(&Origin);
  for (size_t N = 0; N != Derived.size(); ++N)
    for (const User *U : Derived[N]->users()) {
      const auto *I = cast<Instruction>(U);
      const BasicBlock *At = I->getParent();
      if (!L.contains(At))
        return false;
      const Loop &Own = *LI.getLoopFor(At);
      if (isa<BinaryOperator, SExtInst, ZExtInst, TruncInst, ICmpInst,
              SelectInst, MinMaxIntrinsic>(I))
        Derived.insert(I);
      else if (!(isa<PHINode>(I) && At == Own.getHeader()) &&
               !(isa<BranchInst>(I) && At == exitTestOf(Own)))
        return false;
    }
  return true;
}

namespace {
struct TileCounters {
  PHINode *Origin = nullptr;
  /// flang's count of the trips that are left.
  PHINode *Left = nullptr;
};
} // namespace

static std::optional<TileCounters> matchTileLoop(const Loop &L,
                                                 const LoopInfo &LI) {
  BasicBlock *Header = L.getHeader();
  if (L.isInnermost() || !L.isLoopSimplifyForm() || exitTestOf(L) != Header)
    return std::nullopt;
  TileCounters Found;
  for (PHINode &Phi : Header->phis()) {
    Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch()), *Size;
    bool IsOrigin = match(Next, m_c_Add(m_Specific(&Phi), m_Value(Size))) &&
                    !isa<Constant>(Size);
    bool CountsDown = match(Next, m_Sub(m_Specific(&Phi), m_One())) &&
                      match(Header->getTerminator(),
                            m_Br(m_SpecificICmp(CmpInst::ICMP_SGT,
                                                m_Specific(&Phi), m_Zero()),
                                 m_BasicBlock(), m_BasicBlock())) &&
                      Phi.hasNUses(2) && Next->hasOneUse();
    if ((!IsOrigin && !CountsDown) ||
        std::exchange(IsOrigin ? Found.Origin : Found.Left, &Phi))
      return std::nullopt;
  }
  if (!Found.Origin || !onlyBoundsLoops(*Found.Origin, L, LI))
    return std::nullopt;
  return Found;
}

bool weft::hasTileLoops(const Loop &Nest, const LoopInfo &LI) {
  return any_of(Nest.getLoopsInPreorder(),
                [&](const Loop *L) { return matchTileLoop(*L, LI); });
}

bool Indices::visitEveryOrigin(const Loop &L, const SourceLoop &Source,
                               function_ref<void(const isl::set &)> Exclude) {
  std::optional<TileCounters> Tile = matchTileLoop(L, LI);
  if (!Tile)
    return true;
  const BasicBlock *Entry = L.getLoopPreheader(), *Header = L.getHeader();
  Symbol Own{Symbol::Iterator, depthOf(Entry)};
  if (!isInduction(Tile->Origin) || doneIn(L) != Polynomial(Own))
    return false;
  Polynomial &Origin = Inductions[Tile->Origin].Value;
  Polynomial Size = Origin.coefficient(Own), Start = Origin - Size * Own;
  if (Size.varies() || Start.varies() || !affine(Size, Entry) ||
      !affine(Start, Entry))
    return false;
  Origin = Start + Own;
  assumeNonNegative(Size - 1, Entry);
  // The last step must not wrap.
  Assumptions.push_back({Header, Start + Own + Size,
                         Tile->Origin->getType()->getIntegerBitWidth(),
                         /*IsSigned=*/true});

  if (Tile->Left) {
    Value *Length, *Divisor;
    auto Signed = [&](Value *V) {
      return tentatively([&] { return number(V, /*IsSigned=*/true, Entry); });
    };
    if (!match(Tile->Left->getIncomingValueForBlock(Entry),
               m_SDiv(m_Value(Length), m_Value(Divisor))) ||
        Signed(Divisor) != Size)
      return false;
    MaybePolynomial Covered = Signed(Length);
    if (!Covered)
      return false;
    Inductions[Tile->Left] = {*Covered - Size - Own + 1, true};
    // The count is wrong for a negative size, so no load may rely on it then.
    Exclude(R.toAffine(Size, Own.Index).le_set(R.toAffine(0, Own.Index)));
  }

  // A test that holds for an origin must hold for all before it.
  const auto *Branch = cast<BranchInst>(Header->getTerminator());
  auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
  MaybePolynomial Room =
      Test ? slack(*Test, L.contains(Branch->getSuccessor(0)), Header)
           : std::nullopt;
  if (!Room || (*Room + Own).varies())
    return false;
  R.TileLoops.push_back({&Source, Start, Size});
  return true;
}
