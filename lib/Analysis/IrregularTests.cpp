//===- IrregularTests.cpp - Run-time tests of irregular accesses ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Types and allocations rule out most collisions. For the rest, a light loop
// tests each read as it happens, since a scan of its indices would cost as much
// as the loop. A loop whose stores cannot be taken back gets a dry run.
//
//===----------------------------------------------------------------------===//

#include "OpaqueTasklet.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/Runtime/PartsAbi.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/Operator.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// What testing one address takes, and the share of the loop that a dry run
/// may.
static constexpr double TestInstructions = 8, MaxDryShare = 0.35;
/// What noting the range of one read takes, and the share of a loop that such
/// notes may if a single thread makes them too.
static constexpr double RangeInstructions = 6, MaxRangeShare = 0.05;
/// What LLVM's vectors save in an inner loop that walks along an array.
static constexpr double VectorGain = 4;
/// One byte says which of them an iteration has written.
static constexpr size_t MaxUndoneOutputs = 8;

static const Value *pointerOf(const IrregularAccess &A) {
  return getLoadStorePointerOperand(A.Access);
}

static Error refuseAccess(const Instruction &I) {
  return refuse(isa<LoadInst>(I) ? Reason::NonAffineRead
                                 : Reason::NonAffineWrite,
                &I, describeArrayOf(I));
}

static void requireFootprint(Region &R, const Container &Data) {
  R.Inputs.insert(Data.Base);
  if (none_of(R.Assumed.Footprints,
              [&](const auto &F) { return F.Data == &Data; }))
    R.Assumed.Footprints.push_back(
        {&Data,
         Data.HoistedLoad ? isl::set() : touchedElements(R.memletsOf(Data)),
         false});
}

static OpaqueBody::Scratch *tracedArray(OpaqueDraft &D, const Container &Data) {
  auto It = find_if(D.Body.Scratches, [&](const OpaqueBody::Scratch &S) {
    return S.Data == &Data && S.IsTraced;
  });
  return It == D.Body.Scratches.end() ? nullptr : &*It;
}

/// Whether \p A and an access to \p Data may meet, with one of them a write.
static bool mayCollide(OpaqueDraft &D, const IrregularAccess &A, bool Writes,
                       const Container &Data) {
  SmallVector<const Instruction *> Others;
  for (const Memlet *M : D.R.memletsOf(Data))
    if (M->IsWrite || Writes)
      Others.push_back(M->Origin);
  if (Data.HoistedLoad && Writes)
    Others.push_back(Data.HoistedLoad);
  if (tracedArray(D, Data))
    append_range(Others, D.accessesTo(Data.Base));
  return any_of(Others, [&](const Instruction *Other) {
    return D.Flow.Fixed.mayAlias(pointerOf(A), A.Access, Data.Base, Other);
  });
}

static void findRisksOfTracedArray(OpaqueDraft &D, const IrregularAccess &A,
                                   OpaqueBody::Scratch &S) {
  D.R.Inputs.insert(S.Data->Base);
  for (const Container &Data : D.R.Containers)
    if (&Data != S.Data && !is_contained(S.Avoids, &Data) &&
        mayCollide(D, A, /*Writes=*/true, Data)) {
      S.Avoids.push_back(&Data);
      if (!tracedArray(D, Data))
        requireFootprint(D.R, Data);
    }
}

static Error findContainersAtRisk(OpaqueDraft &D, IrregularAccess &A) {
  SmallVector<Value *, 2> Objects = D.objectsOf(pointerOf(A));
  for (const OpaqueBody::Scratch &S : D.Body.Scratches)
    if (is_contained(Objects, D.objectsOf(S.Data->Base).front()))
      A.Within.push_back(S.Data);
  for (const Container *Data : A.Within)
    if (OpaqueBody::Scratch *S = tracedArray(D, *Data)) {
      A.IsTraced = true;
      findRisksOfTracedArray(D, A, *S);
    }
  if (!A.Within.empty())
    return A.Within.size() == Objects.size() ? Error::success()
                                             : refuseAccess(*A.Access);

  D.Body.Families[A.Family].IsWritten |= isa<StoreInst>(A.Access);
  for (const Container &Data : D.R.Containers) {
    if (!mayCollide(D, A, isa<StoreInst>(A.Access), Data))
      continue;
    // One array under two kinds of subscript would fail the test every time.
    if (is_contained(Objects, Data.Base))
      return refuseAccess(*A.Access);
    A.MayHit.push_back(&Data);
    if (!tracedArray(D, Data))
      requireFootprint(D.R, Data);
  }
  return Error::success();
}

