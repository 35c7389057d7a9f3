//===- Specialize.cpp - Gives kernels their callers' constants ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Specialize.h"

#include "weft/Analysis/StaticVariables.h"
#include "weft/CodeGen/Lowering.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>

using namespace llvm;
using namespace weft;

/// The constant that all of \p Values are, if there is one.
template <typename Range> static Constant *commonConstant(Range &&Values) {
  return all_equal(Values) ? dyn_cast<Constant>(*Values.begin()) : nullptr;
}

/// The accesses through \p Pointer, by offset; nothing if it has other uses
/// than those and the launches of \p Task.
static bool
collectFields(Value &Pointer, int64_t Offset, const Function &Task,
              std::map<int64_t, SmallVector<Instruction *>> &Fields) {
  return all_of(Pointer.users(), [&](User *U) {
    auto *I = cast<Instruction>(U);
    if (getLoadStorePointerOperand(I) == &Pointer) {
      Fields[Offset].push_back(I);
      return true;
    }
    APInt Step(64, 0);
    if (auto *GEP = dyn_cast<GetElementPtrInst>(I))
      return GEP->accumulateConstantOffset(I->getDataLayout(), Step) &&
             collectFields(*GEP, Offset + Step.getSExtValue(), Task, Fields);
    return isa<CallInst>(I) && I->getOperand(0) == &Task;
  });
}

static void specializeTask(Function &Task, ArrayRef<CallInst *> Launches) {
  Value *Context = Launches.front()->getArgOperand(1);
  std::map<int64_t, SmallVector<Instruction *>> Stores, Loads;
  if (!isa<AllocaInst>(Context) ||
      any_of(
          Launches,
          [&](CallInst *Call) { return Call->getArgOperand(1) != Context; }) ||
      !collectFields(*Context, 0, Task, Stores) ||
      !collectFields(*Task.getArg(0), 0, Task, Loads))
    return;
  // Stores that were merged into a vector would hide a field's other values.
  for (const auto &[Offset, Writers] : Stores)
    if (any_of(Writers, [](Instruction *I) {
          return getLoadStoreType(I)->isVectorTy();
        }))
      return;
  for (const auto &[Offset, Writers] : Stores)
    if (Constant *Known = commonConstant(map_range(
            Writers, [](Instruction *I) { return I->getOperand(0); })))
      for (Instruction *Load : Loads[Offset])
        if (Load->getType() == Known->getType())
          Load->replaceAllUsesWith(Known);
}

static void specializeKernel(Function &Kernel, ArrayRef<CallInst *> Calls) {
  for (Argument &Arg : Kernel.args())
    if (Constant *Known = commonConstant(map_range(Calls, [&](CallInst *Call) {
          return Call->getArgOperand(Arg.getArgNo());
        })))
      Arg.replaceAllUsesWith(Known);
}

PreservedAnalyses SpecializeKernelsPass::run(Module &M,
                                             ModuleAnalysisManager & /*MAM*/) {
  bool Changed = false;
  // A function comes after the one that it was outlined from.
  for (Function &F : M) {
    if (!F.hasFnAttribute(GeneratedAttribute) || !F.hasLocalLinkage() ||
        F.use_empty() || !all_of(F.users(), IsaPred<CallInst>))
      continue;
    auto Calls = to_vector(map_range(F.users(), CastTo<CallInst>));
    if (Calls.front()->getCalledFunction() == &F)
      specializeKernel(F, Calls);
    else
      specializeTask(F, Calls);
    for (BasicBlock &BB : F)
      SimplifyInstructionsInBlock(&BB);
    Changed = true;
  }
  // Inlining has also brought more accesses next to their static pointers.
  if (Changed)
    separateStaticBlocks(M);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
