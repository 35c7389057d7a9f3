//===- Pipeline.cpp - Every phase of a module, in order -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Plugin/Pipeline.h"

#include "Fp64Pass.h"
#include "NestPlanner.h"
#include "Notes.h"
#include "StoredSchedules.h"
#include "weft/Analysis/Folding.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/Analysis/StaticVariables.h"
#include "weft/Prepare/Chains.h"
#include "weft/Prepare/FunctionFilter.h"
#include "weft/Prepare/LoopMarks.h"
#include "weft/Prepare/Reassociate.h"
#include "weft/Prepare/Sequences.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace weft;

namespace {
class Pipeline {
public:
  Pipeline(Module &M, FunctionAnalysisManager &FAM,
           const WeftPass::Settings &Given, const Options &Opts)
      : M(M), FAM(FAM), Given(Given), Opts(Opts),
        Filter(M, Opts, Given.Level > 0), Calls(FAM, Filter),
        Verdicts(Opts.Notes), Stored(M),
        Planner(M, FAM, Given, Opts, Calls, Stored) {}

  /// Returns whether the module changed.
  bool run();

private:
  void printRefusals(const Function &F, const Refusals &Refused) const;
  void markIfWaiting(Loop &Nest);
  void report(const FunctionWork &Work);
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
  NestPlanner Planner;
  bool Changed = false;
};
} // namespace

void Pipeline::printRefusals(const Function &F, const Refusals &Refused) const {
  if (Given.What == WeftPass::Action::PrintRegions)
    for (const RefusedNest &Nest : Refused)
      errs() << sourceNameOf(F) << ": no region: " << Nest.Why.message()
             << "\n";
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
      Planner.formsSequences() ? findChainCalls(F, Nests, Calls) : std::nullopt;
  if (!Stages || Filter.refusalForLoopsOf(F))
    return std::nullopt;
  TimeTraceScope Timer("WeftPlanChains", F.getName());
  FunctionWork Work{
      F, std::make_unique<ScratchFunction>(F, Nests, Calls, FAM, *Stages)};
  if (!Work.Scratch->gatherChains() && Stages->empty())
    return std::nullopt;
  FunctionAnalyses FA = Planner.analysesOf(Work);
  if (findNeighbours(nullptr, FA).empty() &&
      all_of(FA.LI.getLoopsInPreorder(),
             [&](const Loop *L) { return findNeighbours(L, FA).empty(); }))
    return std::nullopt;
  Planner.planNests(Work);
  if (!Work.chainsPay(Nests.size()))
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
  std::optional<Refusal> Why = Filter.refusalForLoopsOf(F);
  if (!Why)
    Why = screenConstantArguments(F, Loops);
  if (Why)
    return LeaveAlone(Planner.visitAll(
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
    Error E = Planner.screenCandidate(L);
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
  Refusals Screened = Planner.visitAll(Loops, Screen);
  if (std::optional<FunctionWork> Work = planChains(F, Candidates))
    return Work;
  if (Candidates.empty())
    return LeaveAlone(Screened);

  TimeTraceScope Timer("WeftPlan", F.getName());
  FunctionWork Work{
      F, std::make_unique<ScratchFunction>(F, Candidates, Calls, FAM)};
  Planner.planNests(Work);
  report(Work);
  if (Work.Taken.empty() && Work.Offloaded.empty() && Work.Distributed.empty())
    return std::nullopt;
  return Work;
}

bool Pipeline::run() {
  // All functions are planned first, so that callers inline unchanged callees.
  std::vector<FunctionWork> Planned;
  Stored.load(Opts);
  if (!Opts.SkippedLoops.empty() && !M.getNamedMetadata("llvm.dbg.cu"))
    M.getContext().diagnose(DiagnosticInfoGeneric(
        "weft: skipping a loop by its line needs -g or -Rpass=weft",
        DS_Warning));
  for (Function *F : SmallVector<Function *>(make_pointer_range(M)))
    if (!F->empty() && !F->hasFnAttribute(GeneratedAttribute))
      if (std::optional<FunctionWork> Work = plan(*F))
        Planned.push_back(std::move(*Work));
  Stored.warnOfUnused(Opts);
  std::deque<DeviceModule> DeviceModules;
  for (FunctionWork &Work : Planned)
    Work.lower(DeviceModules, Verdicts);
  if (!Planned.empty())
    separateStaticBlocks(M);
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
