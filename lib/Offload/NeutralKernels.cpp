//===- NeutralKernels.cpp - What all back ends start from -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NeutralKernels.h"
#include "LineTables.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace weft;

bool weft::cooperates(const Function &Kernel) {
  return any_of(instructions(Kernel), [](const Instruction &I) {
    std::optional<KernelOp> Op = kernelOpOf(I);
    return Op == KernelOp::Barrier || Op == KernelOp::ShuffleDown;
  });
}

unsigned weft::axisOf(const CallInst &Op) {
  return cast<ConstantInt>(Op.getArgOperand(0))->getZExtValue();
}

void weft::replaceKernelOps(
    Function &Kernel,
    function_ref<Value *(IRBuilderBase &, KernelOp, CallInst &)> Lower) {
  for (Instruction &I : make_early_inc_range(instructions(Kernel)))
    if (std::optional<KernelOp> Op = kernelOpOf(I)) {
      IRBuilder<> B(&I);
      Value *Result = Lower(B, *Op, cast<CallInst>(I));
      if (!I.use_empty())
        I.replaceAllUsesWith(Result);
      I.eraseFromParent();
    }
}

static bool isSharedArray(const Value &V) {
  const auto *Array = dyn_cast<GlobalVariable>(&V);
  return Array && Array->getAddressSpace() == SharedAddressSpace;
}

SmallSetVector<GlobalVariable *, 4> weft::sharedArraysOf(Function &Kernel) {
  SmallSetVector<GlobalVariable *, 4> Arrays;
  for (Instruction &I : instructions(Kernel))
    for (Value *Operand : I.operands())
      if (isSharedArray(*Operand))
        Arrays.insert(cast<GlobalVariable>(Operand));
  return Arrays;
}

/// Of two zeros, minnum and maxnum may return either. GPUs and AArch64 take -0
/// as the smaller; x86 returns the constant, or else the first operand.
static void expandAsOnX86(IntrinsicInst &MinMax) {
  using namespace PatternMatch;
  Value *First = MinMax.getArgOperand(0), *Second = MinMax.getArgOperand(1);
  if (match(Second, m_NonNaN()))
    std::swap(First, Second);
  IRBuilder<> B(&MinMax);
  Value *SecondWins = MinMax.getIntrinsicID() == Intrinsic::minnum
                          ? B.CreateFCmpOLT(Second, First)
                          : B.CreateFCmpOGT(Second, First);
  if (!MinMax.hasNoNaNs())
    SecondWins = B.CreateOr(SecondWins, B.CreateFCmpUNO(First, First));
  MinMax.replaceAllUsesWith(B.CreateSelect(SecondWins, Second, First));
  MinMax.eraseFromParent();
}

static void keepHostResult(Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  Intrinsic::ID ID = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  // With contract, a GPU may use its approximate reciprocal square root.
  if ((I.getOpcode() == Instruction::FDiv || ID == Intrinsic::sqrt) &&
      !I.hasApproxFunc())
    I.setHasAllowContract(false);
  if ((ID == Intrinsic::minnum || ID == Intrinsic::maxnum) &&
      !I.hasNoSignedZeros() && I.getModule()->getTargetTriple().isX86())
    expandAsOnX86(*Call);
}

static void limitAlignment(Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    setLoadStoreAlignment(&I,
                          std::min(getLoadStoreAlignment(&I), DeviceAlignment));
}

void weft::makePortable(Function &Kernel) {
  keepOnlyLocations(Kernel);
  SmallVector<Constant *> SharedArrays;
  for (GlobalVariable &Array : Kernel.getParent()->globals())
    if (isSharedArray(Array))
      SharedArrays.push_back(&Array);
  convertUsersOfConstantsToInstructions(SharedArrays, &Kernel);

  // LLVM would move accesses through a noalias argument across barriers.
  if (cooperates(Kernel))
    for (Argument &Arg : Kernel.args())
      if (!Arg.onlyReadsMemory())
        Arg.removeAttr(Attribute::NoAlias);
  for (Instruction &I : make_early_inc_range(instructions(Kernel))) {
    limitAlignment(I);
    keepHostResult(I);
  }
}