static void findFamiliesAtRisk(OpaqueDraft &D) {
  for (const IrregularAccess &Write : D.Body.Irregulars) {
    AccessFamily &Own = D.Body.Families[Write.Family];
    if (!isa<StoreInst>(Write.Access) || !Own.IsWritten)
      continue;
    for (const IrregularAccess &Other : D.Body.Irregulars)
      if (Other.Family != Write.Family && Other.Within.empty() &&
          !is_contained(Own.Avoids, Other.Family) &&
          D.Flow.Fixed.mayAlias(pointerOf(Write), Write.Access,
                                pointerOf(Other), Other.Access)) {
        Own.Avoids.push_back(Other.Family);
        Own.IsTracked = D.Body.Families[Other.Family].IsTracked = true;
      }
  }
}

/// Each iteration writes one element of each output, whose old value it can
/// log.
static bool canBeUndone(const OpaqueDraft &D) {
  SmallVector<const Memlet *> Outputs;
  for (const Memlet *M : D.T.Memlets) {
    if (!M->IsWrite)
      continue;
    if (M->Offset.any([&](Symbol S) {
          return S.K == Symbol::Iterator
                     ? S.Index > 0
                     : S.K == Symbol::Piecewise &&
                           countOf(D.R.Piecewise[S.Index].dim(isl::dim::in)) >
                               1;
        }) ||
        any_of(Outputs, [&](const Memlet *Other) {
          return Other->Data == M->Data
                     ? !Other->hasSameAddress(*M)
                     : is_contained(M->Data->Twins, Other->Data);
        }))
      return false;
    if (none_of(Outputs,
                [&](const Memlet *Other) { return Other->Data == M->Data; }))
      Outputs.push_back(M);
  }
  return Outputs.size() <= MaxUndoneOutputs && D.Body.Scratches.empty();
}

using Slice = SetVector<const Instruction *>;

/// What \p I must know to go on, to touch memory, or not to trap.
static const Value *steeringOf(const Instruction &I) {
  return I.isTerminator()  ? &I
         : I.isIntDivRem() ? I.getOperand(1)
                           : getLoadStorePointerOperand(&I);
}

/// The values that steer those instructions of the body that \p Matters picks.
static Slice findSteering(const OpaqueDraft &D,
                          function_ref<bool(const Instruction &)> Matters) {
  Slice Steering;
  auto Add = [&](const Value *V) {
    const auto *I = dyn_cast_or_null<Instruction>(V);
    if (I && D.R.Nest.contains(I) && !D.Body.Invariants.count(I))
      Steering.insert(I);
  };
  SmallVector<const StoreInst *> LocalStores;
  for (const BasicBlock *BB : D.Body.Blocks)
    for (const Instruction &I : *BB) {
      if (Matters(I))
        Add(steeringOf(I));
      if (const auto *Store = dyn_cast<StoreInst>(&I);
          Store && D.isLocal(Store->getPointerOperand()))
        LocalStores.push_back(Store);
    }
  for (size_t N = 0; N < Steering.size(); ++N) {
    const Instruction &I = *Steering[N];
    for_each(I.operands(), Add);
    if (const auto *Load = dyn_cast<LoadInst>(&I))
      for (const StoreInst *Store : LocalStores)
        if (D.Flow.Fixed.mayAlias(Load->getPointerOperand(), nullptr,
                                  Store->getPointerOperand(), nullptr)) {
          Add(Store->getValueOperand());
          Add(Store->getPointerOperand());
        }
  }
  return Steering;
}

