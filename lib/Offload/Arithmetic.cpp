//===- Arithmetic.cpp - Makes a device round as the host does -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Refusal.h"
#include "weft/CodeGen/Accumulators.h"
#include "weft/Offload/DeviceModule.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

static Value *expand(CallInst &Call, bool HostFuses) {
  IRBuilder<> B(&Call);
  Intrinsic::ID Id = Call.getIntrinsicID();
  Values Of(Call.args());
  if (Id == Intrinsic::fmuladd) {
    B.setFastMathFlags(Call.getFastMathFlags());
    // LLVM rounds a product of constants on its own.
    return HostFuses && !(isa<Constant>(Of[0]) && isa<Constant>(Of[1]))
               ? B.CreateFMA(Of[0], Of[1], Of[2])
               : B.CreateFAdd(B.CreateFMul(Of[0], Of[1]), Of[2]);
  }
  if ((Id != Intrinsic::minnum && Id != Intrinsic::maxnum) ||
      Call.hasNoSignedZeros())
    return nullptr;
  return B.CreateSelect(returnsSecond(B, Id, Of[0], Of[1]), Of[1], Of[0]);
}

void weft::matchHostArithmetic(Function &Kernel, bool HostFuses) {
  for (Instruction *I :
       SmallVector<Instruction *>(make_pointer_range(instructions(Kernel)))) {
    if (!isa<FPMathOperator>(I))
      continue;
    // Each back end would pick an order of its own.
    I->setHasAllowReassoc(false);
    I->setHasAllowContract(HostFuses && I->hasAllowContract());
    auto *Call = dyn_cast<CallInst>(I);
    if (Call && !isa<IntrinsicInst>(Call))
      Call->setDoesNotAccessMemory();
    if (Value *Expanded = Call ? expand(*Call, HostFuses) : nullptr) {
      Call->replaceAllUsesWith(Expanded);
      Call->eraseFromParent();
    }
  }
}

/// Whether IEEE 754 leaves one result for \p E.
static bool isExact(const Expr &E) {
  const auto *Call = dyn_cast<CallInst>(E.Origin);
  if (!Call)
    return cast<Instruction>(E.Origin)->getOpcode() != Instruction::FRem;
  return hasVectorForm(E) || !Call->getType()->isFloatingPointTy() ||
         is_contained({Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
                       Intrinsic::maximum, Intrinsic::round,
                       Intrinsic::roundeven},
                      Call->getIntrinsicID());
}

/// \p I as a node without operands.
static Expr asNode(const Instruction &I) {
  return {Expr::Operation, I.getType(), const_cast<Instruction *>(&I), {},
          nullptr,         {}};
}

bool weft::callsSquareRoot(const Instruction &I) {
  return isSquareRoot(asNode(I));
}

void weft::dropErrno(CallInst &SquareRoot) {
  IRBuilder<> B(&SquareRoot);
  SquareRoot.replaceAllUsesWith(B.CreateUnaryIntrinsic(
      Intrinsic::sqrt, SquareRoot.getArgOperand(0), &SquareRoot));
  SquareRoot.eraseFromParent();
}

bool weft::mayDifferOnDevice(const Instruction &I) {
  if (!isa<FPMathOperator>(I) || isa<PHINode, SelectInst>(I))
    return false;
  return !isExact(asNode(I)) || I.hasAllowReassoc() || I.hasApproxFunc() ||
         I.hasAllowReciprocal() ||
         (I.hasAllowContract() && I.getOpcode() == Instruction::FMul);
}

static Error checkType(Type *Ty, const Tasklet &T) {
  if (Ty->isFloatTy() || Ty->isDoubleTy() || Ty->isPointerTy() ||
      (Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64))
    return Error::success();
  std::string Name;
  raw_string_ostream(Name) << *Ty;
  return make_error<Refusal>(Reason::NotOnDevice, T.Location,
                             "kernels do not compute in the type " + Name);
}

