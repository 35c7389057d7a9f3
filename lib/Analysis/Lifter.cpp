//===- Lifter.cpp - From a loop nest to a region --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Lifter.h"

#include "EntryConditions.h"
#include "TaskletBuilder.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/Analysis/Sweeps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace weft;

/// A temporary has no strides for the guard to check, so each of \p M's
/// subscripts is assumed to stay inside its row.
static bool assumeWithinRows(const Memlet &M, Indices &Values) {
  ArrayRef<Polynomial> Strides = M.Data->Strides;
  for (size_t Dim = 1; Dim < Strides.size(); ++Dim) {
    auto [Length, Rest] = Strides[Dim - 1].divide(Strides[Dim]);
    if (!Rest.isZero())
      return false;
    const BasicBlock *At = M.Origin->getParent();
    Values.assumeNonNegative(M.Subscripts[Dim], At);
    Values.assumeNonNegative(Length - 1 - M.Subscripts[Dim], At);
  }
  return Strides.back().asConstant().has_value();
}

/// An array that is declared inside a loop is private to its iterations. The
/// region must not use its stack slot, which others may hold in the meantime.
static Error privatizeLocalArrays(Region &R, const FunctionAnalyses &FA,
                                  ControlFlow &Flow) {
  for (Container &C : R.Containers) {
    const Value *Object = C.Base ? getUnderlyingObject(C.Base) : nullptr;
    if (!isa_and_present<AllocaInst>(Object))
      continue;
    SmallVector<const Instruction *> Markers;
    for (const User *U : Object->users())
      if (const auto *I = cast<Instruction>(U);
          I->isLifetimeStartOrEnd() && R.Nest.contains(I))
        Markers.push_back(I);
    std::vector<Memlet *> Accesses = R.memletsOf(C);
    if (Markers.empty() || Accesses.empty())
      continue;
    const Loop *Home = FA.LI.getLoopFor(Markers.front()->getParent());
    bool IsWhole =
        count_if(R.Containers, [&](const Container &Other) {
          return Other.Base && getUnderlyingObject(Other.Base) == Object;
        }) == 1;
    if (!IsWhole ||
        any_of(Markers,
               [&](const Instruction *I) {
                 return FA.LI.getLoopFor(I->getParent()) != Home;
               }) ||
        any_of(Accesses,
               [&](const Memlet *M) { return !Home->contains(M->Origin); }))
      return refuse(Reason::UnsupportedOperation, Markers.front(),
                    "this use of a local array");
    for (Container &Other : R.Containers)
      erase(Other.Twins, &C);
    // Flat subscripts need no check that rows stay apart.
    bool IsFlat =
        all_of(Accesses, [](const Memlet *M) { return M->Offset.isAffine(); });
    for (Memlet *M : Accesses) {
      if (IsFlat)
        M->Subscripts = {M->Offset};
      else if (!assumeWithinRows(*M, Flow.Values))
        return refuse(Reason::NonAffineWrite, M->Origin,
                      describeArrayOf(*M->Origin));
    }
    C.Base = nullptr;
    C.Strides.clear();
    C.Twins.clear();
    C.PrivateDepth = Flow.Values.depthOf(Home->getHeader());
    for (Memlet *M : Accesses)
      R.redirectToPrivate(*M, C);
  }
  return Error::success();
}

namespace {
struct OpaqueAttempt {
  bool MayReassociate;
  /// Each inner loop that proves to be irregular is added.
  ControlFlow::LoopSet Irregular = {};
};
} // namespace

static Error buildTasklets(Region &R, const FunctionAnalyses &FA,
                           ControlFlow &Flow, const OpaqueAttempt *Opaque) {
  MemoryAccesses Memory(R, Flow);
  auto CollectConditions = [&] {
    Flow.Values.Strides.record(
        [&](const BasicBlock *BB) { return Flow.facts(BB).Domain; });
    return collectEntryConditions(R, FA, Flow, Memory);
  };
  if (Opaque)
    return buildOpaqueTasklet(R, FA, Flow, Memory, Opaque->MayReassociate,
                              CollectConditions);
  if (Error E = buildPureTasklets(R, FA, Flow, Memory))
    return E;
  erase_if(R.Tasklets, [](const auto &T) { return isEmpty(T->Domain); });
  if (Error E = privatizeLocalArrays(R, FA, Flow))
    return E;
  return CollectConditions();
}

