//===- GatherNests.cpp - Moves loops down to the next of their chain ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...) t[i] = f(x[i]);           u = malloc(...);
//   u = malloc(...);                     if (!u) return -1;
//   if (!u) return -1;            =>     for (i...) t[i] = f(x[i]);
//   for (i...) u[i] = g(t[i]);           for (i...) u[i] = g(t[i]);
//   free(t);                             for (i...) y[i] = h(u[i]);
//   for (i...) y[i] = h(u[i]);           free(t);
//
// Where the code between can leave, a loop moves only if it is not missed then.
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/Chains.h"

#include "weft/Analysis/LocalObjects.h"
#include "weft/Analysis/Screen.h"
#include "weft/Prepare/Sequences.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

static constexpr size_t MaxBlocksBetween = 400;

namespace {
/// The move of one loop to the front of a later one that it dominates.
class Move {
public:
  Move(Loop &L, Loop &Next, const FunctionAnalyses &FA);
  bool isLegal();
  /// The frees that are in the way go to \p End.
  void apply(BasicBlock &End);

private:
  struct Access {
    Instruction *I;
    std::optional<LocalObject> Object;
  };
  bool conflicts(const Value *Pointer, const Instruction &I,
                 bool IsWrite) const;
  bool mayPass(Instruction &I);
  bool mayPostpone(const Instruction &Release) const;
  bool isMissedOnLeaving() const;

  Loop &L, &Next;
  const FunctionAnalyses &FA;
  SmallSetVector<BasicBlock *, 16> Between;
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> Exits;
  SmallVector<Instruction *> Throwing, ErrnoSetters, Releases;
  std::vector<Access> Accesses;
};
} // namespace

static bool setsErrno(const Instruction &I, const FunctionAnalyses &FA) {
  return isa<CallBase>(I) &&
         classifyCall(cast<CallBase>(I), FA.TLI) == CallKind::SetsErrno;
}

Move::Move(Loop &L, Loop &Next, const FunctionAnalyses &FA)
    : L(L), Next(Next), FA(FA) {
  Between.insert(Next.getLoopPreheader());
  for (size_t N = 0; N < Between.size() && N < MaxBlocksBetween; ++N)
    if (BasicBlock *BB = Between[N]; BB != L.getExitBlock())
      Between.insert_range(predecessors(BB));
  for (BasicBlock *BB : Between)
    for (BasicBlock *To : successors(BB))
      if (!Between.contains(To) && To != Next.getHeader())
        Exits.emplace_back(BB, To);
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      if (const Value *Pointer = getLoadStorePointerOperand(&I))
        Accesses.push_back({&I, LocalObject::behind(*Pointer, FA.DT)});
      else if (setsErrno(I, FA))
        ErrnoSetters.push_back(&I);
    }
}

/// Whether the order of the loop and of \p I, which uses \p Pointer, matters.
bool Move::conflicts(const Value *Pointer, const Instruction &I,
                     bool IsWrite) const {
  SmallVector<const Value *> Origins;
  getUnderlyingObjects(Pointer, Origins, nullptr, /*MaxLookup=*/0);
  if (all_of(Origins, [&](const Value *V) {
        const auto *New = dyn_cast<Instruction>(V);
        return isa<ConstantPointerNull>(V) ||
               (New && isHeapAllocation(*New) &&
                Between.contains(const_cast<BasicBlock *>(New->getParent())));
      }))
    return false;
  // A store may give the loop's memory another type.
  auto Anywhere = [&](const Value *Base, const Instruction &Access) {
    AAMDNodes Tags;
    Tags.TBAA = IsWrite ? nullptr : Access.getAAMetadata().TBAA;
    return MemoryLocation::getBeforeOrAfter(Base, Tags);
  };
  std::optional<LocalObject> Object = LocalObject::behind(*Pointer, FA.DT);
  auto Touches = [&](const Access &A) {
    const Value *Own = getLoadStorePointerOperand(A.I);
    if (!IsWrite && isa<LoadInst>(A.I))
      return false;
    if (Object || A.Object)
      return Object ? Object->Pointers.contains(Own)
                    : A.Object->Pointers.contains(Pointer);
    return !FA.AA.isNoAlias(Anywhere(Own, *A.I), Anywhere(Pointer, I));
  };
  return any_of(Accesses, Touches) ||
         (!Object && any_of(ErrnoSetters, [&](const Instruction *Call) {
           return isModSet(FA.AA.getModRefInfo(Call, Anywhere(Pointer, I)));
         }));
}

