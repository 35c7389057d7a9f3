//===- ScratchFunction.cpp - A copy of a function to work on --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/ScratchFunction.h"

#include "Canonicalize.h"
#include "weft/Prepare/Chains.h"
#include "weft/Prepare/ZeroFills.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/DCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace weft;

static void inlineAll(SmallVectorImpl<CallBase *> &Work,
                      function_ref<bool(const CallBase &)> IsWanted) {
  while (!Work.empty()) {
    CallBase *Call = Work.pop_back_val();
    InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr,
                            /*UpdateProfile=*/false);
    if (IsWanted(*Call) &&
        InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess())
      append_range(Work, Info.InlinedCallSites);
  }
}

/// The tags of an external procedure have the name from before it was given its
/// symbol, such as _QPsolve for solve_.
static bool isTagOf(StringRef Name, const Function &F) {
  return Name == F.getName() ||
         (Name.consume_front("_QP") && F.getName() == (Name + "_").str() &&
          !F.getParent()->getFunction(Name));
}

/// flang's tags say that a procedure's arguments do not overlap, which holds
/// within one call. Unlike scopes, inlining does not renew them for each.
static void dropCalleesFortranTags(Function &F, const Function &Original) {
  for (Instruction &I : instructions(F)) {
    const MDNode *Node = I.getMetadata(LLVMContext::MD_tbaa);
    while (Node && Node->getNumOperands() > 1)
      Node = dyn_cast<MDNode>(Node->getOperand(1));
    const auto *Root = Node && Node->getNumOperands() == 1
                           ? dyn_cast<MDString>(Node->getOperand(0))
                           : nullptr;
    if (StringRef Name = Root ? Root->getString() : "";
        Name.consume_front("Flang function root ") &&
        !isTagOf(Name.split(' ').first, Original))
      I.setMetadata(LLVMContext::MD_tbaa, nullptr);
  }
}

ScratchFunction::ScratchFunction(Function &Original, ArrayRef<Loop *> Nests,
                                 Callees &Calls, FunctionAnalysisManager &FAM,
                                 ArrayRef<CallBase *> ChainCalls)
    : Original(Original), FAM(FAM),
      Copy(Function::Create(
          Original.getFunctionType(), GlobalValue::ExternalLinkage,
          Original.getAddressSpace(), "", Original.getParent())) {
  // The two share their debug information, as only one of them will remain.
  Copy->copyAttributesFrom(&Original);
  Copy->setSubprogram(Original.getSubprogram());
  ValueToValueMapTy Copies;
  for (auto [From, To] : zip_equal(Original.args(), Copy->args())) {
    To.setName(From.getName());
    Copies[&From] = &To;
  }
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock &BB : Original)
    Copies[&BB] = Blocks.emplace_back(
        CloneBasicBlock(&BB, Copies, "", Copy, nullptr, /*MapAtoms=*/false));
  remapInstructionsInBlocks(Blocks, Copies);
  // Or the copy's stores would take the original's debug records with them.
  DenseMap<DIAssignID *, DIAssignID *> Assignments;
  for (Instruction &I : instructions(*Copy))
    at::remapAssignID(Assignments, I);

  SmallVector<CallBase *> Work;
  for (const Loop *Nest : Nests)
    for (const BasicBlock *BB : Nest->blocks())
      for (Instruction &I : *cast<BasicBlock>(Copies[BB]))
        if (auto *Call = dyn_cast<CallBase>(&I))
          Work.push_back(Call);
  inlineAll(Work, [&](const CallBase &Call) {
    return Calls.judge(Call) == Callees::Inlinable;
  });
  for (CallBase *Call : ChainCalls)
    Work.push_back(cast<CallBase>(Copies[Call]));
  inlineAll(Work, [&](const CallBase &Call) {
    return Calls.summarize(Call).V == Callees::Inlinable;
  });
  dropCalleesFortranTags(*Copy, Original);
  FAM.clear(*Copy, "");
  canonicalize(*Copy, FAM);
}

bool ScratchFunction::gatherChains() {
  bool Changed = formZeroFills(*Copy, FAM);
  Changed |= simplifyArrayBounds(*Copy, FAM);
  FAM.invalidate(*Copy, PreservedAnalyses::none());
  // The loops must agree on a size that each of them loads.
  PreservedAnalyses Kept = EarlyCSEPass(/*UseMemorySSA=*/true).run(*Copy, FAM);
  Changed |= !Kept.areAllPreserved();
  FAM.invalidate(*Copy, Kept);
  FAM.invalidate(*Copy, DCEPass().run(*Copy, FAM));
  Changed |= gatherNests({FAM.getResult<LoopAnalysis>(*Copy),
                          FAM.getResult<DominatorTreeAnalysis>(*Copy),
                          FAM.getResult<AAManager>(*Copy),
                          FAM.getResult<TargetLibraryAnalysis>(*Copy)});
  FAM.invalidate(*Copy, PreservedAnalyses::none());
  return Changed;
}

void ScratchFunction::adopt() {
  FAM.clear(Original, Original.getName());
  for (BasicBlock &BB : Original)
    BB.dropAllReferences();
  Original.erase(Original.begin(), Original.end());
  Original.splice(Original.end(), Copy);
  for (auto [From, To] : zip_equal(Copy->args(), Original.args()))
    From.replaceAllUsesWith(&To);
  Original.setAttributes(Copy->getAttributes());
  if (Copy->hasPersonalityFn())
    Original.setPersonalityFn(Copy->getPersonalityFn());
}

ScratchFunction::~ScratchFunction() {
  FAM.clear(*Copy, "");
  Copy->eraseFromParent();
}
