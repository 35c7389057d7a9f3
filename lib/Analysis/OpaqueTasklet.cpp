//===- OpaqueTasklet.cpp - Lifts a loop body without looking inside -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i = 0; i < rows; i++) {
//     for (k = start[i], sum = 0; k < start[i + 1]; k++)
//       sum += value[k] * x[column[k]];
//     y[i] = sum;
//   }
//
// Only the stores must be affine in i. A read whose range cannot be known on
// entry is tested, as it runs, against whatever it might collide with.
//
//===----------------------------------------------------------------------===//

#include "TaskletBuilder.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/Screen.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

/// Whether \p V can differ between two evaluations in one outer iteration.
static bool involvesInnerLoop(const Value *V, const Loop &Nest,
                              SmallPtrSetImpl<const Value *> &Seen) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !Nest.contains(I) || !Seen.insert(I).second)
    return false;
  if (isa<PHINode>(I))
    return I->getParent() != Nest.getHeader();
  return any_of(I->operands(), [&](const Value *Operand) {
    return involvesInnerLoop(Operand, Nest, Seen);
  });
}

static Error checkInstruction(const Instruction &I, const Loop &Nest,
                              const TargetLibraryInfo &TLI) {
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && (classifyCall(*Call, TLI) == CallKind::SetsErrno ||
               Call->isLifetimeStartOrEnd()))
    return refuse(Reason::UnsupportedOperation, &I,
                  "this call in an irregular loop");
  if (any_of(I.users(), [&](const User *U) {
        return !Nest.contains(cast<Instruction>(U));
      }))
    return refuse(Reason::UnsupportedOperation, &I,
                  "a result of an irregular loop");
  return Error::success();
}

/// After a collision the outputs are put back from a copy. That must touch no
/// byte which the loop does not, so each output is one contiguous run.
static bool canBeRestored(const Tasklet &T, const Container &Output,
                          const ControlFlow &Flow) {
  bool AlwaysWritten = false;
  const Memlet *First = nullptr;
  for (const Memlet *M : T.Memlets) {
    if (M->Data != &Output)
      continue;
    First = First ? First : M;
    if (M->Offset != First->Offset)
      return false;
    AlwaysWritten |= M->IsWrite && !Flow.facts(M->Origin->getParent()).IsMasked;
  }
  return AlwaysWritten && !First->Offset.hasPiecewise() &&
         is_contained({Polynomial(1), Polynomial(-1)},
                      First->Offset.coefficient({Symbol::Iterator, 0}));
}

static Error addIndirectRead(ControlFlow &Flow, Tasklet &T, OpaqueBody &Body,
                             const LoadInst &Load) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Load.getPointerOperand(), Objects);
  OpaqueBody::IndirectRead Read{&Load, {}};
  for (const Memlet *M : T.Memlets) {
    if (!M->IsWrite || is_contained(Read.MayHit, M->Data) ||
        !Flow.Fixed.mayAlias(Load.getPointerOperand(), &Load, M->Data->Base,
                             M->Origin))
      continue;
    if (is_contained(Objects, M->Data->Base) ||
        any_of(T.Memlets, [&](const Memlet *Other) {
          return Other->IsWrite && !canBeRestored(T, *Other->Data, Flow);
        }))
      return refuse(Reason::NonAffineRead, &Load, describeArrayOf(Load));
    Read.MayHit.push_back(M->Data);
  }
  Body.IndirectReads.push_back(std::move(Read));
  return Error::success();
}

Error weft::buildOpaqueTasklet(Region &R, const FunctionAnalyses &FA,
                               ControlFlow &Flow, MemoryAccesses &Memory) {
  Loop &Nest = R.Nest;
  OpaqueBody Body;
  Body.Blocks = Flow.blocks().drop_front().drop_back().vec();
  Body.HasInnerLoops = !Nest.isInnermost();
  for (PHINode &Phi : Nest.getHeader()->phis()) {
    std::optional<Polynomial> Value = Flow.Values.bits(&Phi, Nest.getHeader());
    if (!Value)
      return refuse(Reason::Recurrence, &Phi, "a scalar");
    Body.Inductions.emplace_back(&Phi, *Value);
  }

  std::vector<Instruction *> Affine;
  std::vector<const LoadInst *> Indirect;
  for (BasicBlock *BB : Body.Blocks)
    for (Instruction &I : *BB) {
      if (Error E = checkInstruction(I, Nest, FA.TLI))
        return E;
      if (Value *Invariant = Flow.Fixed.get(&I)) {
        Body.Invariants[&I] = Invariant;
        R.Inputs.insert(Invariant);
        continue;
      }
      for (Value *Operand : I.operands())
        if (isa<Argument>(Operand) ||
            (isa<Instruction>(Operand) && Nest.isLoopInvariant(Operand)))
          R.Inputs.insert(Operand);
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      SmallPtrSet<const Value *, 8> Seen;
      if (!involvesInnerLoop(getLoadStorePointerOperand(&I), Nest, Seen) &&
          Memory.add(I))
        Affine.push_back(&I);
      else if (auto *Load = dyn_cast<LoadInst>(&I))
        Indirect.push_back(Load);
      else
        return refuse(Reason::NonAffineWrite, &I, describeArrayOf(I));
    }
  if (Error E = Memory.finish())
    return E;

  // The body runs either wholly before the exit test or wholly after it.
  const BasicBlock *Latch = Nest.getLoopLatch(), *Test = Nest.getExitingBlock();
  auto IsAfterTest = [&](const Instruction *I) {
    return FA.DT.properlyDominates(Test, I->getParent());
  };
  auto Stores = make_filter_range(Affine, IsaPred<StoreInst>);
  if (!all_of(Stores, IsAfterTest) && !none_of(Stores, IsAfterTest))
    return refuse(Reason::EarlyExit, Test->getTerminator());

  Tasklet &T = *R.Tasklets.emplace_back(std::make_unique<Tasklet>());
  T.Loops = Flow.loopsAround(Latch);
  T.Domain = Flow.facts(all_of(Stores, IsAfterTest) ? Latch : Test).Domain;
  T.Location = R.Location;
  for (const Instruction *I : Affine)
    Memory.connect(T, *I);
  for (const LoadInst *Load : Indirect)
    if (Error E = addIndirectRead(Flow, T, Body, *Load))
      return E;
  T.Opaque = std::move(Body);
  return Error::success();
}
