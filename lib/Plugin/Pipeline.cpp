//===- Pipeline.cpp - Every phase, in order -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Plugin/Pipeline.h"

#include "Chains.h"
#include "Fp64Pass.h"
#include "FunctionFilter.h"
#include "FunctionWork.h"
#include "GraphDump.h"
#include "LoopMarks.h"
#include "Notes.h"
#include "Reassociate.h"
#include "Sequences.h"
#include "StoredSchedules.h"
#include "weft/Analysis/Lifter.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/Sweeps.h"
#include "weft/Analysis/VectorMath.h"
#include "weft/Graph/Printer.h"
#include "weft/Graph/Verifier.h"
#include "weft/Transforms/MapToRanks.h"
#include "weft/Transforms/Scheduler.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/DebugCounter.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace weft;

DEBUG_COUNTER(RegionCounter, "weft-region",
              "Controls which regions Weft takes");

namespace {
/// What an attempt at a nest may use. If one of these fails, the nest gets
/// another attempt without it.
struct Means {
  bool StoredSteps = true, Restructuring = true;

  unsigned count() const { return StoredSteps + Restructuring; }
};

class Pipeline {
public:
  Pipeline(Module &M, FunctionAnalysisManager &FAM,
           const WeftPass::Settings &Given, const Options &Opts)
      : M(M), FAM(FAM), Given(Given), Opts(Opts),
        Filter(M, Opts, Given.Level > 0), Calls(FAM, Filter),
        Verdicts(Opts.Notes), Stored(M) {}

  /// Returns whether the module changed.
  bool run();

private:
  using Attempt = function_ref<Error(Loop &, unsigned Retries)>;
  void visit(Loop &L, Attempt Try, Refusals &Refused,
             const Refusal *Outer = nullptr, unsigned Retries = 0);
  Refusals visitAll(const LoopInfo &Loops, Attempt Try);
  void printRefusals(const Function &F, const Refusals &Refused) const;
  Expected<Options> optionsFor(const Loop &L) const;
  Error screenContentsOf(Loop &L, bool MayInline);
  Error screen(Loop &L, bool MayInline);
  void markIfWaiting(Loop &Nest);
  Expected<std::unique_ptr<Region>> lift(FunctionWork &Work, Loop &L,
                                         const Options &Own, unsigned Retries);
  FunctionAnalyses analysesOf(FunctionWork &Work);
  MachineModel machineOf(FunctionWork &Work, const Options &Own);
  MachineModel hostOf(FunctionWork &Work, const Options &Own);
  SchedulerOptions searchFor(const Options &Own) const;
  Error accept(const FunctionWork &Work, const Region &R, const Options &Own,
               const RegionSchedule *Steps = nullptr);
  Error optimize(FunctionWork &Work, Loop &L, unsigned Retries,
                 Means With = {});
  Error schedule(FunctionWork &Work, Region &R, const Options &Own,
                 const MachineModel &Machine, RegionSchedule &Record,
                 Means &With);
  void coverSmallSweeps(FunctionWork &Work, Loop &L);
  Error offload(FunctionWork &Work, Loop &L, unsigned Retries);
  bool wantsDevice(const Loop &L) const;
  Error distribute(FunctionWork &Work, Loop &L, unsigned Retries);
  bool wantsRanks(const Loop &L) const;
  void optimizeNeighbours(FunctionWork &Work, const Loop *Parent);
  Error optimizeOrLookInside(FunctionWork &Work, Loop &L, unsigned Retries);
  void planNests(FunctionWork &Work);
  void report(const FunctionWork &Work);
  bool formsSequences() const;
  std::optional<FunctionWork> planChains(Function &F, ArrayRef<Loop *> Nests);
  std::optional<FunctionWork> plan(Function &F);

  Module &M;
  FunctionAnalysisManager &FAM;
  const WeftPass::Settings &Given;
  const Options &Opts;
  FunctionFilter Filter;
  Callees Calls;
  Notes Verdicts;
  StoredSchedules Stored;
  bool Changed = false;
};
} // namespace

static Expected<Options> parseOptions(ArrayRef<std::string> Texts) {
  Options Opts;
  for (const std::string &Text : Texts)
    if (std::optional<std::string> Problem = applyOption(Text, Opts))
      return createStringError(*Problem);
  return Opts;
}

