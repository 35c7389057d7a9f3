//===- Buffers.cpp - Arrays that matter only within a region --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Buffers.h"

#include "weft/Analysis/Dependences.h"
#include "weft/Analysis/LocalObjects.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace weft;

bool weft::writesAllThatItReads(ArrayRef<Memlet *> Uses, unsigned Depth) {
  auto Sure = to_vector(make_filter_range(
      Uses, [](const Memlet *M) { return M->IsWrite && !M->Owner->Mask; }));
  return all_of(Uses, [&](const Memlet *Use) {
    return Use->IsWrite || isEmpty(exposedInstances(*Use, Sure, Depth));
  });
}

/// Whether \p V is the same whenever \p Again computes it.
static bool staysTheSame(const Value &V, const LocalObject::Blocks &Again,
                         unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || !Again.contains(I->getParent()))
    return true;
  return Depth < MaxDepth && !isa<PHINode>(I) && !I->mayReadFromMemory() &&
         all_of(
             I->operands(),
             [&](const Value *Operand) {
               return staysTheSame(*Operand, Again, Depth + 1);
             });
}

static bool staysInRegion(const Region &R, const Container &Data,
                          const LocalObject &Object) {
  if (R.Nest.contains(Object.Allocation) ||
      any_of(R.Containers, [&](const Container &Other) {
        return &Other != &Data && Object.Pointers.contains(Other.Base);
      }))
    return false;
  LocalObject::Blocks Later = Object.blocksFrom(R.Nest.getHeader());
  if (any_of(Object.Reads, [&](const Instruction *I) {
        return !R.Nest.contains(I) && Later.contains(I->getParent());
      }))
    return false;
  // Where an index wraps, the original loops may read what an earlier run has
  // written. With the same sizes, that run was the original's too.
  return !Later.contains(R.Nest.getLoopPreheader()) ||
         all_of(R.Inputs, [&](const Value *V) {
           return !V->getType()->isIntegerTy() || staysTheSame(*V, Later);
         });
}

std::vector<Container *> weft::findBuffers(Region &R) {
  std::vector<Container *> Buffers;
  // A longjmp reaches code that no edge leads to.
  Function &F = *R.Nest.getHeader()->getParent();
  if (R.Tasklets.front()->Opaque || F.callsFunctionThatReturnsTwice())
    return Buffers;
  DominatorTree DT(F);
  for (Container &Data : R.Containers) {
    std::vector<Memlet *> Uses = R.memletsOf(Data);
    if (Data.isTemporary() || !Data.Tables.empty() || !R.isWritten(Data) ||
        any_of(R.Results,
               [&](const Result &Out) { return Out.Slot == Data.Base; }) ||
        !all_equal(map_range(Uses, std::mem_fn(&Memlet::Ty))))
      continue;
    std::optional<LocalObject> Object = LocalObject::behind(*Data.Base, DT);
    if (Object && staysInRegion(R, Data, *Object) &&
        writesAllThatItReads(Uses, 0))
      Buffers.push_back(&Data);
  }
  return Buffers;
}

std::vector<const Scope *>
weft::loopsSharedBy(const Region &R, ArrayRef<Memlet *> Uses, unsigned Depth) {
  const Tasklet &First = *Uses.front()->Owner;
  std::vector<const Scope *> Loops = R.Root->loopsAround(R.Root->nodeOf(First));
  auto IsShared = [&](const Scope *Loop) {
    const Row &Own = Loop->Rows.at(First.Id);
    return Own.Dim < Depth && all_of(
                                  Uses,
                                  [&](const Memlet *M) {
                                    auto It = Loop->Rows.find(M->Owner->Id);
                                    return It != Loop->Rows.end() &&
                                           It->second == Own;
                                  });
  };
  Loops.erase(find_if_not(Loops, IsShared), Loops.end());
  return Loops;
}

std::vector<const Container *> weft::replacedBuffers(const Region &R) {
  std::vector<const Container *> Replaced;
  for (const Assumptions::Footprint &F : R.Assumed.Footprints)
    if (!F.Data->HoistedLoad && F.Data->Tables.empty() &&
        R.memletsOf(*F.Data).empty())
      Replaced.push_back(F.Data);
  return Replaced;
}
