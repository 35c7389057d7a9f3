//===- OpaqueTasklet.cpp - Lifts an irregular loop body whole -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The body stays the IR that it is. Its affine accesses become memlets, over
// all iterations of the inner loops around them, so that dependence analysis
// can show the outer loop to be a map. All other accesses are tested at run
// time.
//
//===----------------------------------------------------------------------===//

#include "OpaqueTasklet.h"

#include "TaskletBuilder.h"
#include "weft/Analysis/AffineForms.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/Screen.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// A worker's stack is smaller than the main thread's.
static constexpr uint64_t MaxLocalBytes = 256 << 10;
static constexpr int64_t IrregularTrips = 8, RegularTrips = 32;
static constexpr int MaxRegularDepth = 2;
/// What a function of libm takes, at the least.
static constexpr double CallInstructions = 30;

SmallVector<Value *, 2> OpaqueDraft::objectsOf(const Value *Pointer) const {
  SmallVector<const Value *> Found;
  getUnderlyingObjects(Pointer, Found, nullptr, 0);
  SmallVector<Value *, 2> Objects;
  for (const Value *Object : Found) {
    auto *Own = const_cast<Value *>(Object);
    Value *Invariant = Flow.Fixed.get(Own);
    Objects.push_back(Invariant ? Invariant : Own);
  }
  return Objects;
}

bool OpaqueDraft::isLocal(const Value *Pointer) const {
  return all_of(objectsOf(Pointer), [&](const Value *Object) {
    return is_contained(Body.Locals, Object);
  });
}

bool OpaqueDraft::isScratch(const Container &Data) const {
  return any_of(Body.Scratches,
                [&](const OpaqueBody::Scratch &S) { return S.Data == &Data; });
}

double OpaqueDraft::frequencyOf(const BasicBlock &BB) const {
  std::vector<const SourceLoop *> Regular = Flow.loopsAround(&BB);
  double Runs =
      std::pow(IrregularTrips, FA.LI.getLoopDepth(&BB) + 1 -
                                   R.Nest.getLoopDepth() - Regular.size());
  for (const SourceLoop *L : drop_begin(Regular))
    Runs *= L->runsAtMost(INT16_MAX) ? double(*L->MaxTrips) : RegularTrips;
  return Runs;
}

bool OpaqueDraft::allows(const Fold &F) const {
  return !F.dependsOnOrder() || MayReassociate ||
         all_of(F.Arithmetic, std::mem_fn(&Instruction::hasAllowReassoc));
}

double OpaqueDraft::costOf(const Instruction &I) const {
  const auto *Call = dyn_cast<CallBase>(&I);
  bool IsLibraryCall =
      Call && Call->getType()->isFloatingPointTy() && !isa<IntrinsicInst>(Call);
  return frequencyOf(*I.getParent()) * (IsLibraryCall ? CallInstructions : 1);
}

SmallVector<Instruction *> OpaqueDraft::accessesTo(const Value *Object) const {
  SmallVector<Instruction *> Found;
  for (BasicBlock *BB : Body.Blocks)
    for (Instruction &I : *BB)
      if (const Value *Pointer = getLoadStorePointerOperand(&I);
          Pointer && is_contained(objectsOf(Pointer), Object))
        Found.push_back(&I);
  return Found;
}

bool OpaqueDraft::canMove(ArrayRef<Value *> Objects) const {
  auto Shares = [&](const Value *V) {
    return V->getType()->isPointerTy() &&
           any_of(objectsOf(V), [&](const Value *Object) {
             return is_contained(Objects, Object);
           });
  };
  for (BasicBlock *BB : Body.Blocks)
    for (Instruction &I : *BB) {
      bool Escapes = isa<StoreInst, PtrToIntInst, ICmpInst>(I) &&
                     Shares(I.getOperand(0)) !=
                         (isa<ICmpInst>(I) && Shares(I.getOperand(1)));
      // A choice that was made in front of the nest cannot be followed.
      if (Escapes ||
          (isa<LoadInst>(I) && Flow.Fixed.get(&I) && Shares(I.getOperand(0))) ||
          any_of(I.operands(), [&](const Value *V) {
            return R.Nest.isLoopInvariant(V) && Shares(V) &&
                   objectsOf(V).size() > 1;
          }))
        return false;
    }
  return true;
}