/// Gives \p Target its own version of each global that \p Kernel uses.
static Error copyGlobals(Function &Kernel, Module &Target,
                         ValueToValueMapTy &Map) {
  for (GlobalVariable *Array : sharedArraysOf(Kernel))
    if (!Map.count(Array)) {
      Type *Ty = Array->getValueType();
      auto *Copy = new GlobalVariable(
          Target, Ty, /*isConstant=*/false, GlobalValue::InternalLinkage,
          PoisonValue::get(Ty), "weft_shared_" + Twine(Target.global_size()),
          nullptr, GlobalValue::NotThreadLocal, SharedAddressSpace);
      Copy->setAlignment(Array->getAlign());
      Map[Array] = Copy;
    }
  for (Instruction &I : instructions(Kernel))
    for (Use &Operand : I.operands()) {
      auto *Used = dyn_cast<Constant>(Operand);
      if (!Used || !Used->needsRelocation() || isSharedArray(*Used))
        continue;
      auto *Call = dyn_cast<CallInst>(&I);
      if (!Call || !Call->isCallee(&Operand) || !Call->getCalledFunction())
        return createStringError("a kernel uses an address of the host's");
      Map[Used] =
          Target.getOrInsertFunction(Used->getName(), Call->getFunctionType())
              .getCallee();
    }
  return Error::success();
}

/// The copy's pointer parameters say that they point to device memory.
static void copyKernel(const NeutralKernel &Kernel, Module &Target,
                       ValueToValueMapTy &Map) {
  // Both vendors give it this number.
  constexpr unsigned GlobalAddressSpace = 1;
  LLVMContext &Context = Target.getContext();
  IRBuilder<> B(Context);
  SmallVector<Type *> Parameters;
  for (Type *Ty : Kernel.Body->getFunctionType()->params())
    Parameters.push_back(Ty->isPointerTy() ? B.getPtrTy(GlobalAddressSpace)
                                           : Ty);
  Function *Copy =
      Function::Create(FunctionType::get(B.getVoidTy(), Parameters, false),
                       GlobalValue::ExternalLinkage, Kernel.Symbol, Target);
  Copy->setAttributes(Kernel.Body->getAttributes().removeFnAttributes(Context));

  BasicBlock *Casts = BasicBlock::Create(Context, "", Copy);
  B.SetInsertPoint(Casts);
  for (auto [Old, New] : zip_equal(Kernel.Body->args(), Copy->args()))
    Map[&Old] = B.CreateAddrSpaceCast(&New, Old.getType());
  // Cloning a location would bring all the host's debug information along.
  for (Instruction &I : instructions(*Kernel.Body))
    if (DILocation *At = I.getDebugLoc())
      Map.MD()[At].reset(At);
  SmallVector<ReturnInst *> Returns;
  CloneFunctionBodyInto(*Copy, *Kernel.Body, Map, RF_None, Returns);
  BasicBlock *Entry = Casts->getNextNode();
  Entry->splice(Entry->begin(), Casts);
  Casts->eraseFromParent();

  for (Instruction &I : instructions(*Copy))
    if (auto *Call = dyn_cast<CallInst>(&I))
      Call->setAttributes(Call->getAttributes().removeFnAttributes(Context));
}

Expected<std::unique_ptr<Module>>
weft::extractKernels(ArrayRef<NeutralKernel> Kernels) {
  // The name reaches the images, which must not depend on the build's paths.
  auto Target =
      std::make_unique<Module>("weft", Kernels.front().Body->getContext());
  ValueToValueMapTy Map;
  for (const NeutralKernel &Kernel : Kernels) {
    if (Error E = copyGlobals(*Kernel.Body, *Target, Map))
      return E;
    copyKernel(Kernel, *Target, Map);
  }
  rebuildLineTables(*Target, DICompileUnit::LineTablesOnly);
  return Target;
}
