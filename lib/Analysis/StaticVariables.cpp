//===- StaticVariables.cpp - What only one file can reach -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/StaticVariables.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace weft;

/// Each access lists all other blocks, and each query reads the lists.
static constexpr size_t MostBlocks = 128;

static bool isOnlyAccessed(const Value &Address) {
  return all_of(Address.uses(), [](const Use &U) {
    const User *By = U.getUser();
    if (isa<GEPOperator>(By))
      return isOnlyAccessed(*By);
    return isa<LoadInst, MemIntrinsic>(By) ||
           (isa<StoreInst>(By) &&
            U.getOperandNo() == StoreInst::getPointerOperandIndex());
  });
}

bool weft::isReachedOnlyByName(const Value &Object) {
  const auto *Variable = dyn_cast<GlobalVariable>(&Object);
  // The linker has symbols for the ends of a named section.
  return Variable && Variable->hasLocalLinkage() && !Variable->hasSection() &&
         isOnlyAccessed(*Variable);
}

/// Whether no other static pointer can get the \p Block.
static bool isFreshFor(const GlobalVariable &Pointer, const Value &Block,
                       const TargetLibraryInfo &TLI) {
  if (isa<ConstantPointerNull>(Block))
    return true;
  // An allocator that can be inlined, if only at the link, may hand out a block
  // again with no call.
  const Function *Allocator = isNoAliasCall(&Block)
                                  ? cast<CallBase>(Block).getCalledFunction()
                                  : nullptr;
  LibFunc Known;
  return Allocator && Allocator->isDeclaration() &&
         TLI.getLibFunc(*Allocator, Known) &&
         none_of(Block.users(), [&](const User *U) {
           const Value *To = isa<StoreInst>(U) ? U->getOperand(1) : nullptr;
           return isa_and_present<GlobalVariable>(To) && To != &Pointer;
         });
}

static bool ownsItsBlock(const GlobalVariable &Pointer,
                         const TargetLibraryInfo &TLI) {
  return Pointer.hasLocalLinkage() && !Pointer.hasSection() &&
         Pointer.hasDefinitiveInitializer() &&
         isa<ConstantPointerNull>(Pointer.getInitializer()) &&
         all_of(Pointer.users(), [&](const User *U) {
           const auto *Store = dyn_cast<StoreInst>(U);
           return isa<LoadInst>(U) ||
                  (Store &&
                   isFreshFor(Pointer, *Store->getValueOperand(), TLI));
         });
}

/// The variable from which \p Address has surely come, if any.
static const Value *sourceOf(const Value &Address) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Address, Objects);
  auto Sources = map_range(Objects, [](const Value *Object) -> const Value * {
    const auto *Load = dyn_cast<LoadInst>(Object);
    return Load ? Load->getPointerOperand() : nullptr;
  });
  return !Objects.empty() && all_equal(Sources) ? *Sources.begin() : nullptr;
}

bool weft::separateStaticBlocks(Module &M) {
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  TargetLibraryInfo TLI(Library);
  SmallVector<const GlobalVariable *> Pointers;
  for (const GlobalVariable &Variable : M.globals())
    if (Pointers.size() < MostBlocks && ownsItsBlock(Variable, TLI))
      Pointers.push_back(&Variable);
  if (Pointers.size() < 2)
    return false;

  MDBuilder Builder(M.getContext());
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain("weft.blocks");
  SmallVector<Metadata *> Scopes;
  for (const GlobalVariable *Pointer : Pointers)
    Scopes.push_back(
        Builder.createAnonymousAliasScope(Domain, Pointer->getName()));
  DenseMap<const Value *, std::pair<MDNode *, MDNode *>> Tags;
  for (auto [Number, Pointer] : enumerate(Pointers)) {
    SmallVector<Metadata *> Others = Scopes;
    Others.erase(Others.begin() + Number);
    Tags[Pointer] = {MDNode::get(M.getContext(), Scopes[Number]),
                     MDNode::get(M.getContext(), Others)};
  }

  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      const Value *Address = getLoadStorePointerOperand(&I);
      auto [Own, Others] = Tags.lookup(Address ? sourceOf(*Address) : nullptr);
      if (!Own)
        continue;
      for (auto [Kind, Added] : {std::pair(LLVMContext::MD_alias_scope, Own),
                                 std::pair(LLVMContext::MD_noalias, Others)})
        I.setMetadata(Kind, MDNode::concatenate(I.getMetadata(Kind), Added));
    }
  return true;
}