/// Only the original loops get to a cold exit.
static bool isPastLoop(const OpaqueDraft &D, const User *U) {
  const BasicBlock *At = cast<Instruction>(U)->getParent();
  return !D.R.Nest.contains(At) && !isColdExitOf(*At, D.R.Nest);
}

/// Finds the arrays that are declared in the loop.
static Error findLocals(OpaqueDraft &D) {
  const Loop &Nest = D.R.Nest;
  uint64_t Bytes = 0;
  for (BasicBlock *BB : D.Body.Blocks)
    for (Instruction &I : *BB) {
      auto *Local = I.isLifetimeStartOrEnd()
                        ? dyn_cast<AllocaInst>(I.getOperand(0))
                        : nullptr;
      if (!Local || is_contained(D.Body.Locals, Local))
        continue;
      std::optional<TypeSize> Size =
          Local->getAllocationSize(I.getDataLayout());
      Bytes +=
          Size && Size->isFixed() ? Size->getFixedValue() : MaxLocalBytes + 1;
      bool StartsAfresh = any_of(Local->users(), [&](const User *Start) {
        return cast<Instruction>(Start)->isLifetimeStartOrEnd() &&
               all_of(Local->users(),
                      [&](const User *U) {
                        return U == Start ||
                               D.FA.DT.dominates(Start, cast<Instruction>(U));
                      }) &&
               Nest.contains(cast<Instruction>(Start));
      });
      if (Bytes > MaxLocalBytes || !StartsAfresh ||
          any_of(Local->users(), [&](const User *U) {
            return isPastLoop(D, U) && !isa<LifetimeIntrinsic>(U);
          }))
        return refuse(Reason::UnsupportedOperation, &I,
                      "this use of a local array");
      D.Body.Locals.push_back(Local);
    }
  return Error::success();
}

static Error checkInstruction(const OpaqueDraft &D, const Instruction &I) {
  if (none_of(D.R.Results,
              [&](const Result &Out) { return Out.Value == &I; }) &&
      any_of(I.users(), [&](const User *U) { return isPastLoop(D, U); }))
    return refuse(Reason::UnsupportedOperation, &I,
                  "a result of an irregular loop");
  auto MayBeLocal = [&](const Value *V) {
    return V && V->getType()->isPointerTy() &&
           any_of(D.objectsOf(V), [&](const Value *Object) {
             return is_contained(D.Body.Locals, Object);
           });
  };
  // Each access must plainly be to a local array, or plainly not.
  const Value *Pointer = getLoadStorePointerOperand(&I);
  if ((isa<StoreInst, PtrToIntInst>(I) && MayBeLocal(I.getOperand(0))) ||
      (MayBeLocal(Pointer) && !D.isLocal(Pointer)))
    return refuse(Reason::UnsupportedOperation, &I,
                  "this use of a local array");
  return Error::success();
}

/// The accesses that are irregular even if their addresses are affine: those to
/// a traced array, and to one whose elements many iterations update.
static SmallPtrSet<const Instruction *, 8>
findShared(OpaqueDraft &D, ArrayRef<Value *> Traced) {
  SmallPtrSet<const Instruction *, 8> Shared;
  for (const Value *Object : Traced)
    Shared.insert_range(D.accessesTo(Object));
  SmallPtrSet<const Value *, 8> Seen;
  for (const StoreInst *Store : D.Flow.Fixed.stores()) {
    Value *Object = D.objectsOf(Store->getPointerOperand()).front();
    if (!Seen.insert(Object).second)
      continue;
    SmallVector<Instruction *> Accesses = D.accessesTo(Object);
    if (matchFold(D, Accesses) && any_of(Accesses, [&](Instruction *I) {
          std::optional<Address> Where = D.Flow.Values.address(
              getLoadStorePointerOperand(I), I->getParent());
          return !Where || !D.R.dependsOn(Where->Bytes, 0);
        }))
      Shared.insert_range(Accesses);
  }
  return Shared;
}

