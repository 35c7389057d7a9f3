//===- Sequences.cpp - Makes one region of neighbouring nests -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/Sequences.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/Sweeps.h"
#include "weft/Prepare/LoopMarks.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

static constexpr size_t MaxNeighbours = 12;

namespace {

/// A run that is being extended.
struct Run {
  Neighbours Nests;
  Sweep All;
  /// The values that exist only once its loops have finished.
  SmallPtrSet<const Value *, 32> Results;

  bool needsResult(const Instruction &I) const {
    return any_of(I.operands(),
                  [&](const Value *V) { return Results.contains(V); });
  }
  void noteResults(const BasicBlock &BB) {
    for (const Instruction &I : BB)
      if (isa<PHINode>(I) || needsResult(I))
        Results.insert(&I);
  }
};

} // namespace

static std::optional<Sweep> describeMember(const Loop &L,
                                           const FunctionAnalyses &FA) {
  if (isDone(L) || isSequence(L) || errorToBool(screenShape(L, FA.DT)) ||
      errorToBool(
          screenContents(L, FA.TLI, [](const CallBase &) { return false; })))
    return std::nullopt;
  return describeSweep(L);
}

/// Whether \p Marker is about an object whose slot is worth sharing.
static bool isOfLargeObject(const Instruction &Marker) {
  constexpr uint64_t SmallBytes = 1024;
  const auto *Object = dyn_cast<AllocaInst>(Marker.getOperand(0));
  return Object && Object->getAllocationSize(Marker.getDataLayout())
                           .value_or(TypeSize::getFixed(0)) > SmallBytes;
}

/// The blocks from the end of \p L up to the next loop, which is returned.
static Loop *nextAfter(const Loop &L, const FunctionAnalyses &FA,
                       SmallVectorImpl<BasicBlock *> &Between) {
  for (BasicBlock *BB = exitOf(L); BB; BB = BB->getSingleSuccessor()) {
    Loop *Own = FA.LI.getLoopFor(BB);
    if (Own != L.getParentLoop())
      return Own && Own->getParentLoop() == L.getParentLoop() ? Own : nullptr;
    if (!BB->getSinglePredecessor() || !all_of(*BB, [&](const Instruction &I) {
          bool FreesSlot = match(&I, m_Intrinsic<Intrinsic::lifetime_end>()) &&
                           isOfLargeObject(I);
          return isModelled(I, FA.TLI) && !isa<AllocaInst>(I) && !FreesSlot;
        }))
      return nullptr;
    Between.push_back(BB);
  }
  return nullptr;
}

/// One of them may sum, if it is deeper than the others.
static bool mayFuse(const Sweep &A, const Sweep &B) {
  auto [Shallow, Deep] = std::minmax(
      A, B, [](const Sweep &X, const Sweep &Y) { return X.Depth < Y.Depth; });
  return Shallow.IsElementwise &&
         (Deep.Depth == Shallow.Depth ? Deep.IsElementwise
                                      : !Deep.IsElementwise && Deep.Depth > 2);
}

static bool areMatrixVectorProducts(const Sweep &A, const Sweep &B) {
  return A.Depth == 2 && B.Depth == 2 && !A.IsElementwise && !B.IsElementwise;
}

/// Adds the nest after the run, if the two might fuse.
static bool extend(Run &R, const FunctionAnalyses &FA) {
  SmallVector<BasicBlock *> Between;
  Loop *Next = nextAfter(*R.Nests.back(), FA, Between);
  std::optional<Sweep> Own = Next ? describeMember(*Next, FA) : std::nullopt;
  if (!Own || !(mayFuse(R.All, *Own) || areMatrixVectorProducts(R.All, *Own)) ||
      none_of(Own->Arrays,
              [&](size_t Array) { return R.All.Arrays.contains(Array); }))
    return false;

  for (const BasicBlock *BB :
       concat<BasicBlock *const>(R.Nests.back()->getBlocks(), Between))
    R.noteResults(*BB);
  if (any_of(Next->blocks(), [&](const BasicBlock *BB) {
        return any_of(*BB,
                      [&](const Instruction &I) { return R.needsResult(I); });
      }))
    return false;
  R.Nests.push_back(Next);
  R.All.Arrays.insert_range(Own->Arrays);
  R.All.Depth = std::max(R.All.Depth, Own->Depth);
  R.All.IsElementwise &= Own->IsElementwise;
  return true;
}

std::vector<Neighbours> weft::findNeighbours(const Loop *Parent,
                                             const FunctionAnalyses &FA) {
  Neighbours Siblings = Parent ? Neighbours(Parent->begin(), Parent->end())
                               : Neighbours(FA.LI.rbegin(), FA.LI.rend());
  std::vector<Neighbours> Found;
  if (Siblings.size() < 2)
    return Found;
  // A nest dominates the one after it.
  stable_sort(Siblings, [&](const Loop *A, const Loop *B) {
    return FA.DT.getNode(A->getHeader())->getLevel() <
           FA.DT.getNode(B->getHeader())->getLevel();
  });
  SmallPtrSet<const Loop *, 8> Used;
  for (Loop *First : Siblings) {
    std::optional<Sweep> Own =
        Used.contains(First) ? std::nullopt : describeMember(*First, FA);
    if (!Own)
      continue;
    Run R{{First}, *Own, {}};
    while (R.Nests.size() < MaxNeighbours && extend(R, FA))
      Used.insert(R.Nests.back());
    if (R.Nests.size() > 1)
      Found.push_back(R.Nests);
  }
  return Found;
}

