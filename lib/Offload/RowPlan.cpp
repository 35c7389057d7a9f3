//===- RowPlan.cpp - How an irregular loop runs on a device ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scan on the host bounds each array that is reached through loaded values.
// It is the loop less its stores and less all that no address depends on, so it
// loads only what the loop would, provided that the loop stores none of that.
//
//===----------------------------------------------------------------------===//

#include "RowPlan.h"

#include "Arithmetic.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/SourceNames.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// A device reserves this much for each of its many threads.
static constexpr uint64_t MaxLocalBytes = 4096;
static constexpr double GuessedTrips = 8;

static Error refuseUnbounded(const Instruction &I, const Twine &Why) {
  return refuse(Reason::UnboundedFootprint, &I, Why.str());
}

RowPlan::RowPlan(const Region &R)
    : Flow(R), Rows(boundingBox(Flow.T.Domain).front()), Steering(Flow),
      Addressing(Flow) {}

Error RowPlan::checkBody() const {
  const OpaqueBody &Body = Flow.Body;
  for (const BasicBlock *BB : Body.Blocks)
    if (hasColdExit(*BB))
      return refuse(Reason::EarlyExit, BB->getTerminator());
  if (any_of(Body.Families,
             [](const AccessFamily &F) { return F.Folds.has_value(); }))
    return refuse(Reason::NotOnDevice, nullptr,
                  "the rows of an irregular loop update the same elements");
  if (!Body.Carried.empty())
    return refuse(Reason::NotOnDevice, Body.Carried.front().Phi,
                  "each row of an irregular loop hands a scalar to the next");
  if (!Body.Deferred.empty())
    return refuse(Reason::NotOnDevice, Body.Deferred.front().Where,
                  "it scatters, and a device's threads would not keep the "
                  "updates in order");
  if (!Body.Scratches.empty())
    return refuse(Reason::NotOnDevice, nullptr,
                  "all rows use '" + Body.Scratches.front().Data->Name +
                      "' as scratch; declare it inside the loop");
  uint64_t LocalBytes = 0;
  for (const AllocaInst *Local : Body.Locals)
    LocalBytes += *Local->getAllocationSize(Local->getDataLayout());
  if (LocalBytes > MaxLocalBytes)
    return refuse(Reason::TooLarge, nullptr,
                  std::to_string(MaxLocalBytes) +
                      " bytes of local arrays in a device's thread");
  for (const BasicBlock *BB : Body.Blocks)
    for (const Instruction &I : *BB)
      if (isa<AllocaInst>(I) ||
          (isa<LoadInst, StoreInst>(I) && !Flow.isFixed(&I) &&
           (getLoadStoreAddressSpace(&I) != 0 ||
            !(Flow.memletOf(I) || Flow.irregularOf(I) || Flow.isLocal(I)))))
        return refuse(Reason::NotOnDevice, &I,
                      "kernels cannot reach this memory");
  return Error::success();
}

/// Also adds to Steering all that decides the distance from them.
SmallSetVector<Value *, 2> RowPlan::findBases(Value *Pointer) {
  SmallSetVector<Value *, 2> Bases;
  SmallSetVector<Value *, 8> Chain;
  Chain.insert(Pointer);
  for (size_t N = 0; N < Chain.size(); ++N) {
    Value *V = Chain[N];
    if (Flow.isFixed(V) || !isa<GetElementPtrInst, PHINode, SelectInst>(V)) {
      Bases.insert(Flow.inputFor(V));
      continue;
    }
    if (const auto *Phi = dyn_cast<PHINode>(V))
      Steering.addChoice(*Phi);
    for (Value *Operand : cast<Instruction>(V)->operands())
      if (Operand->getType()->isPointerTy())
        Chain.insert(Operand);
      else
        Steering.addValue(Operand);
  }
  return Bases;
}

/// The lifter leaves in the loop a load that it may not perform, such as that
/// of an object's pointer inside a row that may be empty.
bool RowPlan::isFixedInMemory(const Value *V) const {
  if (Flow.isFixed(V))
    return true;
  const auto *I = cast<Instruction>(V);
  return isa<LoadInst, GetElementPtrInst, CastInst, BinaryOperator>(I) &&
         !I->isIntDivRem() && all_of(I->operands(), [&](const Value *Operand) {
           return isFixedInMemory(Operand);
         });
}

