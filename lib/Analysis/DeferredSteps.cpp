//===- DeferredSteps.cpp - The part of a body that keeps its order --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (e...) {                    parallel for (e...)
//     f = work(e);                    log[e] = {&y[node[e]], work(e)};
//     y[node[e]] += f;        =>    for (e...) {
//     sum += f * f;                   *log[e].where += log[e].f;
//   }                                 sum += log[e].f * log[e].f;
//                                   }
//
// A scatter or a carried scalar that nothing else in the body looks at is done
// afterwards, in order, so it rounds as it did.
//
//===----------------------------------------------------------------------===//

#include "OpaqueTasklet.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/SourceNames.h"

#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace weft;

/// What logging and replaying take for a step and for each operand, and the
/// share of the loop that they may.
static constexpr double StepInstructions = 4, MaxDeferredShare = 0.25;
static constexpr int64_t MaxRepeats = 256;
/// A byte numbers them.
static constexpr size_t MaxSteps = 64;

static bool isArithmetic(const Instruction &I) {
  return !I.mayReadOrWriteMemory() && !I.isTerminator() && !isa<PHINode>(I);
}

/// The instructions of the body that depend on \p Roots, in order.
static std::vector<Instruction *> dependents(const OpaqueDraft &D,
                                             ArrayRef<Value *> Roots) {
  SmallPtrSet<const Value *, 8> Seen(from_range, Roots);
  std::vector<Instruction *> Found;
  for (BasicBlock *BB : D.Body.Blocks)
    for (Instruction &I : *BB)
      if (!Seen.contains(&I) && any_of(I.operands(), [&](const Value *V) {
            return Seen.contains(V);
          })) {
        Seen.insert(&I);
        Found.push_back(&I);
      }
  return Found;
}

static void addOperand(const OpaqueDraft &D, DeferredStep &Step, Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  if (I && D.R.Nest.contains(I) && !is_contained(Step.Instructions, I) &&
      !is_contained(Step.Operands, V) &&
      none_of(D.Body.Carried,
              [&](const OpaqueBody::Scalar &S) { return S.Phi == V; }))
    Step.Operands.push_back(V);
}

static DeferredStep makeStep(const OpaqueDraft &D,
                             std::vector<Instruction *> Instructions,
                             Instruction *Where, int64_t Repeats) {
  DeferredStep Step{std::move(Instructions), {}, Where, Repeats};
  for (Instruction *I : Step.Instructions)
    for (Value *Operand : I->operands())
      addOperand(D, Step, Operand);
  return Step;
}

static bool isCheap(const OpaqueDraft &D, ArrayRef<DeferredStep> More) {
  double Cost = 0;
  for (const DeferredStep &Step :
       concat<const DeferredStep>(D.Body.Deferred, More))
    Cost +=
        StepInstructions * double((1 + Step.Operands.size()) * Step.Repeats);
  return Cost <= MaxDeferredShare * D.Body.Instructions &&
         D.Body.Deferred.size() + More.size() <= MaxSteps;
}

static bool deferCarriedScalars(OpaqueDraft &D) {
  const Loop &Nest = D.R.Nest;
  BasicBlock *Latch = Nest.getLoopLatch();
  auto Phis = to_vector(
      map_range(D.Body.Carried,
                [](const OpaqueBody::Scalar &S) -> Value * { return S.Phi; }));
  DeferredStep Step =
      makeStep(D, dependents(D, Phis), Latch->getTerminator(), 1);
  for (const OpaqueBody::Scalar &S : D.Body.Carried)
    addOperand(D, Step, S.Phi->getIncomingValueForBlock(Latch));
  // A phi of an inner loop may use a dependent that comes after it.
  auto StaysInStep = [&](const Value *V) {
    return all_of(V->users(), [&](const User *U) {
      return is_contained(Step.Instructions, U) || is_contained(Phis, U) ||
             !Nest.contains(cast<Instruction>(U));
    });
  };
  if (!isCheap(D, Step) ||
      !all_of(Step.Instructions, [&](const Instruction *I) {
        return isArithmetic(*I) && StaysInStep(I) &&
               D.FA.LI.getLoopFor(I->getParent()) == &Nest &&
               D.FA.DT.dominates(I->getParent(), Latch);
      }))
    return false;
  D.Body.Deferred.push_back(std::move(Step));
  D.R.Steps.emplace_back("defer");
  return true;
}

/// Gives each scalar a family, which has the scalar's number.
static Error foldCarriedScalars(OpaqueDraft &D) {
  for (const OpaqueBody::Scalar &S : D.Body.Carried) {
    std::optional<Fold> Total = matchFold(D, S);
    if (!Total)
      return refuse(Reason::Recurrence, S.Phi, "a scalar");
    if (!D.allows(*Total))
      return refuse(Reason::OrderedSum, Total->Arithmetic.front(), "a scalar");
    AccessFamily &Family = D.Body.Families.emplace_back();
    Family.IsWritten = true;
    Family.Folds = std::move(Total);
  }
  return Error::success();
}

