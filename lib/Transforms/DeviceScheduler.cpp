//===- DeviceScheduler.cpp - Divides a region into kernels ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceSearch.h"
#include "NoGain.h"
#include "Normalize.h"
#include "OfferToBlas.h"
#include "ReuseBuffers.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Graph/Verifier.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace weft;

/// A nest that is sure to run fewer statements is not worth a kernel's code.
static constexpr double FewestInstances = 64;
/// Iterations for each thread: enough loads in flight to fill the memory bus.
static constexpr unsigned TileLanes = 4;
static constexpr int64_t ShortMap = 32;
/// In one loop. More would leave a slab too few terms.
static constexpr size_t MaxStagedReads = 4;

static Error applyPlan(Schedule &S, Schedule::Slot &Node, const DevicePlan &P) {
  if (P.K == DevicePlan::Kernel) {
    unsigned Maps = 0;
    for (const DevicePlan *Inner = P.Parts.front();
         Inner->K == DevicePlan::Grid; Inner = Inner->Parts.front())
      ++Maps;
    if (Error E = applyPlan(S, Node, *P.Parts.front()))
      return E;
    return S.offload(Node, Maps);
  }
  if (!P.Taken || P.Taken->K == Option::Keep)
    return Error::success();
  if (P.Taken->K == Option::Reduce) {
    S.reduce(Node, P.Taken->Accumulators);
    return Error::success();
  }
  if (P.Taken->K == Option::Library) {
    S.contract(Node, P.Taken->Product);
    return Error::success();
  }

  const Band &Rows = P.Taken->Rows;
  auto Parts = to_vector(map_range(
      P.Parts, [](const DevicePlan *Part) { return Part->For->Tasklets; }));
  if (Error E = P.Taken->K == Option::Split      ? S.distribute(Node, Parts)
                : Rows.begin()->second.Skew != 0 ? S.wavefront(Node, Rows)
                                                 : S.interchange(Node, Rows))
    return E;
  for (auto [Child, Part] : zip_equal(Node->Children, P.Parts))
    if (Error E = applyPlan(S, Child, *Part))
      return E;
  if (Node->K == Scope::Sequence)
    Node = Scope::sequence(std::move(Node->Children));
  return Error::success();
}

static bool hasManyThreads(const DevicePlan &P) {
  return P.K == DevicePlan::Grid ||
         (P.Taken &&
          (P.Taken->K == Option::Library || P.Taken->K == Option::Reduce)) ||
         any_of(P.Parts,
                [](const DevicePlan *Part) { return hasManyThreads(*Part); });
}

/// Gives each thread several iterations of one map: of the one around the
/// threads' own, where rows then share what they read.
static Error tileRegisters(Schedule &S, ArrayRef<Scope *> Grid,
                           const Sizes &Guess) {
  const Scope *Body = &Grid.back()->body();
  Scope &Tiled = *Grid[Grid.size() - std::min<size_t>(Grid.size(), 2)];
  bool HasLoops = false, Shares = false;
  Body->forEach(
      [&](const Scope &Inner) { HasLoops |= Inner.K == Scope::Loop; });
  for (const Tasklet *T : Body->tasklets()) {
    unsigned Dim = Tiled.Rows.at(T->Id).Dim;
    if (T->Mask || T->Loops[Dim]->runsAtMost(ShortMap) ||
        Guess.coupledWith(*T, Dim) >> (Dim + 1) != 0)
      return Error::success();
    Shares |= any_of(T->Memlets, [&](const Memlet *M) {
      return Guess.stride(*M, Dim) == 0 &&
             Guess.stride(*M, Grid.back()->Rows.at(T->Id).Dim) != 0;
    });
  }
  return !HasLoops || Shares ? S.vectorize(Tiled, TileLanes, 1)
                             : Error::success();
}

