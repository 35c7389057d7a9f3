//===- BodyFlow.cpp - Control and memory flow within one iteration --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM's trees describe a whole function, in which the loop goes round again
// and the code after it may never end.
//
//===----------------------------------------------------------------------===//

#include "BodyFlow.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace weft;

BodyFlow::BodyFlow(const Region &R)
    : R(R), T(*R.Tasklets.front()), Body(*T.Opaque),
      Controllers(Body.Blocks.size()) {
  for (auto [N, BB] : enumerate(Body.Blocks))
    Numbers[BB] = N;
  solve();
  for (auto [N, BB] : enumerate(Body.Blocks))
    for (unsigned Next : successorsOf(N))
      for (unsigned Sure : PostDominators[Next].set_bits())
        if (Sure == N || !PostDominators[N][Sure])
          Controllers[Sure].push_back(BB);
}

SmallVector<unsigned, 2> BodyFlow::successorsOf(unsigned Block) const {
  SmallVector<unsigned, 2> Found;
  for (const BasicBlock *Next : successors(Body.Blocks[Block])) {
    unsigned Number = Numbers.lookup(Next);
    Found.push_back(Number == 0 ? Body.Blocks.size() : Number);
  }
  return Found;
}

void BodyFlow::solve() {
  unsigned End = Body.Blocks.size();
  PostDominators.assign(End + 1, BitVector(End + 1, true));
  PostDominators[End].reset(0, End);
  Followers.assign(End + 1, BitVector(End + 1));
  for (bool Changed = true; std::exchange(Changed, false);)
    for (unsigned Block : reverse(seq(End))) {
      BitVector Sure(End + 1, true), Possible(End + 1);
      for (unsigned Next : successorsOf(Block)) {
        Sure &= PostDominators[Next];
        Possible.set(Next) |= Followers[Next];
      }
      Sure.set(Block);
      Changed |= Sure != PostDominators[Block] || Possible != Followers[Block];
      PostDominators[Block] = std::move(Sure);
      Followers[Block] = std::move(Possible);
    }
}

bool BodyFlow::isFixed(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || Body.Invariants.count(I) ||
         (!Numbers.contains(I->getParent()) && !is_contained(Body.Locals, I));
}

Value *BodyFlow::inputFor(Value *V) const {
  Value *Input = Body.Invariants.lookup(dyn_cast<Instruction>(V));
  return Input ? Input : V;
}

const Memlet *BodyFlow::memletOf(const Instruction &I) const {
  auto It =
      find_if(T.Memlets, [&](const Memlet *M) { return M->Origin == &I; });
  return It == T.Memlets.end() ? nullptr : *It;
}

const IrregularAccess *BodyFlow::irregularOf(const Instruction &I) const {
  auto It = find_if(Body.Irregulars,
                    [&](const IrregularAccess &A) { return A.Access == &I; });
  return It == Body.Irregulars.end() ? nullptr : &*It;
}

bool BodyFlow::isLocal(const Instruction &I) const {
  SmallVector<const Value *> Objects;
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    getUnderlyingObjects(Pointer, Objects, nullptr, 0);
  return !Objects.empty() && is_contained(Body.Locals, Objects.front());
}

BasicBlock *BodyFlow::joinOf(const BasicBlock &BB) const {
  const BitVector &Own = PostDominators[Numbers.at(&BB)];
  for (unsigned Later : Own.set_bits())
    if (Later < Body.Blocks.size() &&
        PostDominators[Later].count() + 1 == Own.count())
      return Body.Blocks[Later];
  return nullptr;
}

bool BodyFlow::runsOnce(const Instruction &I) const {
  const BasicBlock *ExitTest = R.Nest.getExitingBlock();
  return all_of(controllersOf(*I.getParent()),
                [&](const BasicBlock *BB) { return BB == ExitTest; });
}

bool BodyFlow::reaches(const Instruction &First,
                       const Instruction &Second) const {
  const BasicBlock *From = First.getParent(), *To = Second.getParent();
  return Followers[Numbers.at(From)][Numbers.at(To)] ||
         (From == To && First.comesBefore(&Second));
}

bool BodyFlow::followsStoreTo(const Container &Data,
                              const Instruction &I) const {
  return any_of(T.Memlets, [&](const Memlet *M) {
    return M->IsWrite && M->Data == &Data && reaches(*M->Origin, I);
  });
}
