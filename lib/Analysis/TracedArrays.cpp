//===- TracedArrays.cpp - Scratch that all iterations use alike -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...) {
//     load(n, a[i], x);
//     for (m = 1; m < n; m *= 2) {       each worker gets an x[] and a y[]
//       butterflies(n, m, x, y);
//       swap(x, y);
//     }
//     ...
//
// No analysis says which elements such code touches, but they are the same in
// every iteration. So a trace of one iteration finds the arrays' extents at run
// time, and whether each element is written before it is read.
//
//===----------------------------------------------------------------------===//

#include "OpaqueTasklet.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/SourceNames.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace weft;

namespace {
/// What a trace runs: the body's branches, and the arithmetic of addresses.
class Pattern {
public:
  /// For the first iteration of \p Traced, and of each loop around it.
  Pattern(const OpaqueDraft &D, const Loop &Traced) : D(D), Traced(Traced) {}

  /// These return whether all iterations agree on the values in question.
  bool addBranches();
  bool addAddress(const Instruction &Access) {
    return Traced.contains(&Access) &&
           add(getLoadStorePointerOperand(&Access), Traced.getLoopDepth());
  }
  bool contains(const Instruction &I) const { return Slice.contains(&I); }

private:
  bool add(const Value *Root, unsigned Depth);

  const OpaqueDraft &D;
  const Loop &Traced;
  SmallPtrSet<const Instruction *, 32> Slice;
};
} // namespace

/// \p Root must not change with the loops around the traced one, to \p Depth.
bool Pattern::add(const Value *Root, unsigned Depth) {
  SetVector<const Instruction *> Needed;
  auto Need = [&](const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    if (I && D.R.Nest.contains(I))
      Needed.insert(I);
  };
  Need(Root);
  for (size_t N = 0; N < Needed.size(); ++N) {
    const Instruction &I = *Needed[N];
    const Loop &Own = *D.FA.LI.getLoopFor(I.getParent());
    if (isa<PHINode>(I) && I.getParent() == Own.getHeader() &&
        Own.contains(&Traced) && Own.getLoopDepth() <= Depth)
      return false;
    if (!D.Flow.Fixed.get(const_cast<Instruction *>(&I)) &&
        (I.mayWriteToMemory() ||
         (isa<LoadInst>(I) &&
          any_of(D.Flow.Fixed.stores(), [&](const StoreInst *Store) {
            return D.Flow.Fixed.mayAlias(I.getOperand(0), &I,
                                         Store->getPointerOperand(), Store);
          }))))
      return false;
    for_each(I.operands(), Need);
  }
  Slice.insert_range(Needed);
  return true;
}

bool Pattern::addBranches() {
  return all_of(D.Body.Blocks, [&](const BasicBlock *BB) {
    const Instruction *End = BB->getTerminator();
    if (hasColdExit(*BB) && !is_contained(D.Body.Exits, End))
      return true;
    const Loop &Own = *D.FA.LI.getLoopFor(BB);
    bool Counts = Own.contains(&Traced) && BB == exitTestOf(Own);
    return add(End, Counts ? Own.getLoopDepth() - 1 : Traced.getLoopDepth());
  });
}

static bool isUniform(const OpaqueDraft &D, const Loop &Traced,
                      ArrayRef<Instruction *> Accesses) {
  Pattern Steps(D, Traced);
  return all_of(Accesses,
                [&](const Instruction *I) { return Steps.addAddress(*I); }) &&
         Steps.addBranches();
}

/// Whether memlets cannot describe \p Accesses, and some store starts afresh.
static bool needsTrace(const OpaqueDraft &D, ArrayRef<Instruction *> Accesses) {
  return any_of(Accesses,
                [&](Instruction *I) {
                  return !D.Flow.Values.address(getLoadStorePointerOperand(I),
                                                I->getParent());
                }) &&
         any_of(Accesses, [](const Instruction *I) {
           return isa<StoreInst>(I) &&
                  none_of(I->getOperand(1)->users(), IsaPred<LoadInst>);
         });
}

std::vector<Value *> weft::findTracedObjects(OpaqueDraft &D) {
  SetVector<Value *> Objects;
  for (const StoreInst *Store : D.Flow.Fixed.stores())
    Objects.insert_range(D.objectsOf(Store->getPointerOperand()));
  Objects.remove_if([&](Value *Object) {
    SmallVector<Instruction *> Own = D.accessesTo(Object);
    return !D.Flow.Fixed.get(Object) || D.isLocal(Object) ||
           !needsTrace(D, Own) || !isUniform(D, D.R.Nest, Own);
  });
  SmallVector<Instruction *> Accesses;
  for (const Value *Object : Objects)
    append_range(Accesses, D.accessesTo(Object));
  if (Objects.empty() || !D.canMove(Objects.getArrayRef()) ||
      any_of(Accesses, [&](const Instruction *I) {
        return any_of(D.objectsOf(getLoadStorePointerOperand(I)),
                      [&](Value *Object) { return !Objects.contains(Object); });
      }))
    return {};

  // The deeper the loop, the shorter the trace.
  D.Body.TracedLoop = &D.R.Nest;
  for (const Loop *L : D.R.Nest.getLoopsInPreorder())
    if (L->getParentLoop() == D.Body.TracedLoop && L->isLoopSimplifyForm() &&
        exitTestOf(*L) && isUniform(D, *L, Accesses))
      D.Body.TracedLoop = L;
  return Objects.getArrayRef().vec();
}

void weft::addTracedArrays(OpaqueDraft &D, ArrayRef<Value *> Objects) {
  for (Value *Object : Objects) {
    std::string Name = arrayNameOf(Object);
    Container &Data = D.R.createTemporary(Name.empty() ? "array" : Name, 1, 0);
    Data.Base = Object;
    D.R.Inputs.insert(Object);
    D.Body.Scratches.push_back({&Data, {}, /*IsTraced=*/true});
    D.R.Steps.push_back("privatize " + Data.Name);
  }
}

void weft::planTrace(OpaqueDraft &D) {
  if (!D.Body.TracedLoop)
    return;
  Pattern Steps(D, *D.Body.TracedLoop);
  Steps.addBranches();
  for (IrregularAccess &A : D.Body.Irregulars) {
    const AccessFamily &Family = D.Body.Families[A.Family];
    if (A.IsTraced || (A.Within.empty() && !A.MayHit.empty() &&
                       !Family.IsWritten && !Family.IsTracked))
      A.IsTraced = Steps.addAddress(*A.Access);
  }
  for (BasicBlock *BB : D.Body.Blocks)
    for (Instruction &I : *BB)
      if (!I.isTerminator() && !Steps.contains(I))
        D.Body.Untraced.push_back(&I);
}
