//===- Scheduler.cpp - Chooses the steps for a region ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Scheduler.h"

#include "ApplyPlan.h"
#include "Block.h"
#include "NoGain.h"
#include "Normalize.h"
#include "OfferToBlas.h"
#include "PlanSearch.h"
#include "ReuseBuffers.h"
#include "Script.h"
#include "SharePasses.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/VectorMath.h"
#include "weft/Graph/Verifier.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace weft;

/// The model is rough, so a plan must promise this much.
static constexpr double RequiredGain = 1.25;
static constexpr double FewestCycles = 5000;
/// LLVM's own overlap check sends a call whose output is also its input to
/// scalar code. This is that loss, weighted by how often it happens.
static constexpr double InPlacePenalty = 1.3;
/// The original is costed after splitting, yet LLVM cannot vectorise it
/// unsplit.
static constexpr double UnsplitPenalty = 2;
/// Likewise, the original makes a pass over memory for each nest.
static constexpr double UnfusedPenalty = 1.4;

/// Tiles the outermost loops that sweep over their data. Returns whether there
/// were any.
static bool tileSweeps(Schedule &S, Schedule::Slot &Node,
                       const CostModel &Costs, const SchedulerOptions &Opts,
                       int Small) {
  if (Node->K == Scope::Sequence) {
    bool Found = false;
    for (Schedule::Slot &Child : Node->Children)
      Found |= tileSweeps(S, Child, Costs, Opts, Small);
    return Found;
  }
  bool UsesThreads = Opts.Allowed.contains(Step::Parallelize);
  std::optional<TimeTiles> Tiles =
      chooseTimeTiles(S, *Node, Costs.Guess, Costs.Machine, Small);
  if (!Tiles || !(UsesThreads || Tiles->AreDiamonds) ||
      errorToBool(S.tileInTime(Node, Tiles->Sizes, UsesThreads)))
    return false;
  S.R.Estimate.NeedsThreads &= !Tiles->AreDiamonds;
  return true;
}

/// Whether \p S only adds up long arrays in order, and so waits for memory
/// rather than for arithmetic.
static bool isPlainSum(const Scope &S, const CostModel &Costs) {
  constexpr double MostCycles = 4;
  constexpr int64_t ShortSum = 10000;
  Group Body = S.tasklets();
  return S.K == Scope::Loop && S.Place == Placement() &&
         any_of(Body, [](const Tasklet *T) { return isOrderedSum(*T); }) &&
         all_of(Body,
                [&](const Tasklet *T) {
                  return !T->Opaque && T->depth() == 1 &&
                         !T->Loops.front()->runsAtMost(ShortSum) &&
                         T->Loops.front()->Direction > 0 &&
                         (T->write().Data->isTemporary() ||
                          Costs.Guess.stride(T->write(), 0) == 0) &&
                         all_of(T->Memlets, [&](const Memlet *M) {
                           return Costs.Guess.stride(*M, 0) <= 1;
                         });
                }) &&
         Costs.body(Body, {}, &S.Rows, false) <= MostCycles;
}

/// Returns whether there were any.
static bool sendSumsRound(Schedule &S, const CostModel &Costs) {
  bool Found = false;
  for (Schedule::Slot &Node : S.R.Root->K == Scope::Sequence
                                  ? MutableArrayRef(S.R.Root->Children)
                                  : MutableArrayRef(S.R.Root))
    Found |= isPlainSum(*Node, Costs) && !errorToBool(S.takeTurns(*Node));
  return Found;
}

static bool reordersSums(const Plan &P) {
  return any_of(P.Taken->Accumulators,
                std::mem_fn(&Accumulator::dependsOnOrder)) ||
         any_of(P.Parts, [](const Plan *Part) { return reordersSums(*Part); });
}

/// LLVM may order such a sum one way in the original, and another in its copy.
static bool hasFreeOpaqueSum(const Region &R) {
  const std::optional<OpaqueBody> &Body = R.Tasklets.front()->Opaque;
  return Body && Body->HasInnerLoops &&
         any_of(Body->Blocks, [](const BasicBlock *BB) {
           return any_of(*BB, [](const Instruction &I) {
             return isSumStep(I) && I.hasAllowReassoc();
           });
         });
}

