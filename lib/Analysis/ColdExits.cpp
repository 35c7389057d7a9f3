//===- ColdExits.cpp - Ways out of a loop that report an error ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/ColdExits.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace weft;

static constexpr StringLiteral Mark = "weft.cold.exit";
/// Enough to put a message together.
static constexpr unsigned MaxFailureBlocks = 64;

/// A loop on the way uses up the allowance.
static bool endsInFailure(const BasicBlock &BB, unsigned &BlocksLeft) {
  const Instruction *End = BB.getTerminator();
  if (BlocksLeft == 0 || isa<ReturnInst>(End))
    return false;
  --BlocksLeft;
  if (const auto *Invoke = dyn_cast<InvokeInst>(End))
    return endsInFailure(*Invoke->getNormalDest(), BlocksLeft);
  return all_of(successors(&BB), [&](const BasicBlock *Next) {
    return endsInFailure(*Next, BlocksLeft);
  });
}

bool weft::endsInFailure(const BasicBlock &BB) {
  unsigned BlocksLeft = MaxFailureBlocks;
  return ::endsInFailure(BB, BlocksLeft);
}

/// Returns whether \p L has a cold exit outside its inner loops.
static bool markOwnExits(const Loop &L, const LoopInfo &LI) {
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  erase_if(Exits, [&](Loop::Edge E) { return LI.getLoopFor(E.first) != &L; });
  auto IsCold = [](Loop::Edge E) {
    return isa<BranchInst>(E.first->getTerminator()) &&
           weft::endsInFailure(*E.second);
  };
  SmallVector<Loop::Edge> Cold(make_filter_range(Exits, IsCold));
  // Where the program ends after the loop anyway, its first test is its own.
  if (!Cold.empty() && Cold.size() == Exits.size())
    Cold.erase(Cold.begin());
  for (auto [From, To] : Cold)
    From->getTerminator()->setMetadata(Mark,
                                       MDNode::get(From->getContext(), {}));
  return !Cold.empty();
}

void weft::closeColdExits(Loop &Nest, const LoopInfo &LI,
                          const DominatorTree &DT) {
  formLCSSARecursively(Nest, DT, &LI, nullptr);
  // At an ordinary exit, a phi would hide a step of the counter around.
  for (const Loop *L : Nest.getLoopsInPreorder())
    if (exitTestOf(*L) && isa<BranchInst>(exitTestOf(*L)->getTerminator()) &&
        exitOf(*L)->getSinglePredecessor())
      FoldSingleEntryPHINodes(exitOf(*L));
}

void weft::markColdExits(Function &F, const LoopInfo &LI,
                         const DominatorTree &DT) {
  // At a link, marks of the compile may have moved.
  for (BasicBlock &BB : F)
    BB.getTerminator()->setMetadata(Mark, nullptr);
  for (Loop *Nest : LI) {
    bool HasAny = false;
    for (const Loop *L : Nest->getLoopsInPreorder())
      HasAny |= markOwnExits(*L, LI);
    if (HasAny)
      closeColdExits(*Nest, LI, DT);
  }
}

bool weft::hasColdExit(const BasicBlock &BB) {
  return BB.getTerminator() && BB.getTerminator()->getMetadata(Mark);
}

/// Whether the program dies by a signal, as it would of a stray access.
static bool endsInAbort(const BasicBlock *BB) {
  for (unsigned Left = MaxFailureBlocks; BB && Left > 0;
       BB = BB->getSingleSuccessor(), --Left)
    for (const Instruction &I : *BB)
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->doesNotReturn()) {
        StringRef Name = Call->getCalledOperand()->getName();
        return Name == "abort" || Name == "llvm.trap" ||
               Name.contains("assert_fail");
      }
  return false;
}

bool weft::mayEndData(const BranchInst &Exit, const Loop &Nest) {
  // A test of a computed number guards arithmetic, and marks no end.
  const auto *Test = dyn_cast<FCmpInst>(Exit.getCondition());
  auto IsComputed = [&](const Value *V) {
    return isa<BinaryOperator, CallInst>(V) && !Nest.isLoopInvariant(V);
  };
  return !(Test && any_of(Test->operands(), IsComputed)) &&
         !endsInAbort(
             Exit.getSuccessor(Nest.contains(Exit.getSuccessor(0)) ? 1 : 0));
}

bool weft::isColdExitOf(const BasicBlock &BB, const Loop &L) {
  const BasicBlock *From = BB.getSinglePredecessor();
  return From && L.contains(From) && !L.contains(&BB) && hasColdExit(*From);
}

BasicBlock *weft::exitTestOf(const Loop &L) {
  SmallVector<BasicBlock *> Tests;
  L.getExitingBlocks(Tests);
  erase_if(Tests, [](const BasicBlock *BB) { return hasColdExit(*BB); });
  return Tests.size() == 1 ? Tests.front() : nullptr;
}

BasicBlock *weft::exitOf(const Loop &L) {
  return *find_if(successors(exitTestOf(L)),
                  [&](const BasicBlock *To) { return !L.contains(To); });
}