static bool readsOutput(const OpaqueDraft &D, const Instruction &I) {
  return any_of(D.T.Memlets, [&](const Memlet *M) {
    return M->Origin == &I &&
           (D.R.isWritten(*M->Data) || !M->Data->Twins.empty());
  });
}

/// Whether a dry run, which stores nothing, may get another value from \p Load.
/// A collision with an affine output is found before the load.
static bool mayBeStale(const OpaqueDraft &D, const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || D.isLocal(Load->getPointerOperand()))
    return false;
  return readsOutput(D, I) ||
         any_of(D.Body.Irregulars, [&](const IrregularAccess &A) {
           return A.Within.empty()
                      ? isa<StoreInst>(A.Access) &&
                            D.Flow.Fixed.mayAlias(pointerOf(A), A.Access,
                                                  Load->getPointerOperand(),
                                                  Load)
                      : A.Access == Load;
         });
}

namespace {
enum class Motion : uint8_t { Still, Linear, Other };
} // namespace

/// How \p V changes over the iterations of \p L, where memory does not.
static Motion motionOf(const Value *V, const Loop &L, const OpaqueDraft &D,
                       unsigned Fuel = 12) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I) || D.Body.Invariants.count(I))
    return Motion::Still;
  auto CannotWrap = [](const Value *Step) {
    const auto *Arithmetic = dyn_cast<OverflowingBinaryOperator>(Step);
    return isa<GetElementPtrInst, SExtInst>(Step) ||
           (Arithmetic && (Arithmetic->hasNoSignedWrap() ||
                           Step->getType()->isIntegerTy(64)));
  };
  if (Fuel == 0 || isa<CallBase>(I) ||
      (isa<LoadInst>(I) && D.isLocal(I->getOperand(0))))
    return Motion::Other;
  if (const auto *Phi = dyn_cast<PHINode>(I)) {
    const auto *Next =
        Phi->getParent() == L.getHeader()
            ? dyn_cast<Instruction>(
                  Phi->getIncomingValueForBlock(L.getLoopLatch()))
            : nullptr;
    return Next &&
                   is_contained<unsigned>({Instruction::Add, Instruction::Sub,
                                           Instruction::GetElementPtr},
                                          Next->getOpcode()) &&
                   CannotWrap(Next) && Next->getOperand(0) == Phi &&
                   all_of(drop_begin(Next->operands()),
                          [&](const Value *Step) {
                            return motionOf(Step, L, D, Fuel / 2) ==
                                   Motion::Still;
                          })
               ? Motion::Linear
               : Motion::Other;
  }
  auto Parts = to_vector(map_range(I->operands(), [&](const Value *Operand) {
    return motionOf(Operand, L, D, Fuel - 1);
  }));
  if (count(Parts, Motion::Still) == ptrdiff_t(Parts.size()))
    return Motion::Still;
  bool IsProduct =
      (I->getOpcode() == Instruction::Mul &&
       !is_contained(Parts, Motion::Still)) ||
      (I->getOpcode() == Instruction::Shl && Parts[1] != Motion::Still);
  return CannotWrap(I) && !IsProduct && !is_contained(Parts, Motion::Other)
             ? Motion::Linear
             : Motion::Other;
}

static const Loop *findLinearLoop(const OpaqueDraft &D,
                                  const IrregularAccess &A) {
  const Loop *L = D.FA.LI.getLoopFor(A.Access->getParent());
  return L != &D.R.Nest && L->isLoopSimplifyForm() && exitTestOf(*L) &&
                 D.FA.DT.dominates(A.Access->getParent(), L->getLoopLatch()) &&
                 motionOf(pointerOf(A), *L, D) != Motion::Other
             ? L
             : nullptr;
}