bool Move::mayPass(Instruction &I) {
  if (I.isVolatile() || I.isAtomic())
    return false;
  if (isHeapAllocation(I)) {
    if (!cast<CallBase>(I).doesNotThrow())
      Throwing.push_back(&I);
    return true;
  }
  if (isHeapRelease(I)) {
    if (conflicts(I.getOperand(0), I, /*IsWrite=*/true))
      Releases.push_back(&I);
    return true;
  }
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    return !conflicts(Pointer, I, isa<StoreInst>(I));
  if (isa<MemSetInst>(I) || I.isLifetimeStartOrEnd())
    return !conflicts(I.getOperand(0), I, /*IsWrite=*/true);
  if (setsErrno(I, FA))
    return ErrnoSetters.empty();
  return isModelled(I, FA.TLI) ||
         match(&I, m_Intrinsic<Intrinsic::stacksave>());
}

/// Each way out after \p Release must have room for a copy of it.
bool Move::mayPostpone(const Instruction &Release) const {
  const BasicBlock *Own = Release.getParent();
  return isa<CallInst>(Release) && FA.DT.dominates(Own, Next.getHeader()) &&
         FA.LI.getLoopFor(Own) == L.getParentLoop() &&
         none_of(
             Throwing,
             [&](Instruction *I) { return FA.DT.dominates(&Release, I); }) &&
         none_of(Exits, [&](auto Exit) {
           return FA.DT.dominates(Own, Exit.first) &&
                  !Exit.second->getSinglePredecessor();
         });
}

/// Others that do not return, such as err, may report errno.
static bool failsWithoutErrno(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  StringRef Name = Callee ? Callee->getName() : "";
  return Call.doesNotReturn() &&
         (is_contained({"abort", "exit", "__assert_fail", "llvm.trap"}, Name) ||
          Name.starts_with("_FortranA") ||
          (Name.starts_with("_ZSt") && Name.contains("__throw_")));
}

/// After such an exit, errno holds a new value or is of no more use.
static bool isFailure(const BasicBlock &From, const BasicBlock &To) {
  const auto *First = dyn_cast<CallBase>(To.getFirstNonPHIIt());
  CmpPredicate Predicate;
  Instruction *Tested;
  if (To.isEHPad() || (First && failsWithoutErrno(*First)))
    return true;
  const Instruction *Test = From.getTerminator();
  return isa<BranchInst>(Test) &&
         match(Test->getOperand(0),
               m_ICmp(Predicate, m_Instruction(Tested), m_Zero())) &&
         isHeapAllocation(*Tested) && ICmpInst::isEquality(Predicate) &&
         Test->getSuccessor(Predicate == ICmpInst::ICMP_NE) == &To;
}

bool Move::isMissedOnLeaving() const {
  if (Exits.empty() && Throwing.empty())
    return false;
  if (!ErrnoSetters.empty() && !all_of(Exits, [](auto Exit) {
        return isFailure(*Exit.first, *Exit.second);
      }))
    return true;
  auto Starts = to_vector(make_second_range(Exits));
  return any_of(Accesses, [&](const Access &A) {
    return isa<StoreInst>(A.I) &&
           (!A.Object || A.Object->isReadIn(A.Object->blocksFrom(Starts)));
  });
}

bool Move::isLegal() {
  if (Between.size() >= MaxBlocksBetween)
    return false;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (!isModelled(I, FA.TLI) || any_of(I.users(), [&](const User *U) {
            return !L.contains(cast<Instruction>(U));
          }))
        return false;
  return L.getExitBlock()->phis().empty() &&
         all_of(Between,
                [&](BasicBlock *BB) {
                  return all_of(*BB,
                                [&](Instruction &I) { return mayPass(I); });
                }) &&
         all_of(Releases, [&](Instruction *I) { return mayPostpone(*I); }) &&
         !isMissedOnLeaving();
}

