//===- LocalAllocations.cpp - Arrays that an iteration allocates ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/LocalAllocations.h"

#include "weft/Analysis/SourceNames.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

static bool isCallOf(const Value &V, LibFunc Wanted,
                     const TargetLibraryInfo &TLI) {
  const auto *Call = dyn_cast<CallInst>(&V);
  LibFunc Func;
  return Call && TLI.getLibFunc(*Call, Func) && TLI.has(Func) &&
         Func == Wanted && Call->getCalledFunction()->isDeclaration();
}

bool weft::isLocalAllocation(const Value &V, const Loop &Nest,
                             const TargetLibraryInfo &TLI) {
  return (isa<AllocaInst>(V) || isCallOf(V, LibFunc_malloc, TLI)) &&
         Nest.contains(cast<Instruction>(&V));
}

static bool isCallOf(const Value &V, Intrinsic::ID Wanted) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call && Call->getIntrinsicID() == Wanted;
}

bool weft::managesLocalArray(const Instruction &I, const Loop &Nest,
                             const TargetLibraryInfo &TLI) {
  if (isCallOf(I, LibFunc_free, TLI))
    return isLocalAllocation(*I.getOperand(0), Nest, TLI);
  if (isCallOf(I, Intrinsic::stackrestore))
    return !Nest.isLoopInvariant(I.getOperand(0));
  return isCallOf(I, Intrinsic::stacksave) || isLocalAllocation(I, Nest, TLI);
}

Value *weft::createStandIn(Instruction &Allocation) {
  IRBuilder<> B(&Allocation.getFunction()->getEntryBlock().front());
  Value *Slot =
      B.CreateAlloca(B.getInt8Ty(), nullptr, sourceNameOf(Allocation));
  B.SetInsertPoint(&Allocation);
  B.CreateLifetimeStart(Slot);
  return Slot;
}
