//===- ScratchArrays.cpp - Scratch arrays of an opaque body ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...) {
//     for (j = 0; j < n; j++)
//       line[j] = a[j][i];             each worker gets a line[] of its own
//     transform(n, line);
//     ...
//
// Affine reads must come after a write of their element. Other accesses must
// come after all of the array is written, and are tested to lie within it.
//
//===----------------------------------------------------------------------===//

#include "OpaqueTasklet.h"
#include "weft/Analysis/Dependences.h"

#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace weft;

namespace {
class Candidate {
public:
  Candidate(OpaqueDraft &D, const Container &Data);
  bool isScratch() const;

private:
  bool isSure(const Tasklet &Access) const {
    const Memlet &M = Access.write();
    return M.IsWrite && !D.Flow.facts(M.Origin->getParent()).IsMasked;
  }
  bool isCovered(const Tasklet &Read) const;
  bool isFilledBefore(const Instruction &I) const;
  bool fillsAll(const Tasklet &Write) const;

  OpaqueDraft &D;
  const Container &Data;
  Group Accesses;
  isl::set Elements;
};
} // namespace

Candidate::Candidate(OpaqueDraft &D, const Container &Data) : D(D), Data(Data) {
  for (const Tasklet &Access : D.Accesses)
    if (const Memlet &M = Access.write(); M.Data == &Data) {
      Accesses.push_back(&Access);
      Elements = Elements.is_null()
                     ? M.Relation.range()
                     : Elements.unite(M.Relation.range()).coalesce();
    }
}

bool Candidate::isCovered(const Tasklet &Read) const {
  SmallVector<const Memlet *> Sure;
  for (const Tasklet *Access : Accesses)
    if (isSure(*Access))
      Sure.push_back(&Access->write());
  return isEmpty(exposedInstances(Read.write(), Sure, 1));
}

/// Whether \p Write touches every byte of the footprint, in every iteration.
bool Candidate::fillsAll(const Tasklet &Write) const {
  const Memlet &M = Write.write();
  if (!isSure(Write) || !M.Offset.isAffine())
    return false;
  isl::map Each = M.Relation.project_out(isl::dim::in, 1, Write.depth() - 1);
  isl::set Offsets = Write.Domain.apply(
      isl::map::from_pw_aff(D.R.toAffine(M.Offset, Write.depth())));
  return isl::map::from_domain_and_range(D.T.Domain, Elements)
             .is_subset(Each)
             .is_true() &&
         isBox(Offsets);
}

bool Candidate::isFilledBefore(const Instruction &I) const {
  return any_of(Accesses, [&](const Tasklet *Write) {
    const Loop *Outermost =
        D.FA.LI.getLoopFor(Write->write().Origin->getParent());
    if (Outermost == &D.R.Nest)
      return false;
    while (Outermost->getParentLoop() != &D.R.Nest)
      Outermost = Outermost->getParentLoop();
    return !Outermost->contains(&I) &&
           D.FA.DT.dominates(Outermost->getHeader(), I.getParent()) &&
           fillsAll(*Write);
  });
}

bool Candidate::isScratch() const {
  if (Accesses.empty() || !Data.Twins.empty() ||
      none_of(Accesses, [](const Tasklet *A) { return A->write().IsWrite; }) ||
      any_of(Accesses,
             [&](const Tasklet *A) { return D.R.dependsOn(A->write(), 0); }))
    return false;
  // All pointers into the object move together.
  SmallVector<Value *, 2> Objects = D.objectsOf(Data.Base);
  auto Shares = [&](const Value *Pointer) {
    return is_contained(D.objectsOf(Pointer), Objects.front());
  };
  if (Objects.size() != 1 || !D.canMove(Objects) ||
      any_of(D.R.Containers, [&](const Container &Other) {
        return &Other != &Data && Shares(Other.Base);
      }))
    return false;

  // The last iteration must leave every element as the whole loop would.
  isl::map Written = isl::map::empty(
      isl::map::from_domain_and_range(D.T.Domain, Elements).get_space());
  for (const Tasklet *A : Accesses)
    if (isSure(*A))
      Written = Written.unite(
          A->write().Relation.project_out(isl::dim::in, 1, A->depth() - 1));
  return isl::map::from_domain_and_range(D.T.Domain, Elements)
             .is_subset(Written)
             .is_true() &&
         all_of(Accesses,
                [&](const Tasklet *A) {
                  return A->write().IsWrite || isCovered(*A);
                }) &&
         all_of(D.Body.Irregulars, [&](const IrregularAccess &A) {
           return !Shares(getLoadStorePointerOperand(A.Access)) ||
                  isFilledBefore(*A.Access);
         });
}

void weft::findScratchArrays(OpaqueDraft &Draft) {
  for (const Container &Data : Draft.R.Containers)
    if (Candidate(Draft, Data).isScratch()) {
      Draft.Body.Scratches.push_back({&Data, {}});
      Draft.R.Steps.push_back("privatize " + Data.Name);
    }
}
