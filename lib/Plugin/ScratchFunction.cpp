//===- ScratchFunction.cpp - A copy of a function to work on --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScratchFunction.h"

#include "Canonicalize.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace weft;

ScratchFunction::ScratchFunction(Function &Original, ArrayRef<Loop *> Nests,
                                 Callees &Calls, FunctionAnalysisManager &FAM)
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

  SmallVector<CallBase *> Work;
  for (const Loop *Nest : Nests)
    for (const BasicBlock *BB : Nest->blocks())
      for (Instruction &I : *cast<BasicBlock>(Copies[BB]))
        if (auto *Call = dyn_cast<CallBase>(&I))
          Work.push_back(Call);
  while (!Work.empty()) {
    CallBase *Call = Work.pop_back_val();
    InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr,
                            /*UpdateProfile=*/false);
    if (Calls.judge(*Call) == Callees::Inlinable &&
        InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess())
      append_range(Work, Info.InlinedCallSites);
  }
  FAM.clear(*Copy, "");
  canonicalize(*Copy, FAM);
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
