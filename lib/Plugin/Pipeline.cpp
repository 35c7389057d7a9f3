//===- Pipeline.cpp - Every phase, in order -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Plugin/Pipeline.h"

#include "FunctionFilter.h"
#include "GraphDump.h"
#include "LoopMarks.h"
#include "Reassociate.h"
#include "Remarks.h"
#include "ScratchFunction.h"
#include "weft/Analysis/Lifter.h"
#include "weft/Analysis/Screen.h"
#include "weft/CodeGen/Lowering.h"
#include "weft/Graph/Printer.h"
#include "weft/Graph/Verifier.h"
#include "weft/Transforms/Scheduler.h"

#include "llvm/ADT/PostOrderIterator.h"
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
/// A nest that is ready to be lowered.
struct TakenNest {
  std::unique_ptr<Region> Graph;
  Lowering Code;
  MachineModel Machine;
  LoweringOptions How;
};

/// The scratch copy is declared first, since regions point into it.
struct FunctionWork {
  Function &Original;
  std::unique_ptr<ScratchFunction> Scratch;
  std::vector<TakenNest> Taken;
};

class Pipeline {
public:
  Pipeline(Module &M, FunctionAnalysisManager &FAM,
           const WeftPass::Settings &Given, const Options &Opts)
      : M(M), FAM(FAM), Given(Given), Opts(Opts),
        Filter(M, Opts, Given.Level > 0), Calls(FAM, Filter) {}

  /// Returns whether the module changed.
  bool run();

private:
  using Attempt = function_ref<Error(Loop &, unsigned Retries)>;
  void visit(Function &F, Loop &L, bool Report, Attempt Try,
             const Refusal *Outer = nullptr, unsigned Retries = 0);
  Error screen(Loop &L, bool MayInline);
  void markIfWaiting(Loop &Nest);
  Error optimize(FunctionWork &Work, Loop &L, unsigned Retries);
  std::optional<FunctionWork> plan(Function &F);
  void lower(FunctionWork &Work);