Error RowPlan::addToWindow(const IrregularAccess &A) {
  Instruction &Access = *A.Access;
  Value *Pointer = getLoadStorePointerOperand(&Access);
  Steering.addBlock(*Access.getParent());
  Addressing.addBlock(*Access.getParent());
  Addressing.addValue(Pointer);

  SmallSetVector<Value *, 2> Bases = findBases(Pointer);
  auto ObjectOf = [&](const Value *Base) {
    return getUnderlyingObject(Base, 0);
  };
  const Value *Object = ObjectOf(Bases.front());
  if (any_of(Bases, [&](const Value *V) { return ObjectOf(V) != Object; }))
    return refuseUnbounded(Access, "one access chooses between arrays");
  if (!all_of(Bases, [&](const Value *Base) {
        return Flow.isFixed(Base) ||
               (isa<LoadInst>(Base) && isFixedInMemory(Base));
      }))
    return refuseUnbounded(
        Access, "each row has a pointer, and maybe an allocation, of its own");

  auto It = find_if(Windows, [&](const Window &W) {
    return W.Family == A.Family && ObjectOf(W.Bases.front()) == Object;
  });
  Window &W = It != Windows.end()
                  ? *It
                  : Windows.emplace_back(Window{A.Family, {}, {}, {}});
  W.Bases.insert_range(Bases);
  W.Accesses.push_back(&Access);
  W.Avoids.insert_range(A.MayHit);
  W.IsWritten |= isa<StoreInst>(Access);
  return Error::success();
}

/// The scan tests an irregular load against the affine outputs as it happens.
Error RowPlan::checkScannedLoad(const Instruction &Load) {
  const Memlet *M = Flow.memletOf(Load);
  const IrregularAccess *A = Flow.irregularOf(Load);
  auto MayWrite = [&](const Window &W) {
    return W.IsWritten &&
           (M ? W.Avoids.contains(M->Data)
              : A && (W.Family == A->Family ||
                      is_contained(Flow.Body.Families[W.Family].Avoids,
                                   A->Family)));
  };
  if (any_of(Windows, MayWrite) || (M && Flow.followsStoreTo(*M->Data, Load)))
    return refuseUnbounded(Load, "its addresses depend on what it stores in " +
                                     describeArrayOf(Load));
  if (M)
    for (const Container *Twin : M->Data->Twins)
      if (Flow.followsStoreTo(*Twin, Load))
        Distinct.emplace_back(M->Data, Twin);
  return Error::success();
}

Error RowPlan::checkScan() {
  for (const Instruction *I : Addressing.Instructions) {
    if (mayDifferOnDevice(*I))
      return refuseUnbounded(*I, "its addresses depend on arithmetic that a "
                                 "device may round differently");
    if (isa<LoadInst>(I))
      if (Error E = checkScannedLoad(*I))
        return E;
  }
  for (Window &W : Windows) {
    W.Steers = any_of(W.Accesses, [&](Instruction *Access) {
      return Steering.Instructions.contains(Access);
    });
    if (W.IsWritten && any_of(Windows, [&](const Window &Other) {
          return &Other != &W && Other.Family == W.Family;
        }))
      return refuseUnbounded(*W.Accesses.front(),
                             "it reaches an output through several pointers");
  }
  return Error::success();
}

bool RowPlan::steers(const Container &Data) const {
  return any_of(Steering.Instructions, [&](const Instruction *I) {
    const Memlet *M = Flow.memletOf(*I);
    return M && M->Data == &Data;
  });
}

void RowPlan::estimate() {
  SmallVector<const Loop *, 4> Loops =
      std::as_const(Flow.R.Nest).getLoopsInPreorder();
  double All = 0, Scanned = 0, Accesses = 0;
  for (BasicBlock *BB : Flow.Body.Blocks) {
    double Runs = std::pow(GuessedTrips, count_if(Loops, [&](const Loop *L) {
                             return L->contains(BB);
                           }));
    for (Instruction &I : *BB) {
      All += Runs;
      Scanned += Addressing.Instructions.contains(&I) ? Runs : 0;
      Accesses += Flow.irregularOf(I) ? Runs : 0;
    }
  }
  AccessesPerRow = Flow.Body.Instructions * Accesses / All;
  ScanShare = Scanned / All;
}

Expected<std::unique_ptr<RowPlan>> RowPlan::create(const Region &R) {
  auto Plan = std::make_unique<RowPlan>(R);
  if (Error E = Plan->checkBody())
    return E;
  for (const IrregularAccess &A : Plan->Flow.Body.Irregulars)
    if (Error E = Plan->addToWindow(A))
      return E;
  if (Error E = Plan->Windows.empty() ? Error::success() : Plan->checkScan())
    return E;
  Plan->estimate();
  if (std::optional<RowSum> Sum = matchRowSum(Plan->Flow))
    Plan->Sum.emplace(std::move(*Sum));
  return Plan;
}
