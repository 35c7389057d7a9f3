//===- ZeroFills.cpp - Keeps needless zeros out of a buffer ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   memset(t, 0, bytes);              owed = bytes;
//   if (!region())            =>      if (!region()) {
//     the original loops;               memset(t, 0, owed), owed = 0;
//                                       the original loops;
//                                     }
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/ZeroFills.h"

#include "weft/Analysis/Buffers.h"
#include "weft/Prepare/Chains.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace weft;

static constexpr uint64_t PageBytes = 4096;

static bool writesZeros(const Instruction &I) {
  const auto *Written =
      isa<StoreInst, MemSetInst>(I)
          ? dyn_cast<Constant>(I.getOperand(isa<StoreInst>(I) ? 0 : 1))
          : nullptr;
  return Written && Written->isNullValue();
}

/// The store of zero that is all that \p L does, if so.
static StoreInst *zeroStoreOf(const Loop &L) {
  StoreInst *Store = nullptr;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      if (!Store && isa<StoreInst>(I) && writesZeros(I))
        Store = cast<StoreInst>(&I);
      else if (I.mayHaveSideEffects() || any_of(I.users(), [&](const User *U) {
                 return !L.contains(cast<Instruction>(U));
               }))
        return nullptr;
    }
  return Store;
}

static bool formZeroFill(Loop &L, ScalarEvolution &SE, DominatorTree &DT,
                         LoopInfo &LI) {
  StoreInst *Store = L.isInnermost() && L.isLoopSimplifyForm() &&
                             L.getExitingBlock() && L.getExitBlock()
                         ? zeroStoreOf(L)
                         : nullptr;
  if (!Store || !DT.dominates(Store->getParent(), L.getLoopLatch()))
    return false;
  std::optional<LocalObject> Object =
      LocalObject::behind(*Store->getPointerOperand(), DT);
  if (!Object || all_of(Object->Reads, [&](const Instruction *Read) {
        return DT.dominates(L.getHeader(), Read->getParent());
      }))
    return false;

  const auto *Address =
      dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Store->getPointerOperand()));
  const SCEV *Trips = SE.getBackedgeTakenCount(&L);
  if (!Address || Address->getLoop() != &L || isa<SCEVCouldNotCompute>(Trips) ||
      !Trips->getType()->isIntegerTy(64))
    return false;
  const SCEV *Step =
      SE.getStoreSizeOfExpr(Trips->getType(), getLoadStoreType(Store));
  if (DT.dominates(Store->getParent(), L.getExitingBlock()))
    Trips = SE.getAddExpr(Trips, SE.getOne(Trips->getType()));
  const SCEV *Bytes = SE.getMulExpr(Trips, Step);
  Instruction *At = L.getLoopPreheader()->getTerminator();
  SCEVExpander Expander(SE, "fill", /*PreserveLCSSA=*/false);
  if (Address->getStepRecurrence(SE) != Step ||
      !Expander.isSafeToExpandAt(Bytes, At))
    return false;
  Value *Begin = Expander.expandCodeFor(Address->getStart(), nullptr, At);
  Value *Length = Expander.expandCodeFor(Bytes, nullptr, At);
  IRBuilder<> B(At);
  B.CreateMemSet(Begin, B.getInt8(0), Length, MaybeAlign());
  Expander.clear();
  deleteDeadLoop(&L, &DT, &SE, &LI);
  return true;
}

bool weft::formZeroFills(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &LI = FAM.getResult<LoopAnalysis>(F);
  bool Changed = false;
  for (Loop *L : LI.getLoopsInPreorder())
    Changed |= !isInLiftableLoop(*L, FAM.getResult<TargetLibraryAnalysis>(F)) &&
               formZeroFill(*L, FAM.getResult<ScalarEvolutionAnalysis>(F),
                            FAM.getResult<DominatorTreeAnalysis>(F), LI);
  return Changed;
}

void DeadFills::collect(const Region &R) {
  for (const Container *Data : replacedBuffers(R)) {
    DominatorTree DT(*R.Nest.getHeader()->getParent());
    std::optional<LocalObject> Object = LocalObject::behind(*Data->Base, DT);
    auto IsInside = [&](const Instruction *I) { return R.Nest.contains(I); };
    auto IsOwn = [&](const Instruction *I) {
      return LocalObject::behind(*I->getOperand(0), DT).has_value();
    };
    if (!Object || !all_of(Object->Reads, IsInside) ||
        !all_of(Object->Releases, IsOwn))
      continue;
    // Zeros that all come first, and each once, may come in any order.
    LocalObject::Blocks Later = Object->blocksFrom(R.Nest.getHeader());
    erase_if(Object->Writes, IsInside);
    if (all_of(Object->Writes, [&](Instruction *I) {
          BasicBlock *BB = I->getParent();
          return writesZeros(*I) && !Later.contains(BB) &&
                 !Object->blocksFrom(to_vector(successors(BB))).contains(BB);
        }))
      for (Instruction *I : Object->Writes)
        if (isa<MemSetInst>(I) && IsOwn(I))
          Fills.insert({I, {*Object, &R.Nest}});
  }
}

void DeadFills::moveToFallbacks() const {
  for (const auto &[I, Own] : Fills) {
    auto &Set = cast<MemSetInst>(*I);
    BasicBlock &Entry = Set.getFunction()->getEntryBlock();
    IRBuilder<> B(&Entry, Entry.begin());
    Type *Size = Set.getLength()->getType();
    Value *Begin = B.CreateAlloca(Set.getRawDest()->getType()),
          *Owed = B.CreateAlloca(Size), *Nothing = Constant::getNullValue(Size);
    B.CreateStore(Constant::getNullValue(Set.getRawDest()->getType()), Begin);
    B.CreateStore(Nothing, Owed);
    for (Instruction *Boundary : concat<Instruction *const>(
             Own.Object.Releases, ArrayRef(Own.Object.Allocation))) {
      B.SetInsertPoint(Boundary);
      B.CreateStore(Nothing, Owed);
    }
    // A small block's pages are in use anyway, and it is quicker to fill now.
    Instruction *Now, *Later;
    B.SetInsertPoint(&Set);
    SplitBlockAndInsertIfThenElse(
        B.CreateICmpULE(Set.getLength(), ConstantInt::get(Size, PageBytes)),
        Set.getIterator(), &Now, &Later);
    Set.moveBefore(Now->getIterator());
    B.SetInsertPoint(Later);
    B.CreateStore(Set.getRawDest(), Begin);
    B.CreateStore(Set.getLength(), Owed);

    Instruction *End = Own.Nest->getLoopPreheader()->getTerminator();
    B.SetInsertPoint(End);
    Value *Bytes = B.CreateLoad(Size, Owed);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateIsNotNull(Bytes), End->getIterator(), /*Unreachable=*/false));
    B.CreateMemSet(B.CreateLoad(Set.getRawDest()->getType(), Begin),
                   B.getInt8(0), Bytes, MaybeAlign());
    B.CreateStore(Nothing, Owed);
  }
}