static Error sortAccesses(OpaqueDraft &D, MemoryAccesses &Memory) {
  std::vector<Instruction *> Affine;
  // The families of the totals come first.
  std::vector<SmallVector<Value *, 2>> Bases(D.Body.Families.size());
  std::vector<Value *> Traced = findTracedObjects(D);
  SmallPtrSet<const Instruction *, 8> Shared = findShared(D, Traced);
  for (BasicBlock *BB : D.Body.Blocks)
    for (Instruction &I : *BB) {
      if (Error E = checkInstruction(D, I))
        return E;
      if (const auto *Call = dyn_cast<CallBase>(&I))
        D.T.SetsErrno |= classifyCall(*Call, D.FA.TLI) == CallKind::SetsErrno;
      const Value *Pointer = getLoadStorePointerOperand(&I);
      if (!Pointer || D.isLocal(Pointer) || D.Flow.Fixed.get(&I))
        continue;
      if (!Shared.contains(&I) && Memory.add(I)) {
        Affine.push_back(&I);
        continue;
      }
      SmallVector<Value *, 2> Own = D.objectsOf(Pointer);
      auto Family = unsigned(find(Bases, Own) - Bases.begin());
      if (Family == Bases.size())
        Bases.push_back(Own);
      D.Body.Irregulars.push_back({&I, Family, {}, {}});
    }
  D.Body.Families.resize(Bases.size());
  if (Error E = Memory.finish())
    return E;
  addTracedArrays(D, Traced);
  for (const Instruction *I : Affine) {
    Tasklet &Own = D.Accesses.emplace_back();
    Own.Id = D.Accesses.size();
    Own.Loops = D.Flow.loopsAround(I->getParent());
    Own.Domain = D.Flow.facts(I->getParent()).Domain;
    Memory.connect(Own, *I);
    // Such a nest gains more from a schedule of its own.
    if (count_if(drop_begin(Own.Loops), [](const SourceLoop *L) {
          return !L->runsAtMost(RegularTrips);
        }) > MaxRegularDepth)
      return refuse(Reason::TooLarge, I,
                    std::to_string(MaxRegularDepth) +
                        " regular loops in an irregular one");
  }
  return Error::success();
}

/// The body runs either wholly before the exit test or wholly after it.
static Error setDomain(OpaqueDraft &D) {
  const Loop &Nest = D.R.Nest;
  const BasicBlock *Latch = Nest.getLoopLatch(), *Test = exitTestOf(Nest);
  std::array<bool, 2> HasEffects = {};
  for (const BasicBlock *BB : D.Body.Blocks)
    HasEffects[D.FA.DT.properlyDominates(Test, BB)] |=
        any_of(*BB, [&](const Instruction &I) {
          const auto *Call = dyn_cast<CallBase>(&I);
          return isa<StoreInst>(I) ||
                 (Call && classifyCall(*Call, D.FA.TLI) == CallKind::SetsErrno);
        });
  if (HasEffects[0] && (HasEffects[1] || !D.R.Results.empty()))
    return refuse(Reason::EarlyExit, Test->getTerminator());
  D.T.Loops = D.Flow.loopsAround(Latch);
  D.T.Domain = D.Flow.facts(HasEffects[0] ? Test : Latch).Domain;
  D.T.Location = D.R.Location;
  return Error::success();
}