  Module &M;
  FunctionAnalysisManager &FAM;
  const WeftPass::Settings &Given;
  const Options &Opts;
  FunctionFilter Filter;
  Callees Calls;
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

/// The phases for one nest. No IR changes here.
Error Pipeline::optimize(FunctionWork &Work, Loop &L, unsigned Retries) {
  Function &F = Work.Scratch->get();
  if (Error E = screen(L, /*MayInline=*/false))
    return E;
  Expected<Options> Own =
      parseOptions(waitingOptions(L).value_or(Given.Options));
  if (!Own)
    return Own.takeError();

  // 1. Lift. Inner loops of a nest that was over budget get less each time.
  FunctionAnalyses FA{
      FAM.getResult<LoopAnalysis>(F), FAM.getResult<DominatorTreeAnalysis>(F),
      FAM.getResult<AAManager>(F), FAM.getResult<TargetLibraryAnalysis>(F)};
  Expected<std::unique_ptr<Region>> Lifted =
      liftNest(L, FA, std::max<uint64_t>(Own->Budget >> (2 * Retries), 1));
  if (!Lifted)
    return Lifted.takeError();
  Region &R = **Lifted;
  R.SymbolName = Work.Original.getName().str();
  R.FunctionName = sourceNameOf(Work.Original);
  R.MayUnroll = Given.Level == 1 || !forbidsUnrolling(L);
  if (Given.What == WeftPass::Action::PrintGraphs)
    printText(R, errs());
  if (Given.What == WeftPass::Action::PrintRegions)
    errs() << R.FunctionName << ": region at "
           << L.getHeader()->getNameOrAsOperand() << " with "
           << R.Tasklets.size() << " tasklets\n";
  if (Given.What != WeftPass::Action::Optimize)
    return verifyRegion(R);

  // 2. Normalise and schedule.
  MachineModel Machine = MachineModel::of(F, FAM.getResult<TargetIRAnalysis>(F),
                                          Own->CacheBytes, Own->UseRuntime);
  SchedulerOptions Search{Own->Steps & Given.Steps, Own->Stress};
  if (!Own->UseRuntime)
    Search.Allowed.erase(Step::Parallelize);
  if (Error E = scheduleRegion(R, Machine, Search))
    return E;

  // 3. Generate loops and the guard's bounds.
  Expected<Lowering> Code = Lowering::prepare(R);
  if (!Code)
    return Code.takeError();
  if (!DebugCounter::shouldExecute(RegionCounter))
    return refuse(Reason::Bisected);
  if (!Own->DumpGraphDir.empty())
    if (Error E = dumpGraph(R, Own->DumpGraphDir, M.getSourceFileName(),
                            Work.Taken.size()))
      M.getContext().emitError("weft: cannot dump the graph: " +
                               toString(std::move(E)));
  remarkTaken(Work.Original, R);
  Work.Taken.push_back({std::move(*Lifted),
                        std::move(*Code),
                        Machine,
                        {Own->UseRuntime, Own->Stress.has_value()}});
  return Error::success();
}

Error Pipeline::screen(Loop &L, bool MayInline) {
  Function &F = *L.getHeader()->getParent();
  if (Error E = screenContents(
          L, FAM.getResult<TargetLibraryAnalysis>(F),
          [&](const CallBase &Call) {
            return MayInline && (isa<MemSetInst, MemCpyInst>(Call) ||
                                 Calls.judge(Call) == Callees::Inlinable);
          })) {
    Refusal Why = takeRefusal(std::move(E));
    if (Why.Why == Reason::UnknownCall &&
        Given.When == WeftPass::Stage::BeforeLink && waitingOptions(L))
      Why.Why = Reason::WaitsForLink;
    return make_error<Refusal>(Why);
  }
  if (Error E = screenWork(L, FAM.getResult<TargetLibraryAnalysis>(F),
                           Opts.Stress.has_value())) {
    Refusal Why = takeRefusal(std::move(E));
    for (const Loop *Inner : L.getLoopsInPreorder())
      for (const Instruction *Step : findSumSteps(*Inner))
        if (Why.Why == Reason::NoOutput && !Step->hasAllowReassoc())
          return refuse(Reason::OrderedSum, Step, "a scalar");
    return make_error<Refusal>(Why);
  }
  return Error::success();
}

/// Tries \p L, and then the loops inside if those might fare better.
void Pipeline::visit(Function &F, Loop &L, bool Report, Attempt Try,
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
    if (Report && !(Outer && Outer->covers(*Why)))
      remarkRefused(F, L.getStartLoc(), *Why);
    if (Report && Given.What == WeftPass::Action::PrintRegions)
      errs() << sourceNameOf(F) << ": no region: " << Why->message() << "\n";
    if (Why->holdsForInnerLoops())
      return;
    Retries += Why->Why == Reason::OverBudget;
  }
  for (Loop *Inner : L)
    visit(F, *Inner, Report, Try, Why ? &*Why : Outer, Retries);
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
    return std::nullopt;
  if (std::optional<Refusal> Why = Filter.refusalFor(F)) {
    for (Loop *Nest : reverse(Loops))
      visit(F, *Nest, /*Report=*/true,
            [&](Loop &, unsigned) { return make_error<Refusal>(*Why); });
    return std::nullopt;
  }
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
    Error E = screen(L, /*MayInline=*/true);
    if (!E)
      Candidates.push_back(&L);
    return E;
  };
  for (Loop *Nest : reverse(Loops)) {
    if (Opts.Reassociate && Given.When != WeftPass::Stage::Link)
      Changed |= allowReassociation(*Nest);
    if (Given.When == WeftPass::Stage::BeforeLink)
      markIfWaiting(*Nest);
    visit(F, *Nest, /*Report=*/false, Screen);
  }
  if (Candidates.empty()) {
    if (wantsRemarks(M.getContext()) ||
        Given.What == WeftPass::Action::PrintRegions)
      for (Loop *Nest : reverse(Loops))
        visit(F, *Nest, /*Report=*/true, Screen);
    return std::nullopt;
  }

  TimeTraceScope Timer("WeftPlan", F.getName());
  FunctionWork Work{
      F, std::make_unique<ScratchFunction>(F, Candidates, Calls, FAM), {}};
  for (Loop *Nest : reverse(FAM.getResult<LoopAnalysis>(Work.Scratch->get())))
    visit(F, *Nest, /*Report=*/true, [&](Loop &L, unsigned Retries) {
      return optimize(Work, L, Retries);
    });
  if (Work.Taken.empty())
    return std::nullopt;
  return Work;
}

void Pipeline::lower(FunctionWork &Work) {
  TimeTraceScope Timer("WeftLower", Work.Original.getName());
  // A nest goes before those that dominate it, whose results it may use.
  SmallVector<BasicBlock *> Order(post_order(&Work.Scratch->get()));
  for (const BasicBlock *BB : Order)
    for (TakenNest &Nest : Work.Taken)
      if (Nest.Graph->Nest.getHeader() == BB) {
        markDone(Nest.Graph->Nest);
        Nest.Code.emit(Nest.Machine, Nest.How);
      }
  Work.Scratch->adopt();
}

bool Pipeline::run() {
  // All functions are planned first, so that callers inline unchanged callees.
  std::vector<FunctionWork> Planned;
  for (Function *F : SmallVector<Function *>(make_pointer_range(M)))
    if (F->size() > 1 && !F->hasFnAttribute(GeneratedAttribute))
      if (std::optional<FunctionWork> Work = plan(*F))
        Planned.push_back(std::move(*Work));
  for (FunctionWork &Work : Planned)
    lower(Work);
  return Changed || !Planned.empty();
}

PreservedAnalyses WeftPass::run(Module &M, ModuleAnalysisManager &MAM) {
  Expected<Options> Opts = parseOptions(Given.Options);
  if (!Opts) {
    M.getContext().emitError("weft: " + toString(Opts.takeError()));
    return PreservedAnalyses::all();
  }
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  return Pipeline(M, FAM, Given, *Opts).run() ? PreservedAnalyses::none()
                                              : PreservedAnalyses::all();
}