/// Whether a deepest tasklet reads an array that may also be an output.
static bool mayRunInPlace(const Region &R) {
  Group All = R.allTasklets();
  unsigned Deepest = 0;
  for (const Tasklet *T : All)
    Deepest = std::max(Deepest, T->depth());
  return any_of(All, [&](const Tasklet *T) {
    return T->depth() == Deepest && !T->Opaque &&
           any_of(T->Memlets, [](const Memlet *M) {
             return !M->IsWrite && !M->Data->Twins.empty();
           });
  });
}

/// Whether a log of the old outputs costs what a second thread gains.
static bool isTooLightToLog(const Tasklet &T) {
  constexpr double FewestInstructions = 30;
  return T.Opaque &&
         (T.Opaque->Test == OpaqueBody::Testing::InLoop ||
          T.Opaque->Test == OpaqueBody::Testing::InParts) &&
         T.Opaque->Instructions < FewestInstructions &&
         any_of(T.Memlets, std::mem_fn(&Memlet::IsWrite));
}

static bool usesVectorMath(const Region &R, const MachineModel &Machine) {
  return Machine.Math && Machine.Math->isUsedIn(R);
}

static double costOfOriginal(const Region &R, const Choice &Source,
                             const CostModel &Costs) {
  auto Cost = [&](const CostModel &Model) {
    return PlanSearch(R, Model, {}, /*AsLlvmWould=*/true, 0)
        .best(Source)
        .Serial;
  };
  if (!usesVectorMath(R, Costs.Machine))
    return Cost(Costs);
  MachineModel Llvms = Costs.Machine;
  Llvms.Math = std::make_shared<VectorMath>(Llvms.Math->forLlvm());
  return Cost(CostModel(R, Llvms));
}

/// The tuner's first searches each do without one of these.
static constexpr std::array Forbidden = {
    Step::TimeTile,    Step::Tile,        Step::UnrollAndJam,
    Step::Block,       Step::Contract,    Step::Distribute,
    Step::Interchange, Step::Parallelize, Step::Vectorize};

/// Under stress, blocks and tiles are small enough for a test to fill many.
static int smallSize(const SchedulerOptions &Opts) {
  uint64_t Seed = Opts.Stress.value_or(0);
  return Seed == 0 ? 0 : int(2 + Seed % 5);
}

/// Chooses the steps. \p Variation numbers one of the tuner's searches.
static Error search(Schedule &S, const CostModel &Costs,
                    const SchedulerOptions &Opts, bool WasSplit,
                    unsigned Variation) {
  Region &R = S.R;
  // 1. Cost the original and the best alternative in the same model.
  SearchSpace Space(S, Costs, Opts, /*IsForDevice=*/false);
  double Original = costOfOriginal(R, Space.sourceOrder(), Costs);
  if (WasSplit)
    Original *= UnsplitPenalty;
  if (R.IsSequence)
    Original *= UnfusedPenalty;
  if (mayRunInPlace(R))
    Original *= InPlacePenalty;
  if (Original < FewestCycles && !Opts.Stress)
    return refuse(Reason::TooLittleWork);
  const Choice &Everything = Space.everything();
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);
  PlanSearch Search(R, Costs, Opts.Allowed, false, Opts.Stress.value_or(0));
  if (Variation > Forbidden.size())
    Search.shake(Variation);
  const Plan &Best = Search.best(Everything);
  bool Gains = Best.Parallel * RequiredGain <= Original || Opts.Stress;
  // The order of a sum must not depend on the number of threads.
  R.Estimate = {Original / Best.Serial,
                !Gains || (Best.Serial * RequiredGain > Original &&
                           !reordersSums(Best) && !hasFreeOpaqueSum(R))};

  // 2. Carry the plan out, and add the steps that the model cannot cost.
  if (Error E =
          Gains ? applyPlan(S, Best, Costs, Opts.Allowed) : Error::success())
    return E;
  if (Gains && Opts.Allowed.contains(Step::Tile))
    sharePasses(S, R.Root, Costs, smallSize(Opts));
  if (Opts.Allowed.contains(Step::TimeTile))
    Gains |= tileSweeps(S, R.Root, Costs, Opts, smallSize(Opts));
  if (Opts.Allowed.contains(Step::Parallelize))
    Gains |= sendSumsRound(S, Costs);
  if (!Gains)
    return explainNoGain(S);
  if (const Tasklet &T = *R.Tasklets.front();
      isTooLightToLog(T) && !Opts.Stress)
    return T.Opaque->Exits.empty()
               ? refuse(Reason::CostlyOverlapTest)
               : refuse(Reason::EarlyExit, T.Opaque->Exits.front());
  return Error::success();
}