/// Whether each iteration of \p L takes \p Load to the next element, and its
/// first element is not the same for all rows.
static bool isStream(const LoadInst &Load, const Loop &L,
                     const OpaqueDraft &D) {
  const Value *Pointer = Load.getPointerOperand();
  auto StepOf = [&](const Value *V) -> const Value * {
    const auto *Phi = dyn_cast<PHINode>(V);
    return Phi && Phi->getParent() == L.getHeader()
               ? Phi->getIncomingValueForBlock(L.getLoopLatch())
               : nullptr;
  };
  const auto *GEP =
      dyn_cast<GetElementPtrInst>(StepOf(Pointer) ? StepOf(Pointer) : Pointer);
  if (!GEP || GEP->getResultElementType() != Load.getType() ||
      D.isLocal(Pointer))
    return false;
  const Value *Index = GEP->getOperand(GEP->getNumOperands() - 1);
  if (GEP != Pointer)
    return match(Index, m_One());

  // As in Fortran's a(k), which is a[k - 1].
  for (const Value *Inner;
       match(Index,
             m_CombineOr(m_SExt(m_Value(Inner)),
                         m_CombineOr(m_Add(m_Value(Inner), m_Constant()),
                                     m_Sub(m_Value(Inner), m_Constant()))));)
    Index = Inner;
  return StepOf(Index) &&
         match(StepOf(Index), m_Add(m_Specific(Index), m_One())) &&
         all_of(drop_end(GEP->operands()),
                [&](const Value *V) {
                  return motionOf(V, L, D) == Motion::Still;
                }) &&
         !(isa<Constant>(cast<PHINode>(Index)->getIncomingValueForBlock(
               L.getLoopPreheader())) &&
           motionOf(GEP->getPointerOperand(), D.R.Nest, D) == Motion::Still);
}

static void findStreams(OpaqueDraft &D) {
  for (IrregularAccess &A : D.Body.Irregulars)
    if (const Loop *L = findLinearLoop(D, A);
        L && L->isInnermost() && L->getParentLoop() == &D.R.Nest &&
        isa<LoadInst>(A.Access) && isStream(*cast<LoadInst>(A.Access), *L, D))
      A.StreamsIn = L;
}

static Error planDryRun(OpaqueDraft &D, bool SteersByStaleValues) {
  const Instruction *Culprit = nullptr;
  double Cost = 0;
  for (const IrregularAccess &A : D.Body.Irregulars) {
    if (!D.Body.isTested(A))
      continue;
    const BasicBlock &Where =
        A.LinearIn ? *exitOf(*A.LinearIn) : *A.Access->getParent();
    Cost += TestInstructions * D.frequencyOf(Where);
    bool IsWrite =
        isa<StoreInst>(A.Access) && D.Body.Families[A.Family].mustAscend();
    Culprit = IsWrite || !Culprit ? A.Access : Culprit;
    // A scatter in an inner loop is all but sure to collide.
    if (IsWrite && !A.LinearIn && D.FA.LI.getLoopFor(&Where) != &D.R.Nest)
      return refuseAccess(*A.Access);
  }
  for (const Instruction *I : findSteering(D, [&](const Instruction &Exit) {
         return is_contained(D.Body.Exits, &Exit);
       }))
    Cost += D.costOf(*I);
  if (Cost > MaxDryShare * D.Body.Instructions || SteersByStaleValues)
    return D.Body.Exits.empty()
               ? refuseAccess(*Culprit)
               : refuse(Reason::EarlyExit, D.Body.Exits.front());
  D.Body.Test = OpaqueBody::Testing::DryRun;
  return Error::success();
}

/// Lets the accesses for which it is safe be tested once for each run of their
/// loop. A value that steers, or that may set errno, is tested before its use.
static void findLinearLoops(OpaqueDraft &D, const Slice &Steering,
                            bool IsUndone) {
  for (IrregularAccess &A : D.Body.Irregulars)
    if (!A.IsTraced && !Steering.contains(A.Access) &&
        !(IsUndone && D.T.SetsErrno))
      A.LinearIn = findLinearLoop(D, A);
}

