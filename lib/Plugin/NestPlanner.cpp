//===- NestPlanner.cpp - Every phase of a nest, in order ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NestPlanner.h"

#include "GraphDump.h"
#include "weft/Analysis/Folding.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/Analysis/Sweeps.h"
#include "weft/Analysis/VectorMath.h"
#include "weft/Graph/Printer.h"
#include "weft/Graph/Verifier.h"
#include "weft/Prepare/FunctionFilter.h"
#include "weft/Prepare/LoopMarks.h"
#include "weft/Prepare/Reassociate.h"
#include "weft/Prepare/Sequences.h"
#include "weft/Transforms/MapToRanks.h"
#include "weft/Transforms/Transforms.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/DebugCounter.h"

using namespace llvm;
using namespace weft;

DEBUG_COUNTER(RegionCounter, "weft-region",
              "Controls which regions Weft takes");

Expected<Options> weft::parseOptions(ArrayRef<std::string> Texts) {
  Options Opts;
  for (const std::string &Text : Texts)
    if (std::optional<std::string> Problem = applyOption(Text, Opts))
      return createStringError(*Problem);
  return Opts;
}

Expected<Options> NestPlanner::optionsFor(const Loop &L) const {
  return parseOptions(waitingOptions(L).value_or(Given.Options));
}

FunctionAnalyses NestPlanner::analysesOf(FunctionWork &Work) {
  Function &F = Work.Scratch->get();
  return {FAM.getResult<LoopAnalysis>(F),
          FAM.getResult<DominatorTreeAnalysis>(F), FAM.getResult<AAManager>(F),
          FAM.getResult<TargetLibraryAnalysis>(F)};
}

/// Null unless \p L has tiles of a run-time size, and means the same without.
static std::unique_ptr<Region>
liftWithoutTiles(Loop &L, const FunctionAnalyses &FA, uint64_t Budget) {
  if (isSequence(L) || !hasTileLoops(L, FA.LI))
    return nullptr;
  std::optional<std::unique_ptr<Region>> Tiled =
      expectedToOptional(liftTiledNest(L, FA, Budget));
  return Tiled && removeTileLoops(**Tiled) ? std::move(*Tiled) : nullptr;
}

/// Inner loops of a nest that was over budget get less each time.
Expected<std::unique_ptr<Region>> NestPlanner::lift(FunctionWork &Work, Loop &L,
                                                    const Options &Own,
                                                    unsigned Retries) {
  if (Error E = screenSkippedLoops(L, Own))
    return E;
  FunctionAnalyses FA = analysesOf(Work);
  if (Error E = screenFolding(L, FA, Work.Original, machineOf(Work, Own)))
    return E;
  uint64_t Budget = std::max<uint64_t>(Own.Budget >> (2 * Retries), 1);
  std::unique_ptr<Region> Untiled = liftWithoutTiles(L, FA, Budget);
  Expected<std::unique_ptr<Region>> Lifted =
      Untiled ? std::move(Untiled) : liftNest(L, FA, Budget, Own.Reassociate);
  if (Lifted) {
    Region &R = **Lifted;
    R.SymbolName = Work.Original.getName().str();
    R.FunctionName = sourceNameOf(Work.Original);
    R.MayUnroll = Given.Level == 1 || !forbidsUnrolling(L);
    R.MayRound = Own.Reassociate || Own.UseBlas || Own.Devices.DeviceMath;
  }
  return Lifted;
}

MachineModel NestPlanner::machineOf(FunctionWork &Work, const Options &Own) {
  Function &F = Work.Scratch->get();
  return MachineModel::of(F, FAM.getResult<TargetIRAnalysis>(F), Own.CacheBytes,
                          Own.UseRuntime);
}

/// With its vector maths.
MachineModel NestPlanner::hostOf(FunctionWork &Work, const Options &Own) {
  MachineModel Machine = machineOf(Work, Own);
  Machine.Math =
      std::make_shared<VectorMath>(Work.Scratch->get(), analysesOf(Work).TLI,
                                   Own.VectorLibrary, Machine.VectorBytes);
  return Machine;
}