Expected<Options> Pipeline::optionsFor(const Loop &L) const {
  return parseOptions(waitingOptions(L).value_or(Given.Options));
}

FunctionAnalyses Pipeline::analysesOf(FunctionWork &Work) {
  Function &F = Work.Scratch->get();
  return {FAM.getResult<LoopAnalysis>(F),
          FAM.getResult<DominatorTreeAnalysis>(F), FAM.getResult<AAManager>(F),
          FAM.getResult<TargetLibraryAnalysis>(F)};
}

/// Inner loops of a nest that was over budget get less each time.
Expected<std::unique_ptr<Region>> Pipeline::lift(FunctionWork &Work, Loop &L,
                                                 const Options &Own,
                                                 unsigned Retries) {
  if (Error E = screenSkippedLoops(L, Own))
    return E;
  Expected<std::unique_ptr<Region>> Lifted = liftNest(
      L, analysesOf(Work), std::max<uint64_t>(Own.Budget >> (2 * Retries), 1),
      Own.Reassociate);
  if (Lifted) {
    Region &R = **Lifted;
    R.SymbolName = Work.Original.getName().str();
    R.FunctionName = sourceNameOf(Work.Original);
    R.MayUnroll = Given.Level == 1 || !forbidsUnrolling(L);
    R.MayRound = Own.Reassociate || Own.UseBlas || Own.Devices.DeviceMath;
  }
  return Lifted;
}

MachineModel Pipeline::machineOf(FunctionWork &Work, const Options &Own) {
  Function &F = Work.Scratch->get();
  return MachineModel::of(F, FAM.getResult<TargetIRAnalysis>(F), Own.CacheBytes,
                          Own.UseRuntime);
}

/// With its vector maths.
MachineModel Pipeline::hostOf(FunctionWork &Work, const Options &Own) {
  MachineModel Machine = machineOf(Work, Own);
  Machine.Math =
      std::make_shared<VectorMath>(Work.Scratch->get(), analysesOf(Work).TLI,
                                   Own.VectorLibrary, Machine.VectorBytes);
  return Machine;
}

SchedulerOptions Pipeline::searchFor(const Options &Own) const {
  SchedulerOptions Search{Own.Steps & Given.Steps, Own.Stress, Own.Reassociate,
                          Own.UseBlas && Own.UseRuntime};
  if (!Own.UseThreads)
    Search.Allowed.erase(Step::Parallelize);
  return Search;
}