/// Stages the reads of one long loop that all threads share, or that walk along
/// a row of each thread's own.
static void stageReads(Schedule &S, Scope &Kernel, const Sizes &Guess) {
  const Scope &Map = Kernel.body();
  // Spare threads compute on whatever they find.
  bool IsSafe = true;
  for (const Tasklet *T : Map.tasklets()) {
    unsigned Dim = Map.Rows.at(T->Id).Dim;
    IsSafe &= !T->SetsErrno && Guess.coupledWith(*T, Dim) >> (Dim + 1) == 0 &&
              !T->Loops[Dim]->runsAtMost(ShortMap);
    forEachNode(T->Value, [&](const Expr &E) { IsSafe &= isSpeculatable(E); });
  }
  MutableArrayRef<Schedule::Slot> Parts = Map.body().K == Scope::Sequence
                                              ? Map.body().Children
                                              : Kernel.body().Children;
  for (Schedule::Slot &Loop :
       IsSafe ? Parts : MutableArrayRef<Schedule::Slot>()) {
    if (Loop->K != Scope::Loop)
      continue;
    std::vector<const Memlet *> Reads;
    for (const Tasklet *T : Loop->tasklets())
      for (const Memlet *M : T->Memlets) {
        unsigned Dim = Loop->Rows.at(T->Id).Dim;
        double Along = Guess.stride(*M, Dim),
               Across = Guess.stride(*M, Map.Rows.at(T->Id).Dim);
        if (!M->IsWrite && !M->Data->isTemporary() &&
            !T->Loops[Dim]->runsAtMost(ShortMap) &&
            Loop->loopsAround(Loop->nodeOf(*T)).size() == 1 &&
            Reads.size() < MaxStagedReads &&
            (Across == 0 ? Along != 0 : Along == 1 && Across > ShortMap))
          Reads.push_back(M);
      }
    if (!Reads.empty() && !errorToBool(S.stage(Kernel, *Loop, Reads)))
      return;
  }
}

static Error tileKernels(Schedule &S, Scope &Node, const Sizes &Guess,
                         StepSet Allowed) {
  if (Node.K != Scope::Kernel) {
    for (Schedule::Slot &Child : Node.Children)
      if (Error E = tileKernels(S, *Child, Guess, Allowed))
        return E;
    return Error::success();
  }
  SmallVector<Scope *> Grid;
  Scope *Body = &Node.body();
  for (; Body->Place.Grid; Body = &Body->body())
    Grid.push_back(Body);
  if (Grid.empty() || Body->K == Scope::Library || Body->K == Scope::Reduce)
    return Error::success();
  if (S.R.MayUnroll && Allowed.contains(Step::Vectorize))
    if (Error E = tileRegisters(S, Grid, Guess))
      return E;
  if (Grid.size() == 1 && !Grid.front()->Place.isVector() &&
      Allowed.contains(Step::Tile))
    stageReads(S, Node, Guess);
  return Error::success();
}

/// Notes what each instance would cost on the host at its best, for the choice
/// of device.
static void recordHostCosts(Scope &Node, const CostModel &Costs) {
  constexpr double BytesPerCycle = 16;
  if (Node.K == Scope::Library) {
    Node.Cycles = Costs.perProduct(*Node.Task, Node.Product);
    return;
  }
  for (Schedule::Slot &Child : Node.Children)
    recordHostCosts(*Child, Costs);
  if (Node.K != Scope::Leaf || Node.Task->depth() == 0)
    return;
  const Tasklet &T = *Node.Task;
  Band Innermost = sourceBand({&T}, T.depth() - 1);
  RegisterTile Tile{&Innermost, nullptr, Costs.lanesFor({&T}), 1, 1};
  SmallDenseMap<const Container *, unsigned> Streams;
  for (const Memlet *M : T.Memlets)
    if (!M->Data->isTemporary() && Costs.Guess.stride(*M, T.depth() - 1) != 0)
      Streams[M->Data] = M->Data->ElementBytes;
  double Streamed = 0;
  for (unsigned Bytes : make_second_range(Streams))
    Streamed += Bytes;
  Node.Cycles =
      std::max(Streamed / BytesPerCycle,
               Costs.body({&T}, Tile, &Innermost, false) / Tile.grain());
}