void Move::apply(BasicBlock &End) {
  for (Instruction *Release : Releases) {
    for (auto [From, To] : Exits)
      if (FA.DT.dominates(Release->getParent(), From))
        Release->clone()->insertBefore(To->getFirstInsertionPt());
    Release->moveBefore(End.getFirstInsertionPt());
  }
  BasicBlock *Before = L.getLoopPreheader(), *After = L.getExitBlock(),
             *Exiting = L.getExitingBlock(), *Place = Next.getLoopPreheader();
  BasicBlock *Gap =
      SplitBlock(Place, Place->getTerminator()->getIterator(), &FA.DT, &FA.LI);
  Before->getTerminator()->setSuccessor(0, After);
  Place->getTerminator()->setSuccessor(0, L.getHeader());
  // Remarks may take a loop's location from here.
  Place->getTerminator()->setDebugLoc(Before->getTerminator()->getDebugLoc());
  L.getHeader()->replacePhiUsesWith(Before, Place);
  Exiting->getTerminator()->replaceSuccessorWith(After, Gap);
  FA.DT.recalculate(*Gap->getParent());
}

/// Later code may reuse a size that the loop's test has loaded.
static void hoistFromHeader(Loop &L, const FunctionAnalyses &FA) {
  auto IsOverwritten = [&](const LoadInst &Load) {
    MemoryLocation Cell = MemoryLocation::get(&Load);
    Cell.AATags.Scope = Cell.AATags.NoAlias = nullptr;
    BatchAAResults Batch(FA.AA);
    Batch.enableCrossIterationMode();
    return any_of(L.blocks(), [&](const BasicBlock *BB) {
      return any_of(*BB, [&](const Instruction &I) {
        return I.mayWriteToMemory() && isModSet(Batch.getModRefInfo(&I, Cell));
      });
    });
  };
  for (Instruction &I : make_early_inc_range(*L.getHeader()))
    if (L.hasLoopInvariantOperands(&I) &&
        (isa<LoadInst>(I)
             ? !IsOverwritten(cast<LoadInst>(I))
             : isa<BinaryOperator, CastInst, GetElementPtrInst>(I)))
      I.moveBefore(L.getLoopPreheader()->getTerminator()->getIterator());
}

bool weft::gatherNests(const FunctionAnalyses &FA) {
  // Of each parent, the sweep that has just been visited.
  DenseMap<const Loop *, Loop *> Latest, LastOfRun;
  bool Changed = false;
  Function &F = *FA.DT.getRoot()->getParent();
  for (BasicBlock *BB : to_vector(post_order(&F))) {
    Loop *L = FA.LI.isLoopHeader(BB) ? FA.LI.getLoopFor(BB) : nullptr;
    if (!L || !L->getExitingBlock() || !L->getExitBlock() ||
        isInLiftableLoop(*L, FA.TLI) || !mayJoinSequence(*L, FA))
      continue;
    Loop *Next = Latest[L->getParentLoop()];
    bool Leads = Next && FA.DT.dominates(L->getExitBlock(), Next->getHeader());
    // A constructor's fill is no stage, and the others pass it.
    if (!Leads && errorToBool(screenWork(*L, FA.TLI, /*TakeAnything=*/false)))
      continue;
    hoistFromHeader(*L, FA);
    Latest[L->getParentLoop()] = LastOfRun[L] = L;
    if (!Leads || !mayFuseWith(*L, *Next))
      continue;
    Loop *Last = LastOfRun[Next];
    if (!areAdjacent(*L, *Next, FA)) {
      Move Down(*L, *Next, FA);
      if (!Down.isLegal())
        continue;
      Down.apply(*Last->getExitBlock());
      Changed = true;
    }
    LastOfRun[L] = Last;
  }
  return Changed;
}
