//===- Sweeps.cpp - A first look at how a nest walks arrays ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Sweeps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace weft;

namespace {

/// What values depend on: a bit for the loop at each depth, and one for data.
class Sources {
public:
  static constexpr unsigned Data = 1U << 31;

  explicit Sources(const Loop &Nest) : Nest(Nest) {
    for (const Loop *L : Nest.getLoopsInPreorder())
      Headers[L->getHeader()] = L;
  }

  unsigned depthOf(const Loop &L) const {
    return std::min(L.getLoopDepth() - Nest.getLoopDepth() + 1, 30U);
  }

  unsigned of(const Value *V) {
    const auto *I = dyn_cast<Instruction>(V);
    if (!I || !Nest.contains(I))
      return 0;
    if (auto [It, IsNew] = Known.try_emplace(I); !IsNew)
      return It->second;
    const Loop *L = isa<PHINode>(I) ? Headers.lookup(I->getParent()) : nullptr;
    unsigned Bits = Known[I] = L ? 1U << (depthOf(*L) - 1) : 0;
    for (const Value *Operand : I->operands())
      Bits |= of(Operand);
    return Known[I] = isa<LoadInst>(I) && Bits ? Bits | Data : Bits;
  }

private:
  const Loop &Nest;
  DenseMap<const BasicBlock *, const Loop *> Headers;
  DenseMap<const Instruction *, unsigned> Known;
};

} // namespace

static size_t identityOf(const Value *Pointer, const DataLayout &DL) {
  const Value *Object = getUnderlyingObject(Pointer, /*MaxLookup=*/0);
  // A pointer that runs along an array.
  if (SmallVector<const Value *> Starts; isa<PHINode>(Object)) {
    getUnderlyingObjects(Object, Starts, nullptr, /*MaxLookup=*/0);
    erase_if(Starts, IsaPred<ConstantPointerNull>);
    if (Starts.size() == 1)
      Object = Starts.front();
  }
  const auto *Load = dyn_cast<LoadInst>(Object);
  if (!Load)
    return hash_value(Object);
  int64_t Field = 0;
  const Value *Holder =
      GetPointerBaseWithConstantOffset(Load->getPointerOperand(), Field, DL);
  return hash_combine(identityOf(Holder, DL), Field);
}

std::optional<Sweep> weft::describeSweep(const Loop &Nest) {
  Sources From(Nest);
  Sweep Found;
  for (const Loop *L : Nest.getLoopsInPreorder()) {
    Found.Depth = std::max(Found.Depth, From.depthOf(*L));
    unsigned Around = maskTrailingOnes<unsigned>(From.depthOf(*L));
    for (const BasicBlock *BB : L->blocks()) {
      if (any_of(*L, [&](const Loop *Inner) { return Inner->contains(BB); }))
        continue;
      if (L->isLoopExiting(BB) &&
          (From.of(BB->getTerminator()) & Sources::Data))
        return std::nullopt;
      for (const Instruction &I : *BB) {
        const Value *Pointer = getLoadStorePointerOperand(&I);
        unsigned Bits = Pointer ? From.of(Pointer) : 0;
        if (Bits & Sources::Data)
          return std::nullopt;
        if (Bits == 0)
          continue;
        Found.Arrays.insert(identityOf(Pointer, I.getDataLayout()));
        Found.IsElementwise &=
            !isa<StoreInst>(I) || (L->isInnermost() && Bits == Around);
      }
    }
  }
  return Found.Arrays.empty() ? std::nullopt : std::optional(Found);
}

bool weft::isSequence(const Loop &L) {
  const BasicBlock *Latch = L.getLoopLatch();
  const auto *Back =
      Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
  return Back && Back->isConditional() &&
         Back->getSuccessor(0) == L.getHeader() &&
         Back->getCondition() == ConstantInt::getFalse(Back->getContext());
}
