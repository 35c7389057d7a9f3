//===- LocalObjects.cpp - Memory that one function keeps to itself --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/LocalObjects.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

/// Empty unless the compiler may take \p I for the library's function.
static StringRef builtinCalledBy(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && !Call->isNoBuiltin() ? Callee->getName() : "";
}

bool weft::isHeapAllocation(const Instruction &I) {
  return is_contained({"malloc", "calloc", "aligned_alloc", "_Znwm", "_Znam",
                       "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"},
                      builtinCalledBy(I)) &&
         isNoAliasCall(&I);
}

bool weft::isHeapRelease(const Instruction &I) {
  StringRef Name = builtinCalledBy(I);
  if (Name == "free")
    return cast<CallBase>(I).hasFnAttr(Attribute::AllocKind);
  return (Name.consume_front("_ZdlPv") || Name.consume_front("_ZdaPv")) &&
         is_contained({"", "m", "St11align_val_t", "mSt11align_val_t"}, Name);
}

/// Lists the user of \p U where it belongs. False if the address escapes there.
static bool noteUse(const Use &U, LocalObject &Object) {
  auto *I = cast<Instruction>(U.getUser());
  if (isa<ICmpInst>(I) || I->isLifetimeStartOrEnd())
    return true;
  if (I->isVolatile() || I->isAtomic())
    return false;
  if (isHeapRelease(*I)) {
    Object.Releases.push_back(I);
    return true;
  }
  bool IsWrite = (isa<StoreInst>(I) && U.getOperandNo() == 1) ||
                 (isa<MemIntrinsic>(I) && U.getOperandNo() == 0);
  (IsWrite ? Object.Writes : Object.Reads).push_back(I);
  return IsWrite || isa<LoadInst, MemTransferInst>(I);
}

/// Whether \p Address is only compared, or taken from one of \p Others.
static bool isOnlyCompared(const Value &Address,
                           const SmallPtrSetImpl<const Value *> &Others) {
  return all_of(Address.users(), [&](const User *U) {
    Value *To, *From;
    return isa<ICmpInst>(U) || (match(U, m_Sub(m_PtrToInt(m_Value(To)),
                                               m_PtrToInt(m_Value(From)))) &&
                                Others.contains(To) && Others.contains(From));
  });
}

std::optional<LocalObject> LocalObject::behind(const Value &Pointer,
                                               const DominatorTree &DT) {
  SmallVector<const Value *> Origins;
  getUnderlyingObjects(&Pointer, Origins, nullptr, /*MaxLookup=*/0);
  erase_if(Origins, IsaPred<ConstantPointerNull>);
  const auto *Origin =
      Origins.size() == 1 ? dyn_cast<Instruction>(Origins.front()) : nullptr;
  if (!Origin || !(isa<AllocaInst>(Origin) || isHeapAllocation(*Origin)))
    return std::nullopt;

  LocalObject Object{const_cast<Instruction *>(Origin), {Origin}};
  SmallVector<const Value *> Work = {Origin}, Addresses;
  while (!Work.empty())
    for (const Use &U : Work.pop_back_val()->uses()) {
      const auto *I = cast<Instruction>(U.getUser());
      if (isa<PtrToIntInst>(I)) {
        Addresses.push_back(I);
      } else if (!isa<GetElementPtrInst, PHINode, SelectInst>(I)) {
        if (!noteUse(U, Object))
          return std::nullopt;
      } else if (DT.dominates(I, Origin)) {
        // It keeps one block while the next is allocated.
        return std::nullopt;
      } else if (Object.Pointers.insert(I).second) {
        Work.push_back(I);
      }
    }
  if (!all_of(Addresses, [&](const Value *Address) {
        return isOnlyCompared(*Address, Object.Pointers);
      }))
    return std::nullopt;
  return Object;
}

LocalObject::Blocks
LocalObject::blocksFrom(ArrayRef<BasicBlock *> Starts) const {
  Blocks Reached;
  for (SmallVector<BasicBlock *> Work(Starts); !Work.empty();)
    if (BasicBlock *BB = Work.pop_back_val();
        BB != Allocation->getParent() && Reached.insert(BB).second)
      append_range(Work, successors(BB));
  return Reached;
}

bool LocalObject::isReadIn(const Blocks &Where) const {
  return any_of(Reads, [&](const Instruction *I) {
    return Where.contains(I->getParent());
  });
}
