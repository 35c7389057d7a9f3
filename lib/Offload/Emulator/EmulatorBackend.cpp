//===- EmulatorBackend.cpp - Kernels as functions of the host -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EmulatorBackend.h"

#include "../NeutralKernels.h"
#include "weft/CodeGen/Lowering.h"
#include "weft/Offload/KernelOps.h"
#include "weft/Runtime/OffloadAbi.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfo.h"

using namespace llvm;
using namespace weft;

namespace {

struct SharedLayout {
  MapVector<GlobalVariable *, uint64_t> Offsets;
  uint64_t Bytes = 0;
};

} // namespace

static SharedLayout layOutSharedMemory(Function &Kernel) {
  const DataLayout &DL = Kernel.getDataLayout();
  SharedLayout Layout;
  for (GlobalVariable *Array : sharedArraysOf(Kernel)) {
    Type *Ty = Array->getValueType();
    uint64_t Offset =
        alignTo(Layout.Bytes,
                std::min(DL.getValueOrABITypeAlignment(Array->getAlign(), Ty),
                         DeviceAlignment));
    Layout.Offsets[Array] = Offset;
    Layout.Bytes = Offset + DL.getTypeAllocSize(Ty);
  }
  return Layout;
}

uint64_t weft::sharedBytesOf(Function &Kernel) {
  return layOutSharedMemory(Kernel).Bytes;
}

static Value *loadField(IRBuilderBase &B, Type *Ty, Value *Base,
                        size_t Offset) {
  return B.CreateLoad(Ty, B.CreateInBoundsPtrAdd(Base, B.getInt64(Offset)));
}

/// The callee is opaque and the call has no metadata, so LLVM must assume that
/// it reads and writes all memory but the thread's own variables.
static Value *callRuntime(IRBuilderBase &B, StringRef Name, CallInst &Op,
                          Value *Self) {
  SmallVector<Value *> Arguments = {Self};
  append_range(Arguments, Op.args());
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  CallInst *Call =
      B.CreateCall(Op.getModule()->getOrInsertFunction(
                       Name, FunctionType::get(Op.getType(), Types, false)),
                   Arguments);
  Call->setDoesNotThrow();
  Call->setConvergent();
  return Call;
}

static Value *lowerOp(IRBuilderBase &B, KernelOp Op, CallInst &Call,
                      Value *Self) {
  auto AlongAxis = [&](size_t Offset) {
    return loadField(B, B.getInt32Ty(), Self,
                     Offset + axisOf(Call) * sizeof(int32_t));
  };
  switch (Op) {
  case KernelOp::ThreadId:
    return AlongAxis(offsetof(WeftThread, ThreadId));
  case KernelOp::BlockId:
    return AlongAxis(offsetof(WeftThread, BlockId));
  case KernelOp::BlockSize:
    return AlongAxis(offsetof(WeftThread, BlockSize));
  case KernelOp::GridSize:
    return AlongAxis(offsetof(WeftThread, GridSize));
  case KernelOp::WavefrontSize:
    return loadField(B, B.getInt32Ty(), Self,
                     offsetof(WeftThread, WavefrontSize));
  case KernelOp::Barrier:
    return callRuntime(B, "weft_rt_emulator_barrier", Call, Self);
  case KernelOp::ShuffleDown:
    return callRuntime(B, "weft_rt_emulator_shuffle", Call, Self);
  }
  llvm_unreachable("every operation is handled");
}

Function &weft::emulateKernel(Function &Kernel) {
  stripDebugInfo(Kernel);
  SharedLayout Layout = layOutSharedMemory(Kernel);
  IRBuilder<> B(Kernel.getContext());
  Function *F = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getPtrTy()}, false),
      GlobalValue::InternalLinkage, Kernel.getName() + ".emulated",
      Kernel.getParent());
  // The others, such as memory effects, need not hold of the new function.
  for (Attribute A : Kernel.getAttributes().getFnAttrs())
    if (A.isStringAttribute() || A.hasAttribute(Attribute::UWTable))
      F->addFnAttr(A);
  F->addFnAttr(GeneratedAttribute);
  F->setDoesNotThrow();
  F->splice(F->begin(), &Kernel);
  // Unrolling as for a GPU would take the host's back end longer than it saves.
  for (BasicBlock &BB : *F)
    if (MDNode *Id = BB.getTerminator()->getMetadata(LLVMContext::MD_loop);
        findOptionMDForLoopID(Id, "llvm.loop.unroll.full"))
      BB.getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);

  Value *Arguments = F->getArg(0), *Self = F->getArg(1);
  B.SetInsertPoint(F->getEntryBlock().begin());
  for (Argument &Arg : Kernel.args())
    Arg.replaceAllUsesWith(loadField(B, Arg.getType(), Arguments,
                                     Arg.getArgNo() * sizeof(int64_t)));
  // On the host, the shared address space is just another name for memory.
  for (auto [Array, Offset] : Layout.Offsets) {
    Value *Shared =
        loadField(B, B.getPtrTy(), Self, offsetof(WeftThread, Shared));
    Array->replaceUsesWithIf(
        B.CreateAddrSpaceCast(
            B.CreateInBoundsPtrAdd(Shared, B.getInt64(Offset)),
            Array->getType()),
        [&](Use &U) {
          auto *I = dyn_cast<Instruction>(U.getUser());
          return I && I->getFunction() == F;
        });
  }
  replaceKernelOps(*F, [&](IRBuilderBase &B, KernelOp Op, CallInst &Call) {
    return lowerOp(B, Op, Call, Self);
  });
  return *F;
}
