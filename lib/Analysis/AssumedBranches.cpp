//===- AssumedBranches.cpp - Branches that the guard decides --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i = 0; i < n; i++) {          if (n <= size)
//     assert(i < size);          =>      for (i = 0; i < n; i++)
//     a[i] += b[i];                        a[i] += b[i];
//   }                                  else the original loop;
//
// The same goes for a test that leads to a slower version of the same loops.
//
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Refusal.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

void ControlFlow::exclude(const BasicBlock &BB, const isl::set &Iterations) {
  Excluded.emplace_back(&BB, Iterations);
  Surprises.emplace_back(&BB, Iterations);
}

/// A bound on a flat subscript is beyond isl, and is tested on intervals.
bool ControlFlow::assumeBound(BasicBlock &BB, ICmpInst &Compare, bool Outcome) {
  std::optional<Polynomial> Slack = Values.slack(Compare, Outcome, &BB);
  if (!Slack || Sources.lookup(FA.LI.getLoopFor(&BB)).size() > 1)
    return false;
  Values.assumeNonNegative(*Slack, &BB);

  // isl can still follow the first iteration, after which the loads that the
  // bound protects are known to be safe.
  unsigned Depth = Values.depthOf(&BB), Dim = Depth;
  isl::pw_aff Zero = R.toAffine(0, Depth);
  isl::set First = universe(R.Isl.get(), Depth);
  for (const Loop *L = FA.LI.getLoopFor(&BB); Dim > 0; L = L->getParentLoop()) {
    Symbol Iterator{Symbol::Iterator, --Dim};
    const Polynomial &Done = Values.doneIn(*L);
    First = First.intersect(R.toAffine(Done, Depth).eq_set(Zero));
    Slack = Slack->substitute(
        Iterator, Polynomial(Iterator) - Done * Sources[L].front()->Direction);
  }
  if (!Slack->varies())
    exclude(BB, First.intersect(R.toAffine(*Slack, Depth).lt_set(Zero)));
  return true;
}

bool ControlFlow::assume(BasicBlock &BB, Value *Condition, bool Outcome) {
  // As a flag, an invariant test may compare values of any size.
  unsigned Depth = Values.depthOf(&BB);
  Value *Flag = isa<Constant>(Condition) ? nullptr : Fixed.get(Condition);
  if (std::optional<isl::set> Holds = Flag
                                          ? R.toAffine(R.parameter(Flag), Depth)
                                                .gt_set(R.toAffine(0, Depth))
                                          : Values.condition(Condition, &BB)) {
    exclude(BB, Outcome ? Holds->complement() : *Holds);
    return true;
  }
  Value *A, *B;
  if (match(Condition, m_Not(m_Value(A))))
    return assume(BB, A, !Outcome);
  if (Outcome ? match(Condition, m_LogicalAnd(m_Value(A), m_Value(B)))
              : match(Condition, m_LogicalOr(m_Value(A), m_Value(B))))
    return assume(BB, A, Outcome) && assume(BB, B, Outcome);
  auto *Compare = dyn_cast<ICmpInst>(Condition);
  return Compare && assumeBound(BB, *Compare, Outcome);
}

/// Threads run iterations past the one that leaves. Past a sentinel, such as a
/// string's terminator, there may be no data.
Error ControlFlow::leaveToBody(BranchInst &Exit) {
  if (!Irregular)
    return refuse(Reason::EarlyExit, &Exit);
  DataExits.push_back(&Exit);
  return Error::success();
}

/// If so, \p BB may never run, whatever the parameters are.
bool ControlFlow::mayFollowDataExit(const BasicBlock &BB) const {
  if (!Irregular || all_of(R.Nest.blocks(), [](const BasicBlock *Other) {
        return !hasColdExit(*Other);
      }))
    return false;
  // An inner loop may have its first trip after an exit further down.
  const Loop *Own = FA.LI.getLoopFor(&BB);
  return Own != &R.Nest || any_of(DataExits, [&](const BranchInst *Exit) {
           return find(Order, Exit->getParent()) < find(Order, &BB);
         });
}

Expected<bool> ControlFlow::assumeBranch(BasicBlock &BB) {
  auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
  if (!Branch || !Branch->isConditional())
    return false;
  bool Outcome = R.Nest.contains(Branch->getSuccessor(0));
  if (hasColdExit(BB)) {
    if (!R.Nest.isLoopExiting(&BB))
      return refuse(Reason::EarlyExit, Branch);
    if ((Irregular && Facts[&BB].IsMasked) ||
        !assume(BB, Branch->getCondition(), Outcome))
      if (Error E = leaveToBody(*Branch))
        return E;
  } else if (Irregular || !choosesContiguousVersion(*Branch, R.Nest, FA.DT) ||
             !Fixed.get(Branch->getCondition()) ||
             !assume(BB, Branch->getCondition(), Outcome)) {
    return false;
  }
  Skipped.insert(Branch->getSuccessor(Outcome ? 1 : 0));
  BlockFacts Next{Facts[&BB].Domain, Facts[&BB].IsMasked, &BB};
  Facts.try_emplace(Branch->getSuccessor(Outcome ? 0 : 1), Next);
  return true;
}

isl::set ControlFlow::divertedBefore(const BasicBlock *BB) const {
  const isl::set &Runs = facts(BB).Domain;
  isl::set Diverted = isl::set::empty(Runs.params().get_space());
  for (const auto &[Test, Iterations] : Surprises) {
    isl::set Taken = Iterations.intersect(facts(Test).Domain);
    if (find(Order, Test) >= find(Order, BB)) {
      if (!hasColdExit(*Test))
        continue;
      // A later exit does no harm in an iteration that has been to the block.
      const Loop *Common = FA.LI.getLoopFor(Test);
      while (Common && !Common->contains(BB))
        Common = Common->getParentLoop();
      unsigned Depth = Common ? Values.depthOf(Common->getHeader()) : 0;
      Taken = withRank(Taken, Depth).subtract(withRank(Runs, Depth));
    }
    if (!isEmpty(Taken.params().intersect(Runs.params())))
      Diverted = Diverted.unite(Taken.params());
  }
  return Diverted;
}
