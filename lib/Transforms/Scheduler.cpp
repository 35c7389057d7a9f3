//===- Scheduler.cpp - Chooses the steps for a region ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Scheduler.h"

#include "NoGain.h"
#include "Normalize.h"
#include "OfferToBlas.h"
#include "PlanSearch.h"
#include "ReuseBuffers.h"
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
/// A map at least this long keeps any number of threads busy.
static constexpr int64_t LongMap = 256;

static Error applyPlan(Schedule &S, Schedule::Slot &Node, const Plan &P);

static Error applyLoop(Schedule &S, Schedule::Slot &Node, const Plan &P) {
  Band Rows = P.Taken->Rows;
  Row First = Rows.begin()->second;
  for (auto &[Id, Own] : Rows)
    Own = Row{Own.Dim, Own.Sign};
  if (Error E = First.isTile() ? S.tile(Node, Rows, First.TileSize)
                               : S.interchange(Node, Rows))
    return E;
  if (First.Skew != 0)
    if (Error E = S.skew(*Node, First.SkewDim, First.Skew))
      return E;
  if (Error E = applyPlan(S, Node->Children.front(), *P.Parts.front()))
    return E;
  if (P.Place.isVector())
    return S.vectorize(*Node, P.Place.Lanes, P.Place.Registers);
  return P.Place.Copies > 1 ? S.unrollAndJam(*Node, P.Place.Copies)
                            : Error::success();
}

static Error applySplit(Schedule &S, Schedule::Slot &Node, const Plan &P) {
  SmallVector<Group> Parts;
  for (const Plan *Part : P.Parts)
    Parts.push_back(Part->For->Tasklets);
  if (Error E = S.distribute(Node, Parts))
    return E;
  for (auto [Child, Part] : zip_equal(Node->Children, P.Parts))
    if (Error E = applyPlan(S, Child, *Part))
      return E;
  Node = Scope::sequence(std::move(Node->Children));
  return Error::success();
}

static Error applyPlan(Schedule &S, Schedule::Slot &Node, const Plan &P) {
  if (P.Taken->K == Option::Split)
    return applySplit(S, Node, P);
  if (P.Taken->K == Option::Library)
    S.contract(Node, P.Taken->Product);
  if (P.Taken->K == Option::Reduce)
    S.reduce(Node, P.Taken->Accumulators);
  if (P.Taken->K == Option::Loop)
    if (Error E = applyLoop(S, Node, P))
      return E;
  return P.Place.Threads ? S.parallelize(*Node) : Error::success();
}

/// Such a node has loops of its own, and shares them out itself.
static bool holdsLibraryNode(const Scope &S) {
  bool Found = false;
  S.forEach([&](const Scope &Inner) {
    Found |= Inner.K == Scope::Library || Inner.K == Scope::Reduce;
  });
  return Found;
}

/// Fusion saves a pass over the data that two loops share.
static bool isWorthFusing(const Scope &A, const Scope &B,
                          const CostModel &Costs) {
  if (A.K != Scope::Loop || B.K != Scope::Loop || !A.IsMap || !B.IsMap ||
      holdsLibraryNode(A) || holdsLibraryNode(B))
    return false;
  Group First = A.tasklets(), Second = B.tasklets();
  const Row &RowA = A.Rows.begin()->second, &RowB = B.Rows.begin()->second;
  // Lanes need both loops to run over the same points.
  if (RowA.isTile() || RowB.isTile() ||
      (A.Place.grain() > 1 &&
       !(RowA == RowB &&
         all_of(concat<const Tasklet *const>(First, Second),
                [&](const Tasklet *T) {
                  return T->depth() == First.front()->depth() &&
                         T->Domain.is_equal(First.front()->Domain).is_true();
                }))))
    return false;
  for (const Tasklet *X : First)
    for (const Tasklet *Y : Second)
      for (const Memlet *M : X->Memlets)
        for (const Memlet *N : Y->Memlets) {
          double Stride = Costs.Guess.stride(*M, A.Rows.at(X->Id).Dim);
          if (M->Data == N->Data && Stride != 0 &&
              Stride == Costs.Guess.stride(*N, B.Rows.at(Y->Id).Dim))
            return true;
        }
  return false;
}

static void fuseIntoProducts(Schedule &S, Scope &Sequence) {
  for (unsigned N = 0; N < Sequence.Children.size(); ++N) {
    if (Sequence.Children[N]->K != Scope::Library)
      continue;
    while (N > 0 && !errorToBool(S.fuseIntoProduct(Sequence, N, N - 1)))
      --N;
    while (N + 1 < Sequence.Children.size() &&
           !errorToBool(S.fuseIntoProduct(Sequence, N, N + 1)))
      continue;
  }
}

static void fuseNeighbours(Schedule &S, Schedule::Slot &Node,
                           const CostModel &Costs) {
  if (Node->K == Scope::Sequence) {
    fuseIntoProducts(S, *Node);
    for (unsigned N = 0; N + 1 < Node->Children.size();)
      if (!isWorthFusing(*Node->Children[N], *Node->Children[N + 1], Costs) ||
          errorToBool(S.fuse(*Node, N)))
        ++N;
    Node = Scope::sequence(std::move(Node->Children));
  }
  if (Node->K != Scope::Library && Node->K != Scope::Reduce)
    for (Schedule::Slot &Child : Node->Children)
      fuseNeighbours(S, Child, Costs);
}

