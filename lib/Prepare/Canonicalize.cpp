//===- Canonicalize.cpp - Brings loops into the form that is lifted -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Canonicalize.h"

#include "AssignInPlace.h"
#include "CarryBestValue.h"
#include "Unflatten.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Lifter.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BreakCriticalEdges.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

template <typename... Passes>
static void runPasses(Function &F, FunctionAnalysisManager &FAM,
                      Passes... All) {
  (FAM.invalidate(F, All.run(F, FAM)), ...);
}

/// std::min and std::max choose between references, and the caller then loads.
static void loadBeforeChoosing(LoadInst &Load) {
  auto *Choice = dyn_cast<SelectInst>(Load.getPointerOperand());
  if (!Choice || !Load.isSimple() ||
      any_of(drop_begin(Choice->operands()), [&](Value *Pointer) {
        return !isSafeToLoadUnconditionally(Pointer, Load.getType(),
                                            Load.getAlign(),
                                            Load.getDataLayout(), &Load);
      }))
    return;
  IRBuilder<> B(&Load);
  auto LoadFrom = [&](Value *Pointer) {
    LoadInst *Arm =
        B.CreateAlignedLoad(Load.getType(), Pointer, Load.getAlign());
    Arm->setMetadata(LLVMContext::MD_tbaa,
                     Load.getMetadata(LLVMContext::MD_tbaa));
    return Arm;
  };
  Value *Then = LoadFrom(Choice->getTrueValue()),
        *Else = LoadFrom(Choice->getFalseValue());
  Load.replaceAllUsesWith(B.CreateSelect(Choice->getCondition(), Then, Else));
}

/// flang copies a descriptor for each use, and SROA leaves the copying of the
/// fields that nothing reads.
static bool fillsUnreadSlot(const MemIntrinsic &Block) {
  const auto *Slot = dyn_cast<AllocaInst>(Block.getRawDest());
  return Slot && !Block.isVolatile() && all_of(Slot->uses(), [](const Use &U) {
           const auto *User = cast<Instruction>(U.getUser());
           return User->isLifetimeStartOrEnd() ||
                  (isa<MemIntrinsic>(User) && U.getOperandNo() == 0);
         });
}

/// The type in which the rest of the function accesses the object of \p Block.
static Type *elementTypeFor(MemIntrinsic &Block) {
  const Value *Object = getUnderlyingObject(Block.getDest());
  const Value *Source = isa<MemCpyInst>(Block)
                            ? getUnderlyingObject(Block.getArgOperand(1))
                            : nullptr;
  for (Instruction &I : instructions(*Block.getFunction()))
    if (const Value *Pointer = getLoadStorePointerOperand(&I))
      if (Type *Ty = getLoadStoreType(&I);
          is_contained({Object, Source}, getUnderlyingObject(Pointer)) &&
          (Ty->isIntegerTy() || Ty->isFloatTy() || Ty->isDoubleTy()))
        return Ty;
  return nullptr;
}

/// \p Bytes divided by \p Size, if it is plain to see that nothing remains.
static Value *elementCount(Value *Bytes, uint64_t Size, IRBuilder<> &B) {
  Value *X;
  const APInt *Factor;
  if (match(Bytes, m_APInt(Factor)) && Factor->urem(Size) == 0)
    return B.getInt64(Factor->getZExtValue() / Size);
  if (match(Bytes, m_c_Mul(m_Value(X), m_APInt(Factor))) &&
      Factor->urem(Size) == 0)
    return B.CreateMul(X, B.getInt(Factor->sdiv(int64_t(Size))));
  return match(Bytes, m_Shl(m_Value(X), m_SpecificInt(Log2_64(Size))))
             ? X
             : nullptr;
}