SchedulerOptions NestPlanner::searchFor(const Options &Own) const {
  SchedulerOptions Search{Own.Steps & Given.Steps, Own.Stress, Own.Reassociate,
                          Own.UseBlas && Own.UseRuntime};
  if (!Own.UseThreads)
    Search.Allowed.erase(Step::Parallelize);
  return Search;
}

/// The last word on a region that is ready.
Error NestPlanner::accept(const FunctionWork &Work, const Region &R,
                          const Options &Own, const RegionSchedule *Steps) {
  if (!DebugCounter::shouldExecute(RegionCounter))
    return refuse(Reason::Bisected);
  if (!Own.DumpGraphDir.empty())
    if (Error E = dumpGraph(R, Steps, Own.DumpGraphDir, M.getSourceFileName(),
                            Work.Taken.size() + Work.Offloaded.size() +
                                Work.Distributed.size()))
      M.getContext().emitError("weft: cannot dump the graph: " +
                               toString(std::move(E)));
  return Error::success();
}

/// Takes from \p With the stored steps, if they fail.
Error NestPlanner::schedule(FunctionWork &Work, Region &R, const Options &Own,
                            const MachineModel &Machine, RegionSchedule &Record,
                            Means &With) {
  SchedulerOptions Search = searchFor(Own);
  if (!With.Restructuring) {
    Search.Allowed.erase(Step::Block);
    Search.Allowed.erase(Step::TimeTile);
  }
  if (!StoredSchedules::areInUse(Own))
    return scheduleRegion(R, Machine, Search);

  Record.Function = R.SymbolName;
  Record.SourceLine = R.Location ? R.Location.getLine() : 0;
  Record.Machine = StoredSchedules::nameOf(
      Machine, Work.Original.getFnAttribute("target-cpu").getValueAsString());
  auto Find = [&] {
    return With.StoredSteps ? Stored.find(Own, Record) : nullptr;
  };
  Search.Record = &Record;
  Search.FindStored = Find;
  return handleErrors(scheduleRegion(R, Machine, Search),
                      [&](const StepError &Why) {
                        Stored.reportFailure(Own, Record, Why);
                        With.StoredSteps = false;
                        return refuse(Reason::NoGain);
                      });
}

/// Few or small sweeps run the original time loop, and so do patches of a grid
/// that are few or interleaved. The nests in that loop get code of their own.
void NestPlanner::coverFallback(FunctionWork &Work, Loop &L,
                                bool OnlyDeepNests) {
  Refusals Unsaid;
  for (Loop *Inner : L)
    visit(
        *Inner,
        [&](Loop &Own, unsigned Retries) {
          return OnlyDeepNests && Own.isInnermost()
                     ? refuse(Reason::NoGain)
                     : optimize(Work, Own, Retries,
                                {true, /*Restructuring=*/false});
        },
        Unsaid);
}