bool weft::mayJoinSequence(const Loop &L, const FunctionAnalyses &FA) {
  return describeMember(L, FA).has_value();
}

bool weft::mayFuseWith(const Loop &L, const Loop &Next) {
  std::optional<Sweep> A = describeSweep(L), B = describeSweep(Next);
  return A && B && mayFuse(*A, *B);
}

bool weft::areAdjacent(const Loop &L, const Loop &Next,
                       const FunctionAnalyses &FA) {
  SmallVector<BasicBlock *> Between;
  return nextAfter(L, FA, Between) == &Next;
}

/// The region would skip a marker between its nests. A large object starts its
/// life in front of them instead, and a small one lives as long as its
/// function.
static void moveLifetimes(ArrayRef<BasicBlock *> Between, Instruction &Front) {
  SmallSetVector<Value *, 4> Objects;
  for (BasicBlock *BB : Between)
    for (Instruction &I : make_early_inc_range(*BB)) {
      if (!I.isLifetimeStartOrEnd() || !isa<AllocaInst>(I.getOperand(0)))
        continue;
      if (isOfLargeObject(I))
        I.moveBefore(Front.getIterator());
      else
        Objects.insert(I.getOperand(0));
    }
  for (Value *Object : Objects)
    for (User *U : make_early_inc_range(Object->users()))
      if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
        Marker->eraseFromParent();
}

Loop &weft::wrapInSequence(const Neighbours &Nests,
                           const FunctionAnalyses &FA) {
  SmallVector<BasicBlock *> Between;
  for (const Loop *L : drop_end(Nests))
    nextAfter(*L, FA, Between);
  moveLifetimes(Between, *Nests.front()->getLoopPreheader()->getTerminator());

  auto SplitAt = [&](BasicBlock::iterator First, const Twine &Name) {
    return SplitBlock(First->getParent(), First, &FA.DT, &FA.LI, nullptr, Name);
  };
  BasicBlock *Header =
      SplitAt(Nests.front()->getLoopPreheader()->getTerminator()->getIterator(),
              "weft.sequence");
  BasicBlock *Latch = exitOf(*Nests.back());
  BasicBlock *After = SplitAt(Latch->getFirstNonPHIIt(), "weft.sequence.end");
  ReplaceInstWithInst(
      Latch->getTerminator(),
      BranchInst::Create(Header, After,
                         ConstantInt::getFalse(Header->getContext())));

  Loop *Sequence = FA.LI.AllocateLoop(),
       *Parent = Nests.front()->getParentLoop();
  if (Parent)
    Parent->replaceChildLoopWith(Nests.front(), Sequence);
  else
    FA.LI.changeTopLevelLoop(Nests.front(), Sequence);
  Between.insert(Between.begin(), {Header, Latch});
  for (BasicBlock *BB : Between) {
    Sequence->addBlockEntry(BB);
    FA.LI.changeLoopFor(BB, Sequence);
  }
  for (Loop *L : Nests) {
    if (L != Nests.front())
      Parent ? Parent->removeChildLoop(L) : FA.LI.removeLoop(find(FA.LI, L));
    Sequence->addChildLoop(L);
    for (BasicBlock *BB : L->blocks())
      Sequence->addBlockEntry(BB);
  }
  if (any_of(Sequence->blocks(),
             [](const BasicBlock *BB) { return hasColdExit(*BB); }))
    closeColdExits(*Sequence, FA.LI, FA.DT);
  return *Sequence;
}

void weft::unwrapSequence(Loop &Sequence, const FunctionAnalyses &FA) {
  ReplaceInstWithInst(Sequence.getLoopLatch()->getTerminator(),
                      BranchInst::Create(exitOf(Sequence)));
  Loop *Parent = Sequence.getParentLoop();
  for (BasicBlock *BB : Sequence.blocks())
    if (FA.LI.getLoopFor(BB) == &Sequence)
      FA.LI.changeLoopFor(BB, Parent);

  // The nests go back to their place, so that remarks stay in source order.
  std::vector<Loop *> &Siblings =
      Parent ? Parent->getSubLoopsVector() : FA.LI.getTopLevelLoopsVector();
  std::vector<Loop *> Nests = std::exchange(Sequence.getSubLoopsVector(), {});
  for (Loop *L : Nests)
    L->setParentLoop(Parent);
  if (!Parent)
    std::reverse(Nests.begin(), Nests.end());
  Siblings.insert(Siblings.erase(find(Siblings, &Sequence)), Nests.begin(),
                  Nests.end());
  FA.LI.destroy(&Sequence);
}
