//===- Screen.cpp - Cheap reasons to leave a nest alone -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Screen.h"
#include "weft/Analysis/SourceNames.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/LocalAllocations.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Refusal.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

static constexpr unsigned MaxInstructions = 4000, MaxDepth = 10;
static constexpr StringLiteral NoUnrollHint = "llvm.loop.unroll.disable";

/// LLVM knows erf, and not its complement.
static bool isErfc(const CallBase &Call, const TargetLibraryInfo &TLI) {
  const Function &Callee = *Call.getCalledFunction();
  Type *Ty = Call.getType();
  return !Call.isNoBuiltin() && TLI.has(LibFunc_erf) &&
         Callee.getName() == (Ty->isFloatTy() ? "erfcf" : "erfc") &&
         (Ty->isFloatTy() || Ty->isDoubleTy()) && Call.arg_size() == 1 &&
         Call.getArgOperand(0)->getType() == Ty;
}

static bool isMathFunction(const CallBase &Call, const TargetLibraryInfo &TLI) {
  // A program may have a function of its own by such a name.
  if (!Call.getCalledFunction()->isDeclarationForLinker())
    return false;
  if (isErfc(Call, TLI))
    return true;
  LibFunc Func;
  // lgamma also writes signgam.
  return TLI.getLibFunc(Call, Func) && TLI.has(Func) &&
         Call.getType()->isFloatingPointTy() &&
         none_of(
             Call.args(),
             [](const Use &Arg) { return Arg->getType()->isPointerTy(); }) &&
         !Call.getCalledFunction()->getName().contains("lgamma");
}

CallKind weft::classifyCall(const CallBase &Call,
                            const TargetLibraryInfo &TLI) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::assume:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::pseudoprobe:
    return CallKind::Hint;
  default:
    break;
  }
  if (!isa<CallInst>(Call) || !Call.getCalledFunction() ||
      Call.isConvergent() || Call.hasOperandBundles())
    return CallKind::Unknown;
  if (isMathFunction(Call, TLI))
    return Call.doesNotAccessMemory() ? CallKind::Pure : CallKind::SetsErrno;
  // Any other function that claims to be const may still depend on its thread,
  // as __errno_location and pthread_self do.
  bool IsPure = isa<IntrinsicInst>(Call) && Call.doesNotAccessMemory() &&
                !Call.mayHaveSideEffects();
  return IsPure ? CallKind::Pure : CallKind::Unknown;
}

bool weft::isModelled(const Instruction &I, const TargetLibraryInfo &TLI) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return classifyCall(*Call, TLI) != CallKind::Unknown;
  if (isa<LoadInst, StoreInst>(I))
    return !I.isVolatile() && !I.isAtomic();
  return !I.mayReadOrWriteMemory() && !isa<IndirectBrInst>(I);
}

static SmallVector<StringRef> hintsOf(const Loop &L) {
  SmallVector<StringRef> Names;
  if (const MDNode *Id = L.getLoopID())
    for (const MDOperand &Operand : drop_begin(Id->operands()))
      if (const auto *Hint = dyn_cast<MDNode>(Operand);
          Hint && Hint->getNumOperands() > 0)
        if (const auto *Name = dyn_cast_or_null<MDString>(Hint->getOperand(0)))
          Names.push_back(Name->getString());
  return Names;
}

static Error screenPragmas(const Loop &L) {
  for (StringRef Hint : hintsOf(L)) {
    // clang adds that one to every loop at -O1; see forbidsUnrolling().
    if (Hint == NoUnrollHint || !Hint.consume_front("llvm.loop."))
      continue;
    StringRef Family = Hint.split('.').first;
    if (is_contained({"vectorize", "interleave", "unroll", "unroll_and_jam",
                      "distribute", "pipeline", "disable_nonforced"},
                     Family))
      return make_error<Refusal>(Reason::LoopPragma, L.getStartLoc(),
                                 Family.str());
  }
  return Error::success();
}

bool weft::forbidsUnrolling(const Loop &Nest) {
  return any_of(Nest.getLoopsInPreorder(), [](const Loop *L) {
    return is_contained(hintsOf(*L), NoUnrollHint);
  });
}

static Error refuseInstruction(const Instruction &I) {
  if (I.isVolatile() || I.isAtomic())
    return refuse(Reason::VolatileOrAtomic, &I);
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return refuse(Reason::UnsupportedOperation, &I, I.getOpcodeName());
  const Function *Callee = Call->getCalledFunction();
  if (Call->isInlineAsm())
    return refuse(Reason::UnsupportedOperation, &I, "inline assembly");
  if (Callee && Callee->isIntrinsic())
    return refuse(Reason::UnsupportedOperation, &I,
                  Intrinsic::getBaseName(Callee->getIntrinsicID()).str());
  return refuse(Reason::UnknownCall, &I,
                Callee ? "'" + sourceNameOf(*Callee) + "'"
                       : "a function pointer");
}