/// The phases for one nest on the host. No IR changes here.
Error NestPlanner::optimize(FunctionWork &Work, Loop &L, unsigned Retries,
                            Means With) {
  if (Error E =
          isSequence(L) ? Error::success() : screen(L, /*MayInline=*/false))
    return E;
  Expected<Options> Own = optionsFor(L);
  if (!Own)
    return Own.takeError();

  // 1. Lift.
  Expected<std::unique_ptr<Region>> Lifted = lift(Work, L, *Own, Retries);
  if (!Lifted)
    return Lifted.takeError();
  Region &R = **Lifted;
  if (Given.What == WeftPass::Action::PrintGraphs)
    printText(R, errs());
  if (Given.What == WeftPass::Action::PrintRegions)
    errs() << R.FunctionName << ": region at "
           << L.getHeader()->getNameOrAsOperand() << " with "
           << R.Tasklets.size() << " tasklets\n";
  if (Given.What != WeftPass::Action::Optimize)
    return verifyRegion(R);
  if (Error E = Own->UseRuntime ? Error::success() : screenForNoRuntime(R))
    return E;
  // It would keep its nests from the device.
  if (Error E = R.IsSequence && wantsDevice(L)
                    ? screenForDevice(R, Own->Devices)
                    : Error::success())
    return E;

  // 2. Normalise and schedule.
  MachineModel Machine = hostOf(Work, *Own);
  RegionSchedule Record;
  Means Left = With;
  Error Failure = schedule(Work, R, *Own, Machine, Record, Left);

  // 3. Generate loops and the guard's bounds.
  Expected<Lowering> Code =
      Failure ? Expected<Lowering>(std::move(Failure)) : Lowering::prepare(R);
  if (!Code) {
    if (const RegionSchedule *Entry = With.StoredSteps && R.Isl.hasFailed()
                                          ? Stored.find(*Own, Record)
                                          : nullptr;
        Entry && !Entry->Steps.empty()) {
      Stored.reportFailure(
          *Own, Record,
          StepError(Entry->Steps.back().Line,
                    "the steps exhaust the solver; raise --weft-budget"));
      Left.StoredSteps = false;
    }
    Left.Restructuring &=
        !R.TriedRestructuring ||
        !(R.Isl.hasFailed() ||
          any_of(R.Loops, std::mem_fn(&SourceLoop::CountsBlocks)));
    if (Left.count() == With.count())
      return Code.takeError();
    consumeError(Code.takeError());
    return optimize(Work, L, Retries, Left);
  }
  if (Error E = accept(Work, R, *Own, &Record))
    return E;
  Stored.noteTaken(*Own, Record);
  LoweringOptions How{Own->UseRuntime, Own->Stress.has_value()};
  if (Own->UseRuntime && !Own->TrialDir.empty() &&
      to_integer(Record.Key, How.Key, 16))
    How.TimesFile = (Own->TrialDir + "/" + TimesFile).str();
  const std::optional<OpaqueBody> &Body = R.Tasklets.front()->Opaque;
  bool ComparesRanges =
      Body && any_of(Body->Families, std::mem_fn(&AccessFamily::IsTracked));
  bool NeedsCover =
      (R.Estimate.NeedsManySweeps || ComparesRanges) && !Own->Stress;
  Work.Taken.push_back({std::move(*Lifted), std::move(*Code), Machine, How});
  if (NeedsCover)
    coverFallback(Work, L, /*OnlyDeepNests=*/ComparesRanges);
  return Error::success();
}

/// The same phases for a device. Even a fill or a sum is worth a kernel, since
/// its data may be there already.
Error NestPlanner::offload(FunctionWork &Work, Loop &L, unsigned Retries) {
  if (Error E = screenContentsOf(L, /*MayInline=*/false))
    return E;
  Expected<Options> Own = optionsFor(L);
  if (!Own)
    return Own.takeError();
  Expected<std::unique_ptr<Region>> Lifted = lift(Work, L, *Own, Retries);
  if (!Lifted)
    return Lifted.takeError();
  Region &R = **Lifted;
  if (Error E = screenForDevice(R, Own->Devices))
    return E;
  MachineModel Machine = machineOf(Work, *Own);
  if (Error E = scheduleForDevice(R, Machine,
                                  {Own->Steps & Given.Steps, Own->Stress,
                                   Own->Reassociate, Own->UseBlas}))
    return E;
  Expected<Offloading> Code = Offloading::prepare(R);
  if (!Code)
    return Code.takeError();
  if (Error E = accept(Work, R, *Own))
    return E;
  Work.Offloaded.push_back({std::move(*Lifted), std::move(*Code), Own->Devices,
                            Work.fallbackFor(L, Machine)});
  return Error::success();
}

bool NestPlanner::wantsDevice(const Loop &L) const {
  std::optional<Options> Own = Given.When == WeftPass::Stage::Link
                                   ? expectedToOptional(optionsFor(L))
                                   : Opts;
  return Own && Own->Devices.any() &&
         (Own->Steps & Given.Steps).contains(Step::Offload) &&
         (Given.What == WeftPass::Action::Optimize ||
          Given.What == WeftPass::Action::Offload);
}