/// Whether \p A walks along its row's own segment, as value[k] does.
static bool walksSegment(const OpaqueDraft &D, const IrregularAccess &A) {
  const Loop *L = findLinearLoop(D, A);
  return L && motionOf(pointerOf(A), *L, D) == Motion::Linear &&
         D.Flow.loopsAround(L->getHeader()).size() ==
             D.Flow.loopsAround(L->getLoopPreheader()).size();
}

/// Whether the iterations differ in nothing but their number, as time steps do.
static bool onlyRepeats(const OpaqueDraft &D) {
  auto OnlyCounts = [&](const Value *V, const Value *Other) {
    return all_of(V->users(), [&](const User *U) {
      return U == Other ||
             (isa<ICmpInst>(U) &&
              cast<Instruction>(U)->getParent() == exitTestOf(D.R.Nest));
    });
  };
  return all_of(make_first_range(D.Body.Inductions), [&](const PHINode *Phi) {
    const Value *Next = Phi->getIncomingValueForBlock(D.R.Nest.getLoopLatch());
    return OnlyCounts(Phi, Next) && OnlyCounts(Next, Phi);
  });
}

/// Finds a fold for each family that is written in the loop itself.
static bool findFolds(OpaqueDraft &D) {
  for (auto [Number, Family] : enumerate(D.Body.Families)) {
    if (!Family.mustAscend())
      continue;
    SmallVector<Instruction *> Members;
    bool IsSegment = true;
    for (const IrregularAccess &A : D.Body.Irregulars)
      if (A.Family == Number) {
        Members.push_back(A.Access);
        IsSegment &= walksSegment(D, A);
      }
    Family.Folds = IsSegment ? std::nullopt : matchFold(D, Members);
    if (!Family.Folds)
      return false;
  }
  return true;
}

/// The parts see memory without the updates, and learn only afterwards whether
/// that mattered. Until then, no such value may lead them astray.
static bool maySteerByUpdates(const OpaqueDraft &D) {
  SmallPtrSet<const Instruction *, 8> Updates;
  for (const IrregularAccess &A : D.Body.Irregulars)
    if (D.Body.Families[A.Family].IsWritten)
      Updates.insert(A.Access);
  auto CanFault = [&](const Instruction &I) {
    return !I.isTerminator() && steeringOf(I) && !Updates.contains(&I) &&
           !D.Body.Invariants.count(&I);
  };
  Slice Steering = findSteering(D, CanFault);
  auto ChecksIndex = [](const BranchInst *Exit) {
    return !isa<FCmpInst>(Exit->getCondition());
  };
  bool BranchesMatter =
      any_of(D.Body.Exits, ChecksIndex) ||
      any_of(Steering,
             [&](const Instruction *I) {
               return isa<PHINode>(I) && !D.Flow.Values.isInduction(I);
             }) ||
      any_of(D.Body.Blocks, [&](const BasicBlock *BB) {
        return D.Flow.facts(BB).IsMasked &&
               (D.FA.LI.isLoopHeader(BB) || any_of(*BB, CanFault));
      });
  if (BranchesMatter)
    Steering = findSteering(D, [&](const Instruction &I) {
      return is_contained(D.Body.Exits, &I) ? ChecksIndex(cast<BranchInst>(&I))
                                            : I.isTerminator() || CanFault(I);
    });
  return any_of(Steering, [&](const Instruction *I) {
    return !Updates.contains(I) && mayBeStale(D, *I);
  });
}

/// The first update whose order the user's flags do not leave free.
static const Instruction *findOrderedUpdate(const OpaqueDraft &D) {
  for (const AccessFamily &Family : D.Body.Families)
    if (Family.Folds && !D.allows(*Family.Folds))
      return Family.Folds->Updates.front().back();
  return nullptr;
}

