//===- Lifter.cpp - From a loop nest to a region --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Lifter.h"

#include "EntryConditions.h"
#include "LoopArrays.h"
#include "TaskletBuilder.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/Sweeps.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace weft;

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
  if (Error E = privatizeLoopArrays(R, FA, Flow))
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