/// The same phases for ranks, whose shares then go through those above.
Error NestPlanner::distribute(FunctionWork &Work, Loop &L, unsigned Retries) {
  if (const Function *Call = findMpiCall(M))
    return refuse(Reason::CallsMpi, nullptr, "'" + Call->getName().str() + "'");
  if (Error E = screenContentsOf(L, /*MayInline=*/false))
    return E;
  Expected<Options> Own = optionsFor(L);
  if (!Own)
    return Own.takeError();
  MachineModel Machine = hostOf(Work, *Own);
  SchedulerOptions Search = searchFor(*Own);
  auto LiftShare = [&]() -> Expected<std::unique_ptr<Region>> {
    Expected<std::unique_ptr<Region>> Lifted = lift(Work, L, *Own, Retries);
    if (Error E = Lifted ? mapToRanks(**Lifted, Search) : Lifted.takeError())
      return E;
    return Lifted;
  };
  Expected<std::unique_ptr<Region>> Share = LiftShare();
  if (!Share)
    return Share.takeError();
  Expected<Distributing> Code = Distributing::prepare(**Share, Machine, Search);
  if (!Code)
    return Code.takeError();
  // The device's own remark says why it cannot have a nest.
  if (wantsDevice(L))
    if (auto Again = expectedToOptional(LiftShare()))
      consumeError(Code->addDevice(std::move(*Again), Own->Devices, Search));
  if (Error E = accept(Work, **Share, *Own))
    return E;
  Work.Distributed.push_back(
      {std::move(*Share), std::move(*Code), Own->Devices});
  return Error::success();
}

bool NestPlanner::wantsRanks(const Loop &L) const {
  std::optional<Options> Own = Given.When == WeftPass::Stage::Link
                                   ? expectedToOptional(optionsFor(L))
                                   : Opts;
  return Own && Own->UseRanks && Given.What == WeftPass::Action::Optimize;
}

Error NestPlanner::screenContentsOf(Loop &L, bool MayInline) {
  Error E = screenContents(
      L, FAM.getResult<TargetLibraryAnalysis>(*L.getHeader()->getParent()),
      [&](const CallBase &Call) {
        return MayInline && (isa<MemSetInst, MemCpyInst>(Call) ||
                             Calls.judge(Call) == Callees::Inlinable);
      });
  if (!E)
    return E;
  Refusal Why = takeRefusal(std::move(E));
  if (Why.Why == Reason::UnknownCall &&
      Given.When == WeftPass::Stage::BeforeLink && waitingOptions(L))
    Why.Why = Reason::WaitsForLink;
  return make_error<Refusal>(Why);
}

Error NestPlanner::screen(Loop &L, bool MayInline) {
  Function &F = *L.getHeader()->getParent();
  if (Error E = screenContentsOf(L, MayInline))
    return E;
  if (Error E = screenWork(L, FAM.getResult<TargetLibraryAnalysis>(F),
                           Opts.Stress.has_value())) {
    Refusal Why = takeRefusal(std::move(E));
    for (const Loop *Inner : L.getLoopsInPreorder())
      for (const Instruction *Step : findSumSteps(*Inner))
        if (Why.Why == Reason::NoOutput && !Step->hasAllowReassoc())
          // The threads may take turns at a sum over arrays.
          return Opts.UseThreads && L.isInnermost() && describeSweep(L)
                     ? Error::success()
                     : refuse(Reason::OrderedSum, Step, "a scalar");
    return make_error<Refusal>(Why);
  }
  return Error::success();
}

Error NestPlanner::screenCandidate(Loop &L) {
  return wantsDevice(L) || wantsRanks(L)
             ? screenContentsOf(L, /*MayInline=*/true)
             : screen(L, /*MayInline=*/true);
}