Error weft::screenContents(const Loop &Nest, const TargetLibraryInfo &TLI,
                           function_ref<bool(const CallBase &)> WillBeInlined) {
  for (const Loop *L : Nest.getLoopsInPreorder()) {
    if (Error E = screenPragmas(*L))
      return E;
    if (L->getLoopDepth() - Nest.getLoopDepth() >= MaxDepth)
      return refuse(Reason::TooLarge, nullptr,
                    std::to_string(MaxDepth) + " nested loops");
  }
  unsigned Size = 0;
  for (const BasicBlock *BB : Nest.blocks())
    for (const Instruction &I : *BB) {
      if (++Size > MaxInstructions)
        return refuse(Reason::TooLarge, nullptr,
                      std::to_string(MaxInstructions) + " instructions");
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!isModelled(I, TLI) && !managesLocalArray(I, Nest, TLI) &&
          !(Call && WillBeInlined(*Call)))
        return refuseInstruction(I);
    }
  return Error::success();
}

/// Whether \p Nest may boil much down to a few values, in any order.
static bool mayReduce(const Loop &Nest) {
  auto IsFree = [](const Instruction &I) {
    return !isSumStep(I) || I.hasAllowReassoc();
  };
  bool Carries = false, HasOrder = false;
  for (const Loop *L : Nest.getLoopsInPreorder())
    for (const PHINode &Phi : L->getHeader()->phis())
      for (const User *U : Phi.users()) {
        const auto &I = *cast<Instruction>(U);
        Carries |=
            L == &Nest && !Nest.contains(&I) && !Phi.getType()->isPointerTy();
        HasOrder |= L == &Nest && Nest.contains(&I) && !IsFree(I);
      }
  // These may have enough work to compute the terms apart.
  bool HasSlowTerms =
      !Nest.isInnermost() || any_of(Nest.blocks(), [](const BasicBlock *BB) {
        return any_of(*BB, isSlowOperation);
      });
  return Nest.getExitingBlock() &&
         (Carries || !Nest.isLoopExiting(Nest.getHeader())) &&
         (!HasOrder || HasSlowTerms);
}

/// Whether \p Access goes through an array of indices, as a gather does.
static bool isIndirect(const Instruction &Access, const Loop &Nest) {
  const auto *Address =
      dyn_cast_or_null<GetElementPtrInst>(getLoadStorePointerOperand(&Access));
  return Address && any_of(Address->indices(), [&](const Value *Index) {
           if (const auto *Widened = dyn_cast<CastInst>(Index))
             Index = Widened->getOperand(0);
           return isa<LoadInst>(Index) && !Nest.isLoopInvariant(Index);
         });
}

Error weft::screenWork(const Loop &Nest, const TargetLibraryInfo &TLI,
                       bool TakeAnything) {
  bool Writes = false, Computes = TakeAnything || !Nest.isInnermost();
  for (const BasicBlock *BB : Nest.blocks())
    for (const Instruction &I : *BB) {
      if (!isModelled(I, TLI))
        return Error::success();
      Computes |= isIndirect(I, Nest);
      if (const auto *Store = dyn_cast<StoreInst>(&I)) {
        const Value *Stored = Store->getValueOperand();
        Writes = true;
        Computes |= !Nest.isLoopInvariant(Stored) && !isa<LoadInst>(Stored);
      }
    }
  if ((Writes && Computes) || (!Writes && mayReduce(Nest)))
    return Error::success();
  return refuse(Writes ? Reason::FillOrCopy : Reason::NoOutput);
}

Error weft::screenShape(const Loop &L, const DominatorTree &DT) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  erase_if(Exiting, [](const BasicBlock *BB) { return hasColdExit(*BB); });
  if (!L.isLoopSimplifyForm())
    return refuse(Reason::IrregularControl, L.getHeader()->getTerminator());
  if (Exiting.empty())
    return refuse(Reason::UnknownTripCount, L.getLoopLatch()->getTerminator());
  const Instruction *Exit = Exiting.back()->getTerminator();
  if (Exiting.size() > 1 || !isa<BranchInst>(Exit) ||
      !DT.dominates(Exiting.front(), L.getLoopLatch()) ||
      any_of(L.getSubLoops(),
             [&](const Loop *Inner) { return Inner->contains(Exit); }))
    return refuse(Reason::EarlyExit, Exit);
  return Error::success();
}
