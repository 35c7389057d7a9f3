//===- RunningCounters.cpp - Counters that inner loops advance ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i = 0; i < n; i++)            for (i = 0; i < n; i++)
//     for (j = 0; j < m; j++)    =>      for (j = 0; j < m; j++)
//       *out++ = a[j][i];                  out[i * m + j] = a[j][i];
//
// What an iteration adds to such a counter depends on how often the inner loops
// run, so it is worked out once all loops have their bounds.
//
//===----------------------------------------------------------------------===//

#include "Indices.h"
#include "weft/Analysis/AffineForms.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// How many iterations of \p L are done when it is left, if that is the same
/// each time. The count is assumed not to be negative.
Indices::MaybePolynomial Indices::tripsOf(const Loop &L) {
  auto It = Loops.find(&L);
  if (It == Loops.end() || It->second.Iterators > 1)
    return std::nullopt;
  const isl::set &Exits = It->second.Exits;
  unsigned Depth = depthOf(L.getHeader());
  isl::pw_aff Done = R.toAffine(It->second.Done, Depth);
  isl::set Counts = Exits.apply(isl::map::from_pw_aff(Done));
  for (const Polynomial &Trips : piecesOf(R, Counts.dim_min(0))) {
    isl::pw_aff Count = R.toAffine(Trips, Depth);
    isl::set Assumed = Exits.intersect(Count.ge_set(R.toAffine(0, Depth)));
    isl::set OnTime = Assumed.intersect(Done.eq_set(Count));
    if (Assumed.is_subset(Done.ge_set(Count)).is_true() &&
        withRank(Assumed, Depth - 1)
            .is_subset(withRank(OnTime, Depth - 1))
            .is_true()) {
      assumeNonNegative(Trips, L.getLoopPreheader());
      return Trips;
    }
  }
  return std::nullopt;
}

/// What \p I adds to one of its operands, which is left in \p From.
Indices::MaybePolynomial Indices::incrementOf(Instruction &I, Value *&From) {
  if (auto *GEP = dyn_cast<GEPOperator>(&I)) {
    From = GEP->getPointerOperand();
    return offsetOf(*GEP, I.getParent());
  }
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    From = Phi->getIncomingValue(0);
    if (Phi->getNumIncomingValues() == 1)
      return Polynomial(0);
    const Loop &Inner = *LI.getLoopFor(I.getParent());
    if (Inner.getHeader() != I.getParent())
      return std::nullopt;
    MaybePolynomial Trips = tripsOf(Inner);
    MaybePolynomial Step = Trips ? advanceOf(*Phi) : std::nullopt;
    if (!Trips || !Step)
      return std::nullopt;
    From = Phi->getIncomingValueForBlock(Inner.getLoopPreheader());
    return *Step * *Trips;
  }
  Value *Term;
  bool IsSub = match(&I, m_Sub(m_Value(From), m_Value(Term)));
  if (!IsSub && !match(&I, m_Add(m_Value(From), m_Value(Term))))
    return std::nullopt;
  if (!IsSub && Fixed.get(From))
    std::swap(From, Term);
  MaybeIndex X = Fixed.get(Term) ? evaluate(Term, I.getParent()) : std::nullopt;
  return X ? MaybePolynomial(X->Value * (IsSub ? -1 : 1)) : std::nullopt;
}

/// What one iteration adds to the header's \p Phi, if that is invariant.
Indices::MaybePolynomial Indices::advanceOf(PHINode &Phi) {
  const Loop &L = *LI.getLoopFor(Phi.getParent());
  Polynomial Sum;
  for (Value *V = Phi.getIncomingValueForBlock(L.getLoopLatch()); V != &Phi;) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !L.contains(I) ||
        (isa<PHINode>(I) && I->getParent() == L.getHeader()))
      return std::nullopt;
    MaybePolynomial Term = incrementOf(*I, V);
    if (!Term || Term->varies())
      return std::nullopt;
    Sum = Sum + *Term;
  }
  return Sum;
}

void Indices::addRunningCounters() {
  for (Loop *L : R.Nest.getLoopsInPreorder()) {
    if (!Loops.count(L))
      continue;
    const BasicBlock *Entry = L->getLoopPreheader();
    for (PHINode &Phi : L->getHeader()->phis()) {
      if (isInduction(&Phi) || !Phi.getType()->isIntOrPtrTy())
        continue;
      MaybeIndex Closed = tentatively([&]() -> MaybeIndex {
        MaybePolynomial Step = advanceOf(Phi);
        MaybeIndex Start =
            Step ? evaluate(Phi.getIncomingValueForBlock(Entry), Entry)
                 : std::nullopt;
        if (!Step || !Start)
          return std::nullopt;
        Polynomial Value = Start->Value + *Step * Loops[L].Done;
        if (!Value.fitsIn(Region::ParameterBits))
          return std::nullopt;
        return Index{Value, false, Start->Base};
      });
      if (Closed)
        Inductions[&Phi] = *Closed;
    }
  }
}