/// Makes inputs of the values that the body takes from outside. What points
/// into an array that each worker has a copy of is computed again from its
/// start.
static void collectInputs(OpaqueDraft &D) {
  SmallPtrSet<const Value *, 8> Moved(from_range, D.Body.Locals);
  auto Take = [&](Value *V, Value *Input) {
    D.R.Inputs.insert(Input);
    for (OpaqueBody::Scratch &S : D.Body.Scratches)
      if (V->getType()->isPointerTy() &&
          D.objectsOf(V) == D.objectsOf(S.Data->Base) && Moved.insert(V).second)
        S.Pointers.push_back(V);
  };
  for (BasicBlock *BB : D.Body.Blocks)
    for (Instruction &I : *BB) {
      for (Value *Operand : I.operands())
        if (!isa<BasicBlock, MetadataAsValue>(Operand) &&
            D.R.Nest.isLoopInvariant(Operand) &&
            !is_contained(D.Body.Locals, Operand) &&
            !isa<ConstantData, Function>(Operand))
          Take(Operand, Operand);
      Value *Invariant = D.Flow.Fixed.get(&I);
      if (Invariant && any_of(I.operands(), [&](const Value *V) {
            return Moved.contains(V);
          })) {
        Moved.insert(&I);
      } else if (Invariant) {
        D.Body.Invariants[&I] = Invariant;
        Take(&I, Invariant);
      }
    }
}

Error weft::buildOpaqueTasklet(Region &R, const FunctionAnalyses &FA,
                               ControlFlow &Flow, MemoryAccesses &Memory,
                               bool MayReassociate,
                               function_ref<Error()> CollectConditions) {
  Loop &Nest = R.Nest;
  Tasklet &T = *R.Tasklets.emplace_back(std::make_unique<Tasklet>());
  OpaqueBody &Body = T.Opaque.emplace();
  OpaqueDraft Draft{R, FA, Flow, T, Body, MayReassociate};
  Body.Blocks = Flow.blocks().drop_front().drop_back().vec();
  Body.Exits = Flow.DataExits;
  Body.HasInnerLoops = !Nest.isInnermost();
  for (PHINode &Phi : Nest.getHeader()->phis()) {
    std::optional<Polynomial> Value = Flow.Values.bits(&Phi, Nest.getHeader());
    if (Value)
      Body.Inductions.emplace_back(&Phi, *Value);
    else
      Body.Carried.push_back({&Phi});
    // BodyCopy counts on this.
    if (Value && Value->isAffine() && isSignedCounter(Phi, Nest))
      Flow.Values.Assumptions.push_back({Nest.getHeader(), *Value,
                                         Phi.getType()->getIntegerBitWidth(),
                                         /*IsSigned=*/true});
  }
  for (const BasicBlock *BB : Body.Blocks)
    for (const Instruction &I : *BB)
      Body.Instructions += Draft.costOf(I);
  if (Error E = splitOffCarriedScalars(Draft))
    return E;
  if (Error E = findLocals(Draft))
    return E;
  if (Error E = setDomain(Draft))
    return E;
  if (isEmpty(T.Domain))
    return refuse(Reason::TooLittleWork);
  if (Error E = sortAccesses(Draft, Memory))
    return E;
  findScratchArrays(Draft);
  collectInputs(Draft);

  for (Tasklet &Access : Draft.Accesses) {
    Memlet &M = *T.Memlets.emplace_back(Access.Memlets.front());
    M.Owner = &T;
    M.Relation = M.Relation.project_out(isl::dim::in, 1, Access.depth() - 1)
                     .intersect_domain(T.Domain)
                     .coalesce();
  }
  if (Error E = CollectConditions())
    return E;
  if (Error E = planTests(Draft))
    return E;
  // The guard has what it needs of the scratch arrays, and they order nothing.
  erase_if(T.Memlets,
           [&](const Memlet *M) { return Draft.isScratch(*M->Data); });
  return Error::success();
}