/// The stored steps for the normalised \p R, in its own order of loops.
static Expected<std::optional<std::vector<ScheduleStep>>>
storedSteps(const Region &R, const SchedulerOptions &Opts) {
  if (!Opts.Record)
    return std::nullopt;
  fingerprint(R, *Opts.Record);
  const RegionSchedule *Stored = Opts.FindStored ? Opts.FindStored() : nullptr;
  if (!Stored)
    return std::nullopt;
  auto Steps = translate(Stored->Steps, Stored->Loops, Opts.Record->Loops);
  if (!Steps)
    return make_error<StepError>(Stored->Steps.front().Line,
                                 "the steps do not carry over to this order of "
                                 "loops; dump its schedule again");
  return Steps;
}

static Error chooseSteps(Region &R, const MachineModel &Machine,
                         SchedulerOptions Opts) {
  if (!R.MayUnroll) {
    Opts.Allowed.erase(Step::UnrollAndJam);
    Opts.Allowed.erase(Step::Contract);
  }
  // A quarter of the random plans keep their loops whole.
  if (Opts.Stress.value_or(0) % 4 == 3) {
    Opts.Allowed.erase(Step::Block);
    Opts.Allowed.erase(Step::TimeTile);
  }

  // 1. Normalise, so that spellings of one computation look alike.
  if (Error E = normalize(R, Opts.Allowed, /*IsForDevice=*/false))
    return E;
  bool MaySplit = Opts.Allowed.contains(Step::Vectorize);
  std::optional<std::vector<ScheduleStep>> Stored;
  if (Error E = storedSteps(R, Opts).moveInto(Stored))
    return E;
  unsigned Variation = 0;
  if (Stored && Stored->size() == 1 && Stored->front().Name == "search") {
    Variation = std::exchange(Stored, {})->front().Sizes.front();
    if (Variation - 1 < Forbidden.size())
      Opts.Allowed.erase(Forbidden[Variation - 1]);
  }

  // 2. Cut the tasklets into blocks, and around pivots and boundaries.
  std::vector<ScheduleStep> Steps;
  if (Stored) {
    if (Error E = replayBlocks(R, *Stored, Steps))
      return E;
  } else if (Opts.Allowed.contains(Step::Block)) {
    for (const auto &[Rows, Size] : blockNests(R, smallSize(Opts)))
      Steps.push_back({"block", {operandsOf(Rows)}, {Size}});
  }
  bool WasSplit = !Steps.empty();
  WasSplit |= MaySplit && splitAtPivots(R);
  WasSplit |= MaySplit && peelBoundaries(R);
  // The tasklets that they name have been replaced.
  if (WasSplit)
    R.Nodes.clear();

  // 3. Shape and place the loops, and check the result as a whole.
  Schedule S(R);
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);
  CostModel Costs(R, Machine);
  if (Error E = Stored ? replay(S, *Stored, Costs, Opts)
                       : search(S, Costs, Opts, WasSplit, Variation))
    return E;
  // The choice between a vector function and libm's must not depend on the
  // number of threads.
  R.Estimate.NeedsThreads &= !usesVectorMath(R, Machine);
  recordCosts(R, Costs);
  if (Error E = verifyRegion(R))
    return E;
  if (Error E = S.Deps.verify(*R.Root))
    return E;
  if (Opts.Record) {
    append_range(Steps, describeTree(R));
    Opts.Record->Steps = std::move(Steps);
  }
  if (Opts.UseBlas)
    offerToBlas(R, *R.Root);
  if (Opts.Allowed.contains(Step::Privatize))
    reuseBuffers(R, /*IsForDevice=*/false);
  return Error::success();
}

Error weft::scheduleRegion(Region &R, const MachineModel &Machine,
                           const SchedulerOptions &Opts) {
  TimeTraceScope Timer("WeftSchedule");
  Error E = unlessSolverFailed(chooseSteps(R, Machine, Opts), R.Isl);
  if (!E || E.isA<StepError>() || !R.Tasklets.front()->Opaque)
    return E;
  Refusal Why = takeRefusal(std::move(E));
  Why.IsAboutOuterLoop = true;
  return make_error<Refusal>(Why);
}
