//===- Plugin.cpp - Registers Weft with clang, flang, opt and lld ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fp64Pass.h"
#include "weft/CodeGen/Specialize.h"
#include "weft/Offload/Residency.h"
#include "weft/Plugin/Options.h"
#include "weft/Plugin/Pipeline.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace weft;

/// One prefix catches every option, so that Weft can name the valid ones.
static cl::list<std::string>
    OptionTexts("weft-", cl::AlwaysPrefix, cl::value_desc("name[=value]"),
                cl::desc("An option for Weft; see weft-cc --weft-help"));

static WeftPass::Settings settings(WeftPass::Stage When,
                                   OptimizationLevel Level) {
  WeftPass::Settings Given;
  Given.When = When;
  Given.Level = Level.getSpeedupLevel();
  Given.Options = OptionTexts;
  return Given;
}

static Fp64Pass fp64Pass(std::string_view Default) {
  // WeftPass reports options that are wrong.
  Options Opts;
  applyOption(Default, Opts);
  for (const std::string &Text : OptionTexts)
    applyOption(Text, Opts);
  return Fp64Pass(Opts.Devices.Fp64);
}

/// A single step comes with those that clear the way for it.
static StepSet stepsFor(Step Wanted) {
  StepSet Steps = {Wanted, Step::Privatize, Step::Distribute};
  if (Wanted == Step::Skew)
    Steps.insert(Step::UnrollAndJam);
  return Steps;
}

static bool parsePass(StringRef Name, ModulePassManager &Passes,
                      ArrayRef<PassBuilder::PipelineElement> /*Inner*/) {
  WeftPass::Settings Given =
      settings(WeftPass::Stage::Compile, OptimizationLevel::O2);
  if (Name == "weft-residency") {
    Passes.addPass(ResidencyPass());
    return true;
  }
  if (Name == "weft-fp64") {
    Passes.addPass(fp64Pass("fp64=warn"));
    return true;
  }
  if (Name == "weft-offload") {
    Given.What = WeftPass::Action::Offload;
    // The user's own choice of target comes later, and wins.
    Given.Options.insert(Given.Options.begin(), "target=emulator");
  } else if (Name == "print<weft-regions>") {
    Given.What = WeftPass::Action::PrintRegions;
  } else if (Name == "print<weft-graph>") {
    Given.What = WeftPass::Action::PrintGraphs;
  } else if (Name != "weft") {
    const auto *It = Name.consume_front("weft-")
                         ? find(StepNames, std::string_view(Name))
                         : StepNames.end();
    if (It == StepNames.end())
      return false;
    Given.Steps = stepsFor(Step(It - StepNames.begin()));
  }
  Passes.addPass(WeftPass(std::move(Given)));
  return true;
}

static WeftPass::Stage stageOf(ThinOrFullLTOPhase Phase) {
  if (Phase == ThinOrFullLTOPhase::None)
    return WeftPass::Stage::Compile;
  return Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
                 Phase == ThinOrFullLTOPhase::FullLTOPreLink
             ? WeftPass::Stage::BeforeLink
             : WeftPass::Stage::Link;
}

static void registerCallbacks(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(parsePass);
  // Later on, LLVM has unswitched and unrolled most nests beyond recognition.
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level,
         ThinOrFullLTOPhase Phase) {
        Passes.addPass(WeftPass(settings(stageOf(Phase), Level)));
      });
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(SpecializeKernelsPass());
      });
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes,
                                             OptimizationLevel,
                                             ThinOrFullLTOPhase Phase) {
    if (stageOf(Phase) != WeftPass::Stage::BeforeLink)
      Passes.addPass(ResidencyPass());
    Passes.addPass(fp64Pass("fp64=off"));
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(ResidencyPass());
      });
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        Passes.addPass(WeftPass(settings(WeftPass::Stage::Link, Level)));
      });
}

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Weft", WEFT_VERSION, registerCallbacks};
}