Error weft::splitOffCarriedScalars(OpaqueDraft &D) {
  if (D.Body.Carried.empty())
    return Error::success();
  const Loop &Nest = D.R.Nest;
  BasicBlock *Latch = Nest.getLoopLatch();
  if (exitTestOf(Nest) != Nest.getHeader() || Latch == Nest.getHeader())
    return refuse(Reason::Recurrence, D.Body.Carried.front().Phi, "a scalar");
  for (OpaqueBody::Scalar &S : D.Body.Carried) {
    S.Start = S.Phi->getIncomingValueForBlock(Nest.getLoopPreheader());
    S.Next = S.Phi->getIncomingValueForBlock(Latch);
  }
  bool IsDeferred = deferCarriedScalars(D);
  if (Error E = IsDeferred ? Error::success() : foldCarriedScalars(D))
    return E;
  for (auto [Number, S] : enumerate(D.Body.Carried)) {
    BasicBlock &Entry = Latch->getParent()->getEntryBlock();
    S.Slot = new AllocaInst(S.Phi->getType(), 0, "weft.result", Entry.begin());
    D.R.Results.push_back({S.Phi, S.Slot});
    D.R.Inputs.insert(S.Slot);
    if (IsDeferred)
      continue;
    D.Body.Families[Number].Folds->Base = S.Slot;
    D.Body.Totals.push_back({S, unsigned(Number)});
    std::string Name = sourceNameOf(*S.Phi);
    D.R.Steps.push_back("fold " +
                        (Name.empty() ? "a scalar" : "'" + Name + "'"));
  }
  if (!IsDeferred)
    D.Body.Carried.clear();
  return Error::success();
}

/// The most times that one iteration can run \p BB, if that is small.
static std::optional<int64_t> repeatsOf(const OpaqueDraft &D,
                                        const BasicBlock &BB) {
  std::vector<const SourceLoop *> Loops = D.Flow.loopsAround(&BB);
  if (Loops.size() != D.FA.LI.getLoopDepth(&BB) + 1 - D.R.Nest.getLoopDepth())
    return std::nullopt;
  int64_t Repeats = 1;
  const Loop *L = D.FA.LI.getLoopFor(&BB);
  for (const SourceLoop *Source : reverse(drop_begin(Loops))) {
    if (!Source->runsAtMost(MaxRepeats / Repeats))
      return std::nullopt;
    // What comes before the exit test runs once more.
    Repeats *= std::max<int64_t>(*Source->MaxTrips, 1) +
               !D.FA.DT.properlyDominates(exitTestOf(*L), &BB);
    L = L->getParentLoop();
  }
  return Repeats;
}

/// \p Store, and the load of \p Family and the arithmetic that lead to it
/// alone.
static std::vector<Instruction *> updateOf(const OpaqueDraft &D,
                                           StoreInst &Store,
                                           ArrayRef<Instruction *> Family) {
  auto *It = find(Family, &Store);
  auto *Load =
      It == Family.begin() ? nullptr : dyn_cast<LoadInst>(*std::prev(It));
  if (!Load)
    return {&Store};
  std::vector<Instruction *> Update = dependents(D, Load);
  bool IsClosed =
      !Update.empty() && Update.back() == &Store &&
      Load->getParent() == Store.getParent() &&
      all_of(drop_end(Update),
             [&](const Instruction *I) {
               return isArithmetic(*I) && I->getParent() == Store.getParent() &&
                      all_of(I->users(), [&](const User *U) {
                        return is_contained(Update, U);
                      });
             }) &&
      all_of(Load->users(),
             [&](const User *U) { return is_contained(Update, U); }) &&
      !is_contained(Update, Store.getPointerOperand()) &&
      Load != Store.getPointerOperand();
  Update.insert(Update.begin(), Load);
  return IsClosed ? Update : std::vector<Instruction *>();
}

void weft::deferScatters(OpaqueDraft &D) {
  for (auto [Number, Family] : enumerate(D.Body.Families)) {
    SmallVector<Instruction *> Members;
    for (const IrregularAccess &A : D.Body.Irregulars)
      if (A.Family == Number)
        Members.push_back(A.Access);
    std::vector<DeferredStep> Steps;
    size_t Covered = 0;
    for (Instruction *I :
         Family.IsWritten ? Members : SmallVector<Instruction *>())
      if (std::optional<int64_t> Repeats = repeatsOf(D, *I->getParent());
          Repeats && isa<StoreInst>(I))
        if (std::vector<Instruction *> Update =
                updateOf(D, *cast<StoreInst>(I), Members);
            !Update.empty()) {
          Covered += 1 + isa<LoadInst>(Update.front());
          Steps.push_back(makeStep(D, std::move(Update), I, *Repeats));
        }
    if (Members.empty() || Covered != Members.size() || !isCheap(D, Steps))
      continue;
    Family.IsDeferred = true;
    append_range(D.Body.Deferred, Steps);
    D.R.Steps.emplace_back("defer");
  }
}
