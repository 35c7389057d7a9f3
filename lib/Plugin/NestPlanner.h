//===- NestPlanner.h - Every phase of a nest, in order --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_NESTPLANNER_H
#define WEFT_LIB_PLUGIN_NESTPLANNER_H

#include "FunctionWork.h"
#include "StoredSchedules.h"
#include "weft/Analysis/Lifter.h"
#include "weft/Plugin/Pipeline.h"
#include "weft/Prepare/Callees.h"
#include "weft/Transforms/Scheduler.h"

namespace weft {

llvm::Expected<Options> parseOptions(llvm::ArrayRef<std::string> Texts);

/// Decides what becomes of each nest: on the host, on a device and on ranks.
class NestPlanner {
public:
  NestPlanner(llvm::Module &M, llvm::FunctionAnalysisManager &FAM,
              const WeftPass::Settings &Given, const Options &Opts,
              Callees &Calls, StoredSchedules &Stored)
      : M(M), FAM(FAM), Given(Given), Opts(Opts), Calls(Calls), Stored(Stored) {
  }

  using Attempt =
      llvm::function_ref<llvm::Error(llvm::Loop &, unsigned Retries)>;
  /// Tries each nest, and the loops inside those that are refused.
  Refusals visitAll(const llvm::LoopInfo &Loops, Attempt Try);
  /// A cheap test of whether \p L is worth a scratch copy of its function.
  llvm::Error screenCandidate(llvm::Loop &L);
  /// Fills \p Work with a plan or a refusal for each loop of its scratch copy.
  void planNests(FunctionWork &Work);

  bool formsSequences() const;
  FunctionAnalyses analysesOf(FunctionWork &Work);

private:
  /// What an attempt at a nest may use. If one of these fails, the nest gets
  /// another attempt without it.
  struct Means {
    bool StoredSteps = true, Restructuring = true;

    unsigned count() const { return StoredSteps + Restructuring; }
  };

  void visit(llvm::Loop &L, Attempt Try, Refusals &Refused,
             const Refusal *Outer = nullptr, unsigned Retries = 0);
  llvm::Expected<Options> optionsFor(const llvm::Loop &L) const;
  llvm::Error screenContentsOf(llvm::Loop &L, bool MayInline);
  llvm::Error screen(llvm::Loop &L, bool MayInline);
  llvm::Expected<std::unique_ptr<Region>>
  lift(FunctionWork &Work, llvm::Loop &L, const Options &Own, unsigned Retries);
  MachineModel machineOf(FunctionWork &Work, const Options &Own);
  MachineModel hostOf(FunctionWork &Work, const Options &Own);
  SchedulerOptions searchFor(const Options &Own) const;
  llvm::Error accept(const FunctionWork &Work, const Region &R,
                     const Options &Own, const RegionSchedule *Steps = nullptr);
  llvm::Error optimize(FunctionWork &Work, llvm::Loop &L, unsigned Retries,
                       Means With);
  llvm::Error schedule(FunctionWork &Work, Region &R, const Options &Own,
                       const MachineModel &Machine, RegionSchedule &Record,
                       Means &With);
  void coverFallback(FunctionWork &Work, llvm::Loop &L, bool OnlyDeepNests);
  llvm::Error offload(FunctionWork &Work, llvm::Loop &L, unsigned Retries);
  bool wantsDevice(const llvm::Loop &L) const;
  llvm::Error distribute(FunctionWork &Work, llvm::Loop &L, unsigned Retries);
  bool wantsRanks(const llvm::Loop &L) const;
  void optimizeNeighbours(FunctionWork &Work, const llvm::Loop *Parent);
  llvm::Error optimizeOrLookInside(FunctionWork &Work, llvm::Loop &L,
                                   unsigned Retries);

  llvm::Module &M;
  llvm::FunctionAnalysisManager &FAM;
  const WeftPass::Settings &Given;
  const Options &Opts;
  Callees &Calls;
  StoredSchedules &Stored;
};

} // namespace weft

#endif // WEFT_LIB_PLUGIN_NESTPLANNER_H