static void collapseShortMaps(Schedule &S, Scope &Node,
                              const CostModel &Costs) {
  if (!Node.Place.Threads) {
    for (Schedule::Slot &Child : Node.Children)
      collapseShortMaps(S, *Child, Costs);
    return;
  }
  if (Node.K != Scope::Loop || Node.body().K != Scope::Loop ||
      holdsLibraryNode(Node))
    return;
  if (all_of(Node.tasklets(), [&](const Tasklet *T) {
        unsigned Outer = Node.Rows.at(T->Id).Dim,
                 Inner = Node.body().Rows.at(T->Id).Dim;
        return T->Loops[Outer]->MaxTrips.value_or(0) < LongMap &&
               !(Costs.Guess.coupledWith(*T, Inner) >> Outer & 1);
      }))
    consumeError(S.collapse(Node));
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

/// Notes in each leaf what one instance costs, for the run-time thresholds.
static void recordCosts(Scope &Node, RegisterTile Tile, const Scope *Around,
                        const CostModel &Costs) {
  constexpr double BytesPerCycle = 32;
  if (Node.K == Scope::Library) {
    Node.Cycles = Costs.perProduct(*Node.Task, Node.Product);
    for (Schedule::Slot &Fused : drop_begin(Node.Children))
      recordCosts(*Fused, {}, nullptr, Costs);
    return;
  }
  if (Node.K == Scope::Leaf) {
    const Tasklet &T = *Node.Task;
    double Streamed = 0;
    for (const Memlet *M : T.Memlets)
      if (Around && !M->Data->isTemporary() &&
          Costs.Guess.stride(*M, Around->Rows.at(T.Id).Dim) != 0)
        Streamed += M->Data->ElementBytes;
    Node.Cycles = std::max(
        Streamed / BytesPerCycle / 2,
        Costs.body({&T}, Tile, Around ? &Around->Rows : nullptr,
                   Around && !Around->IsMap && Tile.Vector != &Around->Rows &&
                       !isReorderableReduction(T)) /
            Tile.grain());
    return;
  }
  if (Node.K == Scope::Reduce) {
    Group Body = Node.tasklets();
    const Scope &Innermost =
        *Node.loopsAround(Node.nodeOf(*Body.front())).back();
    recordCosts(Node.body(),
                {&Innermost.Rows, nullptr, Costs.lanesFor(Body), 1, 1}, nullptr,
                Costs);
    Node.body().forEach(
        [&](const Scope &Inner) { Node.Cycles += Inner.Cycles; });
    return;
  }
  if (Node.Place.isVector())
    Tile = {&Node.Rows, Tile.Jam, Node.Place.Lanes, Node.Place.Registers,
            Tile.Copies};
  if (Node.Place.Copies > 1)
    Tile = {Tile.Vector, &Node.Rows, Tile.Lanes, Tile.Registers,
            Node.Place.Copies};
  for (Schedule::Slot &Child : Node.Children)
    recordCosts(*Child, Tile, Node.K == Scope::Loop ? &Node : Around, Costs);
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

static Error chooseSteps(Region &R, const MachineModel &Machine,
                         SchedulerOptions Opts) {
  if (!R.MayUnroll) {
    Opts.Allowed.erase(Step::UnrollAndJam);
    Opts.Allowed.erase(Step::Contract);
  }
  // 1. Normalise, so that spellings of one computation look alike.
  if (Error E = normalize(R, Opts.Allowed, /*IsForDevice=*/false))
    return E;
  bool WasSplit = Opts.Allowed.contains(Step::Vectorize) && splitAtPivots(R);
  WasSplit |= Opts.Allowed.contains(Step::Vectorize) && peelBoundaries(R);
  // The tasklets that they name have been replaced.
  if (WasSplit)
    R.Nodes.clear();
  Schedule S(R);
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);

  // 2. Cost the original and the best alternative in the same model.
  CostModel Costs(R, Machine);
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
  const Plan &Best = Search.best(Everything);
  bool Gains = Best.Parallel * RequiredGain <= Original || Opts.Stress;
  // The order of a sum must not depend on the number of threads.
  R.Estimate = {Original / Best.Serial,
                !Gains || (Best.Serial * RequiredGain > Original &&
                           !reordersSums(Best) && !hasFreeOpaqueSum(R))};

  // 3. Carry the plan out, step by step, and check the result as a whole.
  if (Gains) {
    if (Error E = applyPlan(S, R.Root, Best))
      return E;
    if (Opts.Allowed.contains(Step::Fuse))
      fuseNeighbours(S, R.Root, Costs);
    collapseShortMaps(S, *R.Root, Costs);
  }
  bool TakesTurns =
      Opts.Allowed.contains(Step::Parallelize) && sendSumsRound(S, Costs);
  if (!Gains && !TakesTurns)
    return explainNoGain(S);
  if (const Tasklet &T = *R.Tasklets.front();
      isTooLightToLog(T) && !Opts.Stress)
    return T.Opaque->Exits.empty()
               ? refuse(Reason::CostlyOverlapTest)
               : refuse(Reason::EarlyExit, T.Opaque->Exits.front());
  // Nor must the choice between a vector function and libm's.
  R.Estimate.NeedsThreads &= !usesVectorMath(R, Machine);
  recordCosts(*R.Root, {}, nullptr, Costs);
  if (Error E = verifyRegion(R))
    return E;
  if (Error E = S.Deps.verify(*R.Root))
    return E;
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
  if (!E || !R.Tasklets.front()->Opaque)
    return E;
  Refusal Why = takeRefusal(std::move(E));
  Why.IsAboutOuterLoop = true;
  return make_error<Refusal>(Why);
}