/// Tries \p L, and then the loops inside if those might fare better.
void NestPlanner::visit(Loop &L, Attempt Try, Refusals &Refused,
                        const Refusal *Outer, unsigned Retries) {
  std::optional<Refusal> Why;
  if (isDone(L))
    return;
  if (Given.When != WeftPass::Stage::Link || waitingOptions(L)) {
    Error E = Try(L, Retries);
    if (!E)
      return;
    Why = takeRefusal(std::move(E));
    // A cause that has been given for the loop around is not given again.
    Refused.push_back({&L, *Why, Outer && Outer->covers(*Why)});
    if (Why->holdsForInnerLoops())
      return;
    Retries += Why->Why == Reason::OverBudget;
  }
  for (Loop *Inner : L)
    visit(*Inner, Try, Refused, Why ? &*Why : Outer, Retries);
}

Refusals NestPlanner::visitAll(const LoopInfo &Loops, Attempt Try) {
  Refusals Refused;
  for (Loop *Nest : reverse(Loops))
    visit(*Nest, Try, Refused);
  return Refused;
}

static bool isOrderedSum(const Loop *L) {
  return L->isInnermost() &&
         any_of(findSumSteps(*L), [](const Instruction *Step) {
           return !Step->hasAllowReassoc() &&
                  any_of(Step->users(), IsaPred<PHINode>);
         });
}

bool NestPlanner::formsSequences() const {
  return Given.What == WeftPass::Action::Optimize &&
         Given.When != WeftPass::Stage::Link &&
         (Opts.Steps & Given.Steps).contains(Step::Fuse);
}

/// Takes each run of nests in \p Parent that fuse as one region.
void NestPlanner::optimizeNeighbours(FunctionWork &Work, const Loop *Parent) {
  if (!formsSequences())
    return;
  FunctionAnalyses FA = analysesOf(Work);
  for (const Neighbours &Nests : findNeighbours(Parent, FA)) {
    // A device should run the other loops, and leave that one to the host.
    if (wantsDevice(*Nests.front()) && any_of(Nests, isOrderedSum))
      continue;
    Loop &Sequence = wrapInSequence(Nests, FA);
    if (errorToBool(optimize(Work, Sequence, 0, {}))) {
      unwrapSequence(Sequence, FA);
      continue;
    }
    // One nest's output may overlap another's input and yet be fine in both.
    // Likewise, two nests may each cut an array into rows of their own.
    const Assumptions &Assumed = Work.takenAt(Sequence)->Graph->Assumed;
    if (!Assumed.Disjoint.empty() ||
        any_of(Assumed.Footprints,
               std::mem_fn(&Assumptions::Footprint::NeedsDistinctRows)))
      for (Loop *Nest : Nests)
        if (!Nest->isInnermost() && !Work.takenAt(*Nest))
          consumeError(optimize(Work, *Nest, 0, {}));
  }
}

Error NestPlanner::optimizeOrLookInside(FunctionWork &Work, Loop &L,
                                        unsigned Retries) {
  Error E = Work.takenAt(L) ? Error::success() : optimize(Work, L, Retries, {});
  if (!E)
    return E;
  Refusal Why = takeRefusal(std::move(E));
  if (!Why.holdsForInnerLoops())
    optimizeNeighbours(Work, &L);
  return make_error<Refusal>(Why);
}

void NestPlanner::planNests(FunctionWork &Work) {
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(Work.Scratch->get());
  optimizeNeighbours(Work, nullptr);
  if (Given.What != WeftPass::Action::Offload)
    Work.OnHost = visitAll(Loops, [&](Loop &L, unsigned Retries) {
      return optimizeOrLookInside(Work, L, Retries);
    });
  // Inside a nest that the host has taken, only its fallback could offload.
  Work.OnDevice = visitAll(Loops, [&](Loop &L, unsigned Retries) {
    return !wantsDevice(L) ||
                   (!L.isOutermost() && Work.takenAt(*L.getParentLoop()))
               ? Error::success()
               : offload(Work, L, Retries);
  });
  // The ranks cannot take over from code that follows pointers or indices.
  Work.OnRanks = visitAll(Loops, [&](Loop &L, unsigned Retries) {
    const Region *Around = Work.graphOnRootAround(L);
    return !wantsRanks(L) || (Around && errorToBool(screenForRanks(*Around)))
               ? Error::success()
               : distribute(Work, L, Retries);
  });
  Work.dropUselessRanks();
}