static Error planParts(OpaqueDraft &D, const Slice &Steering) {
  OpaqueBody &Body = D.Body;
  Body.Test = OpaqueBody::Testing::InParts;
  if (none_of(Steering,
              [&](const Instruction *I) { return readsOutput(D, *I); }))
    findLinearLoops(D, Steering, /*IsUndone=*/true);
  double Notes = 0;
  for (const IrregularAccess &A : Body.Irregulars)
    if (const AccessFamily &Own = Body.Families[A.Family];
        Own.IsTracked && !Own.Folds && !A.LinearIn)
      Notes += RangeInstructions * D.frequencyOf(*A.Access->getParent());
  if (Body.reordersSums() && Notes > MaxRangeShare * Body.Instructions)
    return refuse(Reason::CostlyOverlapTest);

  double Updates = 0;
  bool IsVectorised = false;
  for (const IrregularAccess &A : Body.Irregulars)
    if (Body.Families[A.Family].Folds && isa<StoreInst>(A.Access)) {
      Updates += D.frequencyOf(*A.Access->getParent());
      IsVectorised |= A.LinearIn != nullptr;
      D.R.Inputs.insert(Body.Families[A.Family].Folds->Base);
      D.R.Steps.push_back("fold " + describeArrayOf(*A.Access));
    }
  if (Updates > 0)
    Body.InstructionsPerUpdate =
        Body.Instructions / Updates / (IsVectorised ? VectorGain : 1);
  return Error::success();
}

Error weft::planTests(OpaqueDraft &Draft) {
  OpaqueBody &Body = Draft.Body;
  for (IrregularAccess &A : Body.Irregulars)
    if (Error E = findContainersAtRisk(Draft, A))
      return E;
  findFamiliesAtRisk(Draft);
  deferScatters(Draft);
  findStreams(Draft);
  planTrace(Draft);
  if (Body.Exits.empty() && Body.Totals.empty() &&
      none_of(Body.Irregulars,
              [&](const IrregularAccess &A) { return Body.isTested(A); }))
    return Error::success();

  Slice Steering =
      findSteering(Draft, [](const Instruction &) { return true; });
  bool Scatters = any_of(Body.Families, std::mem_fn(&AccessFamily::IsWritten));
  // Only a dry run, which then goes in order, can stop at such an exit.
  auto EndsData = find_if(Body.Exits, [&](const BranchInst *Exit) {
    return mayEndData(*Exit, Draft.R.Nest);
  });
  if (EndsData != Body.Exits.end() && Draft.T.Loops.front()->Direction < 0)
    return refuse(Reason::EarlyExit, *EndsData);
  bool IsUndone = EndsData == Body.Exits.end() && canBeUndone(Draft);
  const Instruction *Ordered = nullptr;
  if (Scatters && IsUndone && Body.Families.size() <= WeftMaxFamilies &&
      Body.Families.size() + Draft.R.Containers.size() <= WeftMaxSpans &&
      !onlyRepeats(Draft) && findFolds(Draft) && !maySteerByUpdates(Draft)) {
    Ordered = findOrderedUpdate(Draft);
    if (!Ordered)
      return planParts(Draft, Steering);
  }
  auto RefuseOrdered = [&] {
    return refuse(Reason::OrderedScatter, Ordered, describeArrayOf(*Ordered));
  };
  if (!Body.Totals.empty())
    return Ordered ? RefuseOrdered()
                   : refuse(Reason::Recurrence, Body.Totals.front().Phi,
                            "a scalar");
  for (AccessFamily &Family : Body.Families)
    Family.Folds.reset();

  IsUndone &= !Scatters;
  bool IsStale = any_of(
      Steering, [&](const Instruction *I) { return mayBeStale(Draft, *I); });
  if (!IsStale)
    findLinearLoops(Draft, Steering, IsUndone);
  if (!IsUndone) {
    Error E = planDryRun(Draft, IsStale);
    if (!E || !Ordered)
      return E;
    consumeError(std::move(E));
    return RefuseOrdered();
  }
  Body.Test = OpaqueBody::Testing::InLoop;
  return Error::success();
}
