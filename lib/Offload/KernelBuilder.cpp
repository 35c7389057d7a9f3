//===- KernelBuilder.cpp - Outlines kernels and launches them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelBuilder.h"
#include "LineTables.h"

#include "Arithmetic.h"
#include "weft/CodeGen/Outline.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace weft;

/// With the region's own inputs, these must fit the 4 KiB of a launch.
static constexpr size_t MaxHoisted = 200;

/// Computes once, on the host, the integers that all threads would.
static void hoistUniformValues(Function &Kernel, IRBuilderBase &Host) {
  SmallVector<Instruction *> Hoisted;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&Kernel))
    for (Instruction &I : make_early_inc_range(*BB)) {
      // A pointer made of bits is no device address, so it cannot be passed.
      bool IsUniform =
          I.getType()->isIntOrPtrTy() && !isa<IntToPtrInst>(I) &&
          !I.mayReadFromMemory() && isSafeToSpeculativelyExecute(&I) &&
          all_of(I.operands(), [&](const Value *V) {
            return V->getType()->isIntOrPtrTy() &&
                   (isa<ConstantData, Function>(V) || isForeign(*V, Kernel));
          });
      if (!IsUniform)
        continue;
      if (auto *Same = find_if(
              Hoisted, [&](Instruction *H) { return H->isIdenticalTo(&I); });
          Same != Hoisted.end()) {
        I.replaceAllUsesWith(*Same);
        I.eraseFromParent();
      } else if (Hoisted.size() < MaxHoisted) {
        I.removeFromParent();
        I.dropUBImplyingAttrsAndMetadata();
        I.setDebugLoc(DebugLoc());
        Hoisted.push_back(Host.Insert(&I));
      }
    }
}

/// Whether \p V is a constant that only the host's linker can work out.
static bool isHostAddress(const Value &V) {
  if (const auto *Global = dyn_cast<GlobalValue>(&V))
    return Global->getAddressSpace() != SharedAddressSpace;
  return isa<Constant>(V) &&
         any_of(cast<Constant>(V).operands(),
                [](const Value *Part) { return isHostAddress(*Part); });
}

/// Leaves \p Kernel using only i64 values and device pointers of the host's.
static void passAsBits(Function &Kernel, IRBuilderBase &Host) {
  IRBuilder<> Inside(&Kernel.getEntryBlock(),
                     Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  DenseMap<Value *, Value *> Decoded;
  for (Instruction *I :
       SmallVector<Instruction *>(make_pointer_range(instructions(Kernel))))
    for (Use &U :
         isa<CallInst>(I) ? cast<CallInst>(I)->args() : I->operands()) {
      Type *Ty = U->getType();
      // A pointer that is data, and no device address, is not compared with
      // one.
      if (!isHostAddress(*U) && (!isForeign(*U, Kernel) || Ty->isPointerTy()))
        continue;
      Value *&Own = Decoded[U];
      if (!Own && Ty->isVectorTy()) {
        Value *Lane = Host.CreateFreeze(cast<Constant>(U)->getSplatValue());
        Own = Inside.CreateVectorSplat(cast<VectorType>(Ty)->getElementCount(),
                                       Lane);
      } else if (!Own) {
        Own = fromBits(Inside, Host.CreateFreeze(toBits(Host, U)), Ty);
      }
      U.set(Own);
    }
}

void KernelBuilder::launch(const Twine &Kind, DeviceModule::BlockShape Block,
                           ArrayRef<Value *> Extents,
                           function_ref<void()> Body) {
  IRBuilder<> &B = E.B;
  Function &Draft =
      emitDraft(E, E.R.SymbolName + "." + Kind, B.getVoidTy(), [&] {
        Body();
        B.CreateRetVoid();
      });
  keepOnlyLocations(Draft);
  matchHostArithmetic(Draft, HostFuses);
  hoistUniformValues(Draft, B);
  passAsBits(Draft, B);
  Values Arguments;
  Function &Kernel = bindCaptures(Draft, Arguments);

  Value *Packed = E.stackSlot(ArrayType::get(B.getInt64Ty(), Arguments.size()));
  for (auto [N, Argument] : enumerate(Arguments))
    B.CreateStore(toBits(B, Argument),
                  B.CreateConstGEP1_64(B.getInt64Ty(), Packed, N));
  Values Grid(Extents);
  Grid.resize(3, E.constant(1));
  E.call("weft_rt_launch", B.getVoidTy(),
         {Run, E.constant(Device.add(Kernel, Block)), Grid[0], Grid[1], Grid[2],
          Packed, E.constant(int64_t(Arguments.size()))});
}

Value *KernelBuilder::query(KernelOp Op, unsigned Axis) {
  return E.B.CreateZExt(emitKernelOp(E.B, Op, E.B.getInt32(Axis)),
                        E.B.getInt64Ty());
}

Value *KernelBuilder::shuffleDown(Value *V, Value *Distance) {
  IRBuilder<> &B = E.B;
  Value *Lanes = B.CreateTrunc(Distance, B.getInt32Ty());
  Value *Bits = toBits(B, V), *Result = E.constant(0);
  uint64_t Width = E.module().getDataLayout().getTypeSizeInBits(V->getType());
  for (uint64_t Shift = 0; Shift < Width; Shift += 32) {
    Value *Half = B.CreateTrunc(B.CreateLShr(Bits, Shift), B.getInt32Ty());
    Half = emitKernelOp(B, KernelOp::ShuffleDown, {Half, Lanes});
    Result = B.CreateOr(B.CreateShl(B.CreateZExt(Half, B.getInt64Ty()), Shift),
                        Result);
  }
  return fromBits(B, Result, V->getType());
}

Value *KernelBuilder::sharedArray(Type *Element, uint64_t Count) {
  Type *Ty = ArrayType::get(Element, Count);
  auto *Array = new GlobalVariable(
      E.module(), Ty, /*isConstant=*/false, GlobalValue::InternalLinkage,
      PoisonValue::get(Ty), "weft.shared", nullptr, GlobalValue::NotThreadLocal,
      SharedAddressSpace);
  Array->setAlignment(Align(16));
  return Array;
}

void KernelBuilder::forEachPoint(ArrayRef<Value *> Extents, bool ByBlock,
                                 PointBody Each) {
  Values Point(Extents.size());
  std::function<void(unsigned)> Enter = [&](unsigned Left) {
    if (Left == 0)
      return Each(Point);
    unsigned Axis = Left - 1;
    Value *First = query(KernelOp::BlockId, Axis),
          *Step = query(KernelOp::GridSize, Axis);
    if (!ByBlock) {
      Value *Threads = query(KernelOp::BlockSize, Axis);
      First = E.multiply(First, Threads);
      First = E.add(First, query(KernelOp::ThreadId, Axis));
      Step = E.multiply(Step, Threads);
    }
    E.forRange(First, Extents[Axis], Step, LoopHint::Final, [&](Value *Index) {
      Point[Axis] = Index;
      Enter(Axis);
    });
  };
  Enter(Extents.size());
}