/// Writes out a memset to zero or a memcpy as a loop over elements. In the
/// fallback, LLVM forms the call again.
static void expandToLoop(MemIntrinsic &Block) {
  bool IsCopy = isa<MemCpyInst>(Block);
  Type *Ty = elementTypeFor(Block);
  if (!Ty || Block.isVolatile() ||
      !Block.getLength()->getType()->isIntegerTy(64) ||
      !(IsCopy ||
        (isa<MemSetInst>(Block) && match(Block.getArgOperand(1), m_Zero()))))
    return;
  IRBuilder<> B(&Block);
  uint64_t Size = Block.getDataLayout().getTypeAllocSize(Ty);
  Value *Count = isPowerOf2_64(Size) && Size * 8 == Ty->getPrimitiveSizeInBits()
                     ? elementCount(Block.getLength(), Size, B)
                     : nullptr;
  if (!Count)
    return;

  BasicBlock *Before = Block.getParent(),
             *Head = Before->splitBasicBlock(&Block);
  BasicBlock *Body = Head->splitBasicBlock(&Block),
             *After = Body->splitBasicBlock(&Block);
  Head->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Head);
  PHINode *Index = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCondBr(B.CreateICmpSLT(Index, Count), Body, After);
  B.SetInsertPoint(Body->getTerminator());
  Value *Element = Constant::getNullValue(Ty);
  if (IsCopy)
    Element = B.CreateAlignedLoad(
        Ty, B.CreateGEP(Ty, Block.getArgOperand(1), Index), Align(1));
  B.CreateAlignedStore(Element, B.CreateGEP(Ty, Block.getDest(), Index),
                       Align(1));
  Index->addIncoming(B.getInt64(0), Before);
  Index->addIncoming(B.CreateNSWAdd(Index, B.getInt64(1)), Body);
  Body->getTerminator()->setSuccessor(0, Head);
  Block.eraseFromParent();
}

void weft::canonicalize(Function &F, FunctionAnalysisManager &FAM) {
  runPasses(F, FAM, SROAPass(SROAOptions::ModifyCFG), SimplifyCFGPass(),
            EarlyCSEPass());

  SmallVector<Instruction *> InLoops;
  for (const Loop *Nest : FAM.getResult<LoopAnalysis>(F))
    for (BasicBlock *BB : Nest->blocks())
      append_range(InLoops, make_pointer_range(*BB));
  bool HasSwitch = any_of(InLoops, IsaPred<SwitchInst>);
  for (Instruction *I : InLoops)
    if (auto *Load = dyn_cast<LoadInst>(I))
      loadBeforeChoosing(*Load);
    else if (auto *Block = dyn_cast<MemIntrinsic>(I);
             Block && fillsUnreadSlot(*Block))
      Block->eraseFromParent();
    else if (Block)
      expandToLoop(*Block);
  FAM.invalidate(F, PreservedAnalyses::none());

  runPasses(F, FAM, InstSimplifyPass(), SimplifyCFGPass());
  if (carryBestValues(FAM.getResult<LoopAnalysis>(F)))
    FAM.invalidate(F, PreservedAnalyses::none());
  if (HasSwitch)
    runPasses(F, FAM, LowerSwitchPass());
  runPasses(F, FAM, LoopSimplifyPass());
  // A loop over tiles and the loops in it must agree on the sizes that they
  // load.
  if (const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F); any_of(
          Loops, [&](const Loop *Nest) { return hasTileLoops(*Nest, Loops); }))
    runPasses(F, FAM, EarlyCSEPass(/*UseMemorySSA=*/true));
  while (assignOneArrayInPlace(F, FAM) ||
         unflattenOneLoop(FAM.getResult<LoopAnalysis>(F),
                          FAM.getResult<TargetLibraryAnalysis>(F))) {
    FAM.invalidate(F, PreservedAnalyses::none());
    runPasses(F, FAM, InstSimplifyPass(), LoopSimplifyPass());
  }
  // Updating the dominator tree for each edge is quadratic in an interpreter.
  FAM.invalidate(F, PreservedAnalyses::none());
  runPasses(F, FAM, BreakCriticalEdgesPass());
  markColdExits(F, FAM.getResult<LoopAnalysis>(F),
                FAM.getResult<DominatorTreeAnalysis>(F));
}