static Error checkNode(const Expr &E, const Tasklet &T,
                       const DeviceOptions &Opts) {
  if (Error Problem = checkType(E.Ty, T))
    return Problem;
  if (E.K != Expr::Operation || isSquareRoot(E))
    return Error::success();
  const auto &I = *cast<Instruction>(E.Origin);
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!isExact(E) && !Opts.DeviceMath &&
      !(I.hasApproxFunc() && !I.mayWriteToMemory())) {
    StringRef Name = Callee ? Callee->getName() : "fmod";
    Name.consume_front("llvm.");
    return refuse(Reason::DeviceMath, &I, Name.split('.').first.str());
  }
  if (Callee ? Callee->getIntrinsicID() != Intrinsic::fmuladd : !isExact(E))
    if (Error Problem = Callee ? checkDeviceFunction(*Callee, Opts)
                               : checkMathLibraries(Opts))
      return refuse(Reason::NotOnDevice, &I, toString(std::move(Problem)));
  return Error::success();
}

/// Each instruction that computes or stores is a node, and so are its operands.
static void forEachNode(const OpaqueBody &Body,
                        function_ref<void(const Expr &)> Visit) {
  for (const BasicBlock *BB : Body.Blocks)
    for (const Instruction &I : *BB) {
      if (Body.Invariants.count(&I) ||
          (I.getType()->isVoidTy() && !isa<StoreInst>(I)))
        continue;
      std::deque<Expr> Operands;
      Expr Node = asNode(I);
      for (Value *Operand : I.operands()) {
        Expr &Input = Operands.emplace_back();
        Input.Ty = Operand->getType();
        Visit(*Node.Operands.emplace_back(&Input));
      }
      if (isa<LoadInst, PHINode>(I))
        Node.K = Expr::Read;
      if (!isa<StoreInst>(I))
        Visit(Node);
    }
}

/// Calls \p Visit with each node of \p R's tasklets.
static void
forEachNode(const Region &R,
            function_ref<void(const Expr &, const Tasklet &)> Visit) {
  for (const Tasklet *T : R.allTasklets()) {
    auto VisitOwn = [&](const Expr &E) { Visit(E, *T); };
    if (T->Opaque)
      ::forEachNode(*T->Opaque, VisitOwn);
    for (const Expr *Root : {T->Mask, T->Value})
      forEachNode(Root, VisitOwn);
  }
}

static bool computesInFloatingPoint(const Expr &E) {
  return E.K == Expr::Operation && !isa<SelectInst>(E.Origin) &&
         (E.Ty->isFloatingPointTy() || any_of(E.Operands, [](const Expr *X) {
            return X->Ty->isFloatingPointTy();
          }));
}

Error weft::checkArithmetic(const Region &R, const DeviceOptions &Opts) {
  const Module &M = *R.Nest.getHeader()->getModule();
  for (StringRef Reader : {"fetestexcept", "fegetexceptflag"})
    if (M.getFunction(Reader))
      return refuse(Reason::NotOnDevice, nullptr,
                    "this file calls " + Reader.str() +
                        ", and devices raise no floating-point flags");
  std::optional<Refusal> First;
  ::forEachNode(R, [&](const Expr &E, const Tasklet &T) {
    if (!First)
      if (Error Problem = checkNode(E, T, Opts))
        First = takeRefusal(std::move(Problem));
  });
  return First ? make_error<Refusal>(*First) : Error::success();
}

bool weft::ignoresFlushing(const Region &R) {
  bool Computes = false, IsLax = false, MaySteer = false;
  ::forEachNode(R, [&](const Expr &E, const Tasklet &T) {
    if (!computesInFloatingPoint(E))
      return;
    Computes = true;
    const auto *Operation = dyn_cast<FPMathOperator>(E.Origin);
    IsLax |=
        Operation && Operation->hasApproxFunc() && Operation->hasAllowReassoc();
    // A kernel must take the same branches as the scan on the host.
    MaySteer |= T.Opaque && !E.Ty->isFloatingPointTy() &&
                !mayDifferOnDevice(*cast<Instruction>(E.Origin));
  });
  return !Computes || (IsLax && !MaySteer);
}