/// With \p AcceptEven, all rows of a table are taken to be equally long, and it
/// has the last word on the region.
static Expected<std::unique_ptr<Region>>
lift(Loop &Nest, const FunctionAnalyses &FA, uint64_t Budget,
     OpaqueAttempt *Opaque,
     function_ref<bool(const Region &)> AcceptEven = nullptr,
     const FlatLoops *Flat = nullptr, bool IsTiled = false) {
  auto R = std::make_unique<Region>(Nest, Budget);
  R->IsSequence = isSequence(Nest);
  R->Location =
      (R->IsSequence ? *Nest.getSubLoops().front() : Nest).getStartLoc();
  ControlFlow Flow(*R, FA);
  Flow.Flat = Flat;
  Flow.VisitsEveryOrigin = IsTiled;
  Flow.Fixed.AssumesEvenRows = bool(AcceptEven);
  Error E = Flow.analyze(Opaque ? &Opaque->Irregular : nullptr);
  if (const Loop *Failed = Flow.currentLoop();
      E && Opaque && Failed && Failed != &Nest && !R->Isl.hasFailed()) {
    consumeError(std::move(E));
    Opaque->Irregular.insert(Failed);
    return lift(Nest, FA, Budget, Opaque);
  }
  if (!E)
    E = buildTasklets(*R, FA, Flow, Opaque);
  if (!E && AcceptEven && !AcceptEven(*R))
    E = refuse(Reason::UnknownTripCount);
  if (E || R->Isl.hasFailed())
    Flow.Fixed.eraseFirstRows();
  if (R->Isl.hasFailed()) {
    consumeError(std::move(E));
    return refuseAfterFailure(R->Isl);
  }
  if (E)
    return E;
  if (R->Tasklets.empty())
    return refuse(Reason::TooLittleWork);
  R->resetSchedule();
  return R;
}

Expected<std::unique_ptr<Region>>
weft::liftTiledNest(Loop &Nest, const FunctionAnalyses &FA, uint64_t Budget) {
  TimeTraceScope Timer("WeftLift");
  return lift(Nest, FA, Budget, nullptr, nullptr, nullptr, /*IsTiled=*/true);
}

Expected<std::unique_ptr<Region>> weft::liftNest(Loop &Nest,
                                                 const FunctionAnalyses &FA,
                                                 uint64_t Budget,
                                                 bool MayReassociate) {
  if (Error E = screenShape(Nest, FA.DT))
    return E;
  TimeTraceScope Timer("WeftLift");
  Expected<std::unique_ptr<Region>> Pure = lift(Nest, FA, Budget, nullptr);
  if (Pure && isSequence(Nest))
    if (FlatLoops Flat(**Pure, FA.LI); !Flat.empty())
      return lift(Nest, FA, Budget, nullptr, nullptr, &Flat);
  if (Pure || isSequence(Nest))
    return Pure;
  Refusal Why = takeRefusal(Pure.takeError());
  // Rows that are only read are left to an opaque tasklet if it can take them,
  // since it also runs rows of unequal length.
  bool OnlyReadsRows = false;
  auto WritesRows = [&](const Region &R) {
    OnlyReadsRows = none_of(R.Containers, [&](const Container &C) {
      return !C.Tables.empty() && R.isWritten(C);
    });
    return !OnlyReadsRows;
  };
  if (Why.Why == Reason::UnknownTripCount || Why.Why == Reason::EarlyExit)
    if (auto Even =
            expectedToOptional(lift(Nest, FA, Budget, nullptr, WritesRows)))
      return std::move(*Even);
  if (is_contained({Reason::UnknownTripCount, Reason::NonAffineRead,
                    Reason::NonAffineWrite, Reason::ConditionalRow,
                    Reason::EarlyExit},
                   Why.Why)) {
    OpaqueAttempt Attempt{MayReassociate};
    Expected<std::unique_ptr<Region>> Opaque = lift(Nest, FA, Budget, &Attempt);
    if (Opaque)
      return Opaque;
    // Loaded bounds and gathers are no obstacle in themselves.
    if (Refusal Second = takeRefusal(Opaque.takeError());
        is_contained({Reason::OrderedSum, Reason::OrderedScatter,
                      Reason::CostlyOverlapTest},
                     Second.Why) ||
        (Why.Why != Reason::EarlyExit && Why.Why != Reason::ConditionalRow &&
         is_contained(
             {Reason::NonAffineRead, Reason::NonAffineWrite, Reason::EarlyExit},
             Second.Why)))
      Why = Second;
    Why.IsAboutOuterLoop = true;
  }
  if (OnlyReadsRows)
    if (auto Even = expectedToOptional(lift(
            Nest, FA, Budget, nullptr, [](const Region &) { return true; })))
      return std::move(*Even);
  return make_error<Refusal>(Why);
}