/// The last word on a region that is ready.
Error Pipeline::accept(const FunctionWork &Work, const Region &R,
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
Error Pipeline::schedule(FunctionWork &Work, Region &R, const Options &Own,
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

/// Few or small sweeps run the original time loop, so the nests in that get
/// code of their own.
void Pipeline::coverSmallSweeps(FunctionWork &Work, Loop &L) {
  Refusals Unsaid;
  for (Loop *Inner : L)
    visit(
        *Inner,
        [&](Loop &Own, unsigned Retries) {
          return optimize(Work, Own, Retries, {true, /*Restructuring=*/false});
        },
        Unsaid);
}

/// The phases for one nest on the host. No IR changes here.
Error Pipeline::optimize(FunctionWork &Work, Loop &L, unsigned Retries,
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
  bool NeedsCover = R.Estimate.NeedsManySweeps && !Own->Stress;
  Work.Taken.push_back({std::move(*Lifted), std::move(*Code), Machine, How});
  if (NeedsCover)
    coverSmallSweeps(Work, L);
  return Error::success();
}

/// The same phases for a device. Even a fill or a sum is worth a kernel, since
/// its data may be there already.
Error Pipeline::offload(FunctionWork &Work, Loop &L, unsigned Retries) {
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

bool Pipeline::wantsDevice(const Loop &L) const {
  std::optional<Options> Own = Given.When == WeftPass::Stage::Link
                                   ? expectedToOptional(optionsFor(L))
                                   : Opts;
  return Own && Own->Devices.any() &&
         (Own->Steps & Given.Steps).contains(Step::Offload) &&
         (Given.What == WeftPass::Action::Optimize ||
          Given.What == WeftPass::Action::Offload);
}

/// The same phases for ranks, whose shares then go through those above.
Error Pipeline::distribute(FunctionWork &Work, Loop &L, unsigned Retries) {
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

bool Pipeline::wantsRanks(const Loop &L) const {
  std::optional<Options> Own = Given.When == WeftPass::Stage::Link
                                   ? expectedToOptional(optionsFor(L))
                                   : Opts;
  return Own && Own->UseRanks && Given.What == WeftPass::Action::Optimize;
}

Error Pipeline::screenContentsOf(Loop &L, bool MayInline) {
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

Error Pipeline::screen(Loop &L, bool MayInline) {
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

/// Tries \p L, and then the loops inside if those might fare better.
void Pipeline::visit(Loop &L, Attempt Try, Refusals &Refused,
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

Refusals Pipeline::visitAll(const LoopInfo &Loops, Attempt Try) {
  Refusals Refused;
  for (Loop *Nest : reverse(Loops))
    visit(*Nest, Try, Refused);
  return Refused;
}

void Pipeline::printRefusals(const Function &F, const Refusals &Refused) const {
  if (Given.What == WeftPass::Action::PrintRegions)
    for (const RefusedNest &Nest : Refused)
      errs() << sourceNameOf(F) << ": no region: " << Nest.Why.message()
             << "\n";
}

static bool isOrderedSum(const Loop *L) {
  return L->isInnermost() &&
         any_of(findSumSteps(*L), [](const Instruction *Step) {
           return !Step->hasAllowReassoc() &&
                  any_of(Step->users(), IsaPred<PHINode>);
         });
}

bool Pipeline::formsSequences() const {
  return Given.What == WeftPass::Action::Optimize &&
         Given.When != WeftPass::Stage::Link &&
         (Opts.Steps & Given.Steps).contains(Step::Fuse);
}

/// Takes each run of nests in \p Parent that fuse as one region.
void Pipeline::optimizeNeighbours(FunctionWork &Work, const Loop *Parent) {
  if (!formsSequences())
    return;
  FunctionAnalyses FA = analysesOf(Work);
  for (const Neighbours &Nests : findNeighbours(Parent, FA)) {
    // A device should run the other loops, and leave that one to the host.
    if (wantsDevice(*Nests.front()) && any_of(Nests, isOrderedSum))
      continue;
    Loop &Sequence = wrapInSequence(Nests, FA);
    if (errorToBool(optimize(Work, Sequence, 0))) {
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
          consumeError(optimize(Work, *Nest, 0));
  }
}

Error Pipeline::optimizeOrLookInside(FunctionWork &Work, Loop &L,
                                     unsigned Retries) {
  Error E = Work.takenAt(L) ? Error::success() : optimize(Work, L, Retries);
  if (!E)
    return E;
  Refusal Why = takeRefusal(std::move(E));
  if (!Why.holdsForInnerLoops())
    optimizeNeighbours(Work, &L);
  return make_error<Refusal>(Why);
}

void Pipeline::planNests(FunctionWork &Work) {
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

void Pipeline::report(const FunctionWork &Work) {
  for (const Loop *L :
       FAM.getResult<LoopAnalysis>(Work.Scratch->get()).getLoopsInPreorder())
    Work.remarkOn(*L);
  Verdicts.add(Work);
  printRefusals(Work.Original, Work.OnHost);
}

/// A plan for a copy in which the stages of chains have been brought together,
/// if that pays.
std::optional<FunctionWork> Pipeline::planChains(Function &F,
                                                 ArrayRef<Loop *> Nests) {
  auto Stages =
      formsSequences() ? findChainCalls(F, Nests, Calls) : std::nullopt;
  if (!Stages || Filter.refusalFor(F))
    return std::nullopt;
  TimeTraceScope Timer("WeftPlanChains", F.getName());
  FunctionWork Work{
      F, std::make_unique<ScratchFunction>(F, Nests, Calls, FAM, *Stages)};
  if (!Work.Scratch->gatherChains() && Stages->empty())
    return std::nullopt;
  FunctionAnalyses FA = analysesOf(Work);
  if (findNeighbours(nullptr, FA).empty() &&
      all_of(FA.LI.getLoopsInPreorder(),
             [&](const Loop *L) { return findNeighbours(L, FA).empty(); }))
    return std::nullopt;
  planNests(Work);
  if (!chainsPay(Work, Nests.size()))
    return std::nullopt;
  report(Work);
  return Work;
}

void Pipeline::markIfWaiting(Loop &Nest) {
  const TargetLibraryInfo &TLI =
      FAM.getResult<TargetLibraryAnalysis>(*Nest.getHeader()->getParent());
  for (Loop *L : Nest.getLoopsInPreorder()) {
    bool Waits = false;
    if (!errorToBool(screenContents(*L, TLI,
                                    [&](const CallBase &Call) {
                                      Waits |= Calls.judge(Call) ==
                                               Callees::Elsewhere;
                                      return Calls.judge(Call) !=
                                             Callees::Opaque;
                                    })) &&
        Waits) {
      markWaiting(*L, Given.Options);
      Changed = true;
    }
  }
}

std::optional<FunctionWork> Pipeline::plan(Function &F) {
  // Most functions of a large program end here, at little cost.
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  if (Loops.empty())
    return planChains(F, {});
  auto LeaveAlone = [&](const Refusals &Refused) {
    remarkRefusals(F, Refused);
    Verdicts.add(F, Refused);
    printRefusals(F, Refused);
    return std::nullopt;
  };
  if (std::optional<Refusal> Why = Filter.refusalFor(F))
    return LeaveAlone(visitAll(
        Loops, [&](Loop &, unsigned) { return make_error<Refusal>(*Why); }));
  // An imported copy of a waiting nest gives way to the one in its own file.
  if (Given.When == WeftPass::Stage::Link &&
      F.hasAvailableExternallyLinkage() &&
      any_of(Loops.getLoopsInPreorder(),
             [](const Loop *L) { return waitingOptions(*L); })) {
    FAM.clear(F, F.getName());
    F.deleteBody();
    Changed = true;
    return std::nullopt;
  }
  SmallVector<Loop *> Candidates;
  auto Screen = [&](Loop &L, unsigned) {
    Error E = wantsDevice(L) || wantsRanks(L)
                  ? screenContentsOf(L, /*MayInline=*/true)
                  : screen(L, /*MayInline=*/true);
    if (!E)
      Candidates.push_back(&L);
    return E;
  };
  for (Loop *Nest : reverse(Loops)) {
    if (Opts.Reassociate && Given.When != WeftPass::Stage::Link)
      Changed |= allowReassociation(*Nest);
    if (Given.When == WeftPass::Stage::BeforeLink)
      markIfWaiting(*Nest);
  }
  Refusals Screened = visitAll(Loops, Screen);
  if (std::optional<FunctionWork> Work = planChains(F, Candidates))
    return Work;
  if (Candidates.empty())
    return LeaveAlone(Screened);

  TimeTraceScope Timer("WeftPlan", F.getName());
  FunctionWork Work{
      F, std::make_unique<ScratchFunction>(F, Candidates, Calls, FAM)};
  planNests(Work);
  report(Work);
  if (Work.Taken.empty() && Work.Offloaded.empty() && Work.Distributed.empty())
    return std::nullopt;
  return Work;
}

bool Pipeline::run() {
  // All functions are planned first, so that callers inline unchanged callees.
  std::vector<FunctionWork> Planned;
  Stored.load(Opts);
  for (Function *F : SmallVector<Function *>(make_pointer_range(M)))
    if (!F->empty() && !F->hasFnAttribute(GeneratedAttribute))
      if (std::optional<FunctionWork> Work = plan(*F))
        Planned.push_back(std::move(*Work));
  Stored.warnOfUnused(Opts);
  std::deque<DeviceModule> DeviceModules;
  for (FunctionWork &Work : Planned)
    Work.lower(DeviceModules, Verdicts);
  for (DeviceModule &Device : DeviceModules) {
    auditFp64(Device.kernels(), Device.options().Fp64);
    Device.finish();
  }
  if (Given.What == WeftPass::Action::Optimize &&
      (Opts.UseRanks || any_of(Planned, [](const FunctionWork &Work) {
         return !Work.Distributed.empty();
       })))
    Changed |= askForRanks(M);
  Changed |= Verdicts.embed(M, Given.When == WeftPass::Stage::Link);
  return Changed || !Planned.empty();
}

PreservedAnalyses WeftPass::run(Module &M, ModuleAnalysisManager &MAM) {
  Expected<Options> Opts = parseOptions(Given.Options);
  if (Error E = Opts ? checkArchitectures(Opts->Devices) : Opts.takeError()) {
    M.getContext().emitError("weft: " + toString(std::move(E)));
    return PreservedAnalyses::all();
  }
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  return Pipeline(M, FAM, Given, *Opts).run() ? PreservedAnalyses::none()
                                              : PreservedAnalyses::all();
}