/// Lets the kernel of a product do the work of its neighbours too. A library
/// that takes the product would need their launches after all.
static void fuseIntoProducts(Schedule &S, Schedule::Slot &Node) {
  if (Node->K == Scope::Kernel)
    return;
  std::vector<Schedule::Slot> &Parts = Node->Children;
  for (Schedule::Slot &Child : Parts)
    fuseIntoProducts(S, Child);
  if (Node->K != Scope::Sequence)
    return;
  for (unsigned N = 0; N < Parts.size(); ++N) {
    if (Parts[N]->K != Scope::Kernel || Parts[N]->body().K != Scope::Library ||
        Parts[N]->body().Product.Blas)
      continue;
    Parts[N] = std::move(Parts[N]->Children.front());
    // A thread works on one output at a time.
    Parts[N]->Product.Lanes = 1;
    while (N > 0 && !errorToBool(S.fuseIntoProduct(*Node, N, N - 1)))
      --N;
    while (N + 1 < Parts.size() &&
           !errorToBool(S.fuseIntoProduct(*Node, N, N + 1)))
      continue;
    Parts[N] = Scope::around(Scope::Kernel, std::move(Parts[N]));
  }
  Node = Scope::sequence(std::move(Parts));
}

static bool isTiny(const Region &R) {
  double Instances = 0;
  for (const Tasklet *T : R.allTasklets()) {
    double Own = 1;
    for (const SourceLoop *L : T->Loops)
      Own *= double(L->MaxTrips.value_or(INT32_MAX));
    Instances += Own;
  }
  return Instances < FewestInstances;
}

/// An opaque body stays as it is, with its one loop on the grid.
static Error offloadOpaque(Region &R) {
  // LLVM will remove many of those that the lifter has counted.
  constexpr double InstructionsPerCycle = 8;
  Schedule S(R);
  if (R.Isl.hasFailed())
    return Error::success();
  if (errorToBool(S.offload(R.Root, 1))) {
    Refusal Why = takeRefusal(explainNoGain(S));
    Why.IsAboutOuterLoop = true;
    return make_error<Refusal>(Why);
  }
  Scope &Leaf = R.Root->body().body();
  Leaf.Cycles = Leaf.Task->Opaque->Instructions / InstructionsPerCycle;
  if (Error E = verifyRegion(R))
    return E;
  return S.Deps.verify(*R.Root);
}

static Error chooseKernels(Region &R, const MachineModel &Host,
                           const SchedulerOptions &Opts) {
  if (isTiny(R) && !Opts.Stress)
    return refuse(Reason::TooLittleWork);

  if (R.Tasklets.front()->Opaque)
    return offloadOpaque(R);

  // 1. Normalise as for the host.
  SchedulerOptions Orders = Opts;
  Orders.Allowed.erase(Step::Tile);
  Orders.Allowed.erase(Step::UnrollAndJam);
  if (Error E = normalize(R, Opts.Allowed, /*IsForDevice=*/true))
    return E;
  splitAtPivots(R);
  Schedule S(R);
  if (R.Isl.hasFailed())
    return Error::success();

  // 2. Choose the loop orders, and where each kernel begins.
  CostModel Costs(R, Host);
  SearchSpace Space(S, Costs, Orders, /*IsForDevice=*/true);
  const Choice &Everything = Space.everything();
  if (R.Isl.hasFailed())
    return Error::success();
  DeviceSearch Search(Costs.Guess, Opts);
  const DevicePlan &Best = Search.best(Everything);
  if (!hasManyThreads(Best))
    return explainNoGain(S);

  // 3. Carry the plan out, step by step, and check the result as a whole.
  if (Error E = applyPlan(S, R.Root, Best))
    return E;
  if (Error E = tileKernels(S, *R.Root, Costs.Guess, Opts.Allowed))
    return E;
  recordHostCosts(*R.Root, Costs);
  if (Opts.UseBlas)
    offerToBlas(R, *R.Root);
  if (Opts.Allowed.contains(Step::Fuse))
    fuseIntoProducts(S, R.Root);
  if (Error E = verifyRegion(R))
    return E;
  if (Error E = S.Deps.verify(*R.Root))
    return E;
  if (Opts.Allowed.contains(Step::Privatize))
    reuseBuffers(R, /*IsForDevice=*/true);
  return Error::success();
}

Error weft::scheduleForDevice(Region &R, const MachineModel &Host,
                              const SchedulerOptions &Opts) {
  TimeTraceScope Timer("WeftScheduleForDevice");
  return unlessSolverFailed(chooseKernels(R, Host, Opts), R.Isl);
}
