//===- LoopArrays.cpp - Arrays that are declared inside a loop ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LoopArrays.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/SourceNames.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

/// A temporary has no strides for the guard to check, so each of \p M's
/// subscripts is assumed to stay inside its row.
static bool assumeWithinRows(const Memlet &M, Indices &Values) {
  ArrayRef<Polynomial> Strides = M.Data->Strides;
  for (size_t Dim = 1; Dim < Strides.size(); ++Dim) {
    auto [Length, Rest] = Strides[Dim - 1].divide(Strides[Dim]);
    if (!Rest.isZero())
      return false;
    const BasicBlock *At = M.Origin->getParent();
    Values.assumeNonNegative(M.Subscripts[Dim], At);
    Values.assumeNonNegative(Length - 1 - M.Subscripts[Dim], At);
  }
  return Strides.back().asConstant().has_value();
}

using Pointers = SmallSetVector<const Value *, 16>;

/// All that may point into \p Slot. Empty if some pointer goes through memory,
/// or if the prologue would load from the slot.
static Pointers pointersInto(const Value &Slot, const Loop &Nest,
                             Invariants &Fixed) {
  Pointers All;
  All.insert(&Slot);
  for (size_t N = 0; N != All.size(); ++N)
    for (const Use &U : All[N]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, PHINode, SelectInst, FreezeInst>(I))
        All.insert(I);
      else if (isa<LoadInst>(I) ? Nest.contains(I) && Fixed.get(I)
                                : isa<StoreInst>(I) && U.getOperandNo() == 0 &&
                                      !isColdExitOf(*I->getParent(), Nest))
        return {};
    }
  return All;
}

/// The loop in each of whose iterations the array is born before all its
/// \p Accesses. One that LLVM has rotated hands it on to the next instead.
static const Loop *findHome(ArrayRef<const Instruction *> Markers,
                            ArrayRef<Memlet *> Accesses,
                            const FunctionAnalyses &FA) {
  const Loop *Home = FA.LI.getLoopFor(Markers.front()->getParent());
  auto IsBirth = [&](const Instruction *Marker) {
    return cast<IntrinsicInst>(Marker)->getIntrinsicID() ==
               Intrinsic::lifetime_start &&
           all_of(Accesses, [&](const Memlet *M) {
             return Home->contains(M->Origin) &&
                    FA.DT.dominates(Marker, M->Origin);
           });
  };
  auto IsAtHome = [&](const Instruction *Marker) {
    return FA.LI.getLoopFor(Marker->getParent()) == Home;
  };
  return all_of(Markers, IsAtHome) && any_of(Markers, IsBirth) ? Home : nullptr;
}

static Error privatize(Region &R, Container &C, const Loop &Home,
                       Indices &Values) {
  std::vector<Memlet *> Accesses = R.memletsOf(C);
  for (Container &Other : R.Containers)
    erase(Other.Twins, &C);
  // Flat subscripts need no check that rows stay apart.
  bool IsFlat =
      all_of(Accesses, [](const Memlet *M) { return M->Offset.isAffine(); });
  for (Memlet *M : Accesses) {
    if (IsFlat)
      M->Subscripts = {M->Offset};
    else if (!assumeWithinRows(*M, Values))
      return refuse(Reason::NonAffineWrite, M->Origin,
                    describeArrayOf(*M->Origin));
  }
  C.Base = nullptr;
  C.Strides.clear();
  C.Twins.clear();
  C.PrivateDepth = Values.depthOf(Home.getHeader());
  for (Memlet *M : Accesses)
    R.redirectToPrivate(*M, C);
  return Error::success();
}

Error weft::privatizeLoopArrays(Region &R, const FunctionAnalyses &FA,
                                ControlFlow &Flow) {
  MapVector<const Value *, SmallVector<const Instruction *>> Slots;
  for (const BasicBlock *BB : R.Nest.blocks())
    for (const Instruction &I : *BB)
      if (I.isLifetimeStartOrEnd() && isa<AllocaInst>(I.getOperand(0)))
        Slots[I.getOperand(0)].push_back(&I);

  for (const auto &[Slot, Markers] : Slots) {
    Pointers Into = pointersInto(*Slot, R.Nest, Flow.Fixed);
    SmallVector<Container *> Views;
    for (Container &C : R.Containers)
      if (Into.contains(C.Base))
        Views.push_back(&C);
    if (!Into.empty() &&
        all_of(Views, [&](Container *C) { return R.memletsOf(*C).empty(); }))
      continue;
    bool IsWhole = !Into.empty() && Views.size() == 1 &&
                   getUnderlyingObject(Views[0]->Base, /*MaxLookup=*/0) == Slot;
    const Loop *Home =
        IsWhole ? findHome(Markers, R.memletsOf(*Views[0]), FA) : nullptr;
    if (!Home)
      return refuse(Reason::UnsupportedOperation, Markers.front(),
                    "this use of a local array");
    if (Error E = privatize(R, *Views[0], *Home, Flow.Values))
      return E;
  }
  return Error::success();
}
