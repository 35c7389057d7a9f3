//===- Residency.cpp - Keeps data on a device between regions -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (t...) {                    for (t...) {
//     offload(a, b);                  offload(a, b);
//     write_back();           =>      host_overwrite(&b[0], 8);
//     b[0] = t;                       b[0] = t;
//     step(b, a);                     step.resident(b, a);
//   }                               }
//   print(a);                       write_back();
//                                   print(a);
//
// A single access tells the runtime its bytes. A host loop or a call that only
// reads gets all changes, and the device keeps its copy. Any other loop or
// call, and any synchronisation, gets a full write-back. A callee that offloads
// is replaced by a copy that neither expects nor leaves data at home.
//
//===----------------------------------------------------------------------===//

#include "weft/Offload/Residency.h"

#include "weft/CodeGen/Lowering.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <deque>

using namespace llvm;
using namespace weft;

/// Marks a function that this pass has changed or made.
static constexpr StringLiteral DoneAttribute = "weft-resident";
static constexpr StringLiteral ReadFunction = "weft_rt_host_read",
                               OverwriteFunction = "weft_rt_host_overwrite";

Value *weft::emitRuntimeFlag(IRBuilderBase &B, StringRef Name) {
  Module &M = *B.GetInsertBlock()->getModule();
  LoadInst *Flag =
      B.CreateLoad(B.getInt64Ty(), M.getOrInsertGlobal(Name, B.getInt64Ty()));
  Flag->setAtomic(AtomicOrdering::Monotonic);
  return B.CreateIsNotNull(Flag);
}

static bool isWriteBack(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == WriteBackFunction;
}

/// A callee that promises not to capture a pointer may still offload through
/// it.
static bool mayBeSeenByCallee(const Value &Local) {
  struct Tracker : CaptureTracker {
    void tooManyUses() override { IsSeen = true; }
    bool shouldExplore(const Use *U) override {
      IsSeen |=
          isa<CallBase>(U->getUser()) && !isa<IntrinsicInst>(U->getUser());
      return !IsSeen;
    }
    Action captured(const Use * /*U*/, UseCaptureInfo /*Info*/) override {
      IsSeen = true;
      return Stop;
    }
    bool IsSeen = false;
  } Uses;
  PointerMayBeCaptured(&Local, &Uses);
  return Uses.IsSeen;
}

/// Whether \p Call changes nothing of which a device may have a copy. LLVM
/// cannot tell for Weft's own code, which calls the runtime.
static bool onlyReads(const CallBase &Call, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 2;
  const Function *Callee = Call.getCalledFunction();
  if ((Call.onlyReadsMemory() && Call.doesNotThrow()) ||
      (Callee && Callee->hasFnAttribute(ReadOnlyAttribute)))
    return true;
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
      Depth == MaxDepth)
    return false;
  return all_of(instructions(*Callee), [&](const Instruction &I) {
    if (const auto *Inner = dyn_cast<CallBase>(&I))
      return I.isLifetimeStartOrEnd() ||
             isa<AssumeInst, NoAliasScopeDeclInst>(I) ||
             onlyReads(*Inner, Depth + 1);
    if (const auto *Store = dyn_cast<StoreInst>(&I))
      return Store->isSimple() &&
             isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()));
    return !I.mayWriteToMemory();
  });
}

namespace {
/// A call of the runtime that must come before an instruction.
struct Notice {
  Instruction *Before;
  StringRef Function;
  Value *Begin = nullptr, *Bytes = nullptr;

  static Notice readOfAll(Instruction &I) {
    IRBuilder<> B(I.getContext());
    return {&I, ReadFunction, ConstantPointerNull::get(B.getPtrTy()),
            B.getInt64(INT64_MAX)};
  }
};

/// The functions that offload, or call one that does, and their copies.
class Offloaders {
public:
  explicit Offloaders(Function &WriteBack);

  bool canBeResident(const CallBase &Call) const;
  Function &residentCopy(Function &F);

  SetVector<Function *> All;
  std::vector<Function *> Copies;

private:
  DenseMap<const Function *, Function *> CopyOf;
};

class FunctionResidency {
public:
  FunctionResidency(Function &F, Offloaders &Others,
                    const TargetLibraryInfo &TLI, bool IsCopy)
      : F(F), Others(Others), TLI(TLI), IsCopy(IsCopy), DT(F), LI(DT) {}

  /// Changes nothing.
  void plan();
  /// Whether data would stay on the device from one region to another, or until
  /// its life ends.
  bool gains() const { return Gains; }
  ArrayRef<CallBase *> offloadingCalls() const { return Calls; }
  void apply();

private:
  bool isPrivate(const Value *Pointer);
  void notice(Instruction &I, StringRef Function, Value *Begin, Value *Bytes);
  bool noticeDeath(Instruction &I, Value *Object);
  bool noticeCall(CallBase &Call);
  bool noticeAccesses(Instruction &I);
  const Loop *hostLoopAround(const BasicBlock &BB) const;
  bool walk(BasicBlock &BB, bool IsHeld);

  Function &F;
  Offloaders &Others;
  const TargetLibraryInfo &TLI;
  bool IsCopy;
  DominatorTree DT;
  LoopInfo LI;
  SmallPtrSet<const Loop *, 8> OffloadingLoops;
  DenseMap<const Value *, bool> Escapes;
  SmallVector<CallBase *> Calls;
  std::vector<Notice> Notices;
  /// Host loops that need one notice in front, that they may read anything.
  SmallPtrSet<const Loop *, 8> ReadingLoops;
  /// The ways into those, and into host loops that need a write-back.
  SetVector<std::pair<BasicBlock *, BasicBlock *>> Edges;
  bool Gains = false;
};
} // namespace

Offloaders::Offloaders(Function &WriteBack) {
  auto AddCallers = [&](Function &Callee) {
    for (User *U : Callee.users())
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && Call->getCalledFunction() == &Callee) {
        Function &Caller = *Call->getFunction();
        if (!Caller.hasOptNone() && !Caller.hasFnAttribute(DoneAttribute) &&
            !Caller.callsFunctionThatReturnsTwice() &&
            !Caller.isPresplitCoroutine() &&
            none_of(Caller, std::mem_fn(&BasicBlock::hasAddressTaken)))
          All.insert(&Caller);
      }
  };
  AddCallers(WriteBack);
  for (size_t N = 0; N < All.size(); ++N)
    AddCallers(*All[N]);
}

bool Offloaders::canBeResident(const CallBase &Call) const {
  Function *Callee = Call.getCalledFunction();
  // Passing by value reads memory in the caller.
  return All.contains(Callee) && !Callee->isInterposable() &&
         !Call.hasByValArgument() && !Call.isMustTailCall();
}

Function &Offloaders::residentCopy(Function &F) {
  Function *&Copy = CopyOf[&F];
  if (!Copy) {
    ValueToValueMapTy Values;
    Copy = CloneFunction(&F, Values);
    Copy->setName(F.getName() + ".resident");
    Copy->setLinkage(GlobalValue::InternalLinkage);
    Copy->setComdat(nullptr);
    Copies.push_back(Copy);
  }
  return *Copy;
}

/// Whether no region can have changed what \p Pointer points to, or copied it.
bool FunctionResidency::isPrivate(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer);
  if (const auto *Global = dyn_cast<GlobalVariable>(Object))
    return Global->isConstant() || Global->getName().starts_with("weft_rt_");
  if (!isa<AllocaInst>(Object))
    return false;
  auto [It, IsNew] = Escapes.try_emplace(Object);
  if (IsNew)
    It->second = mayBeSeenByCallee(*Object);
  return !It->second;
}

void FunctionResidency::notice(Instruction &I, StringRef Function, Value *Begin,
                               Value *Bytes) {
  if (!isPrivate(Begin))
    Notices.push_back({&I, Function, Begin, Bytes});
}

/// What the device holds of an object whose life ends need not come home.
bool FunctionResidency::noticeDeath(Instruction &I, Value *Object) {
  Value *Bytes = nullptr;
  // The size is zero from in front of an object, where its header may be.
  if (uint64_t Size;
      getObjectSize(Object, Size, F.getDataLayout(), &TLI) && Size != 0)
    Bytes = ConstantInt::get(Type::getInt64Ty(F.getContext()), Size);
  else if (auto *Call = dyn_cast<CallBase>(Object);
           Call && isAllocationFn(Call, &TLI))
    if (Attribute Size = Call->getFnAttr(Attribute::AllocSize);
        Size.isValid() && !Size.getAllocSizeArgs().second)
      Bytes = Call->getArgOperand(Size.getAllocSizeArgs().first);
  if (Bytes)
    notice(I, OverwriteFunction, Object, Bytes);
  Gains |= Bytes && !isa<ReturnInst>(I) && !isPrivate(Object);
  return Bytes || isPrivate(Object);
}

bool FunctionResidency::noticeCall(CallBase &Call) {
  // Nothing may come between it and the return.
  if (Call.isMustTailCall())
    return false;
  if (auto *Block = dyn_cast<MemIntrinsic>(&Call);
      Block && !Block->isVolatile()) {
    if (auto *Copy = dyn_cast<MemTransferInst>(Block))
      notice(Call, ReadFunction, Copy->getSource(), Copy->getLength());
    notice(Call, OverwriteFunction, Block->getDest(), Block->getLength());
    return true;
  }
  if (Call.getIntrinsicID() == Intrinsic::lifetime_end)
    return noticeDeath(Call, Call.getArgOperand(0));
  if (Value *Freed = getFreedOperand(&Call, &TLI);
      Freed && !getReallocatedOperand(&Call))
    return noticeDeath(Call, Freed);
  if (Call.isLifetimeStartOrEnd() ||
      isa<AssumeInst, NoAliasScopeDeclInst>(Call))
    return true;
  if (!Call.doesNotAccessMemory() && onlyReads(Call)) {
    Notices.push_back(Notice::readOfAll(Call));
    return true;
  }

  // A call that may not return could leave by exit() or longjmp(). New memory
  // with contents may lie in what a device holds past the end of an array.
  MemoryEffects Effects = Call.getMemoryEffects()
                              .getWithoutLoc(IRMemLocation::InaccessibleMem)
                              .getWithoutLoc(IRMemLocation::ErrnoMem);
  Constant *Fresh =
      getInitialValueOfAllocation(&Call, &TLI, Type::getInt8Ty(F.getContext()));
  bool MayBringData =
      isModSet(
          Call.getMemoryEffects().getModRef(IRMemLocation::InaccessibleMem)) &&
      !Call.getType()->isVoidTy() && !Call.getType()->isFloatingPointTy() &&
      !isa_and_present<UndefValue>(Fresh);
  return Effects.doesNotAccessMemory() && Call.willReturn() &&
         Call.doesNotThrow() && !MayBringData;
}

/// Returns false if \p I needs all data to be at home.
bool FunctionResidency::noticeAccesses(Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I))
    return noticeCall(*Call);
  if (isa<ReturnInst>(I))
    return IsCopy &&
           all_of(instructions(F),
                  [&](Instruction &Own) {
                    // One in a loop stands for many arrays.
                    auto *Local = dyn_cast<AllocaInst>(&Own);
                    return !Local || (Local->getParent()->isEntryBlock()
                                          ? noticeDeath(I, Local)
                                          : isPrivate(Local));
                  }) &&
           none_of(F.args(), std::mem_fn(&Argument::hasByValAttr));
  Value *Pointer = getLoadStorePointerOperand(&I);
  if (!Pointer)
    return !I.mayReadOrWriteMemory() && !isa<ResumeInst>(I);
  if (isPrivate(Pointer))
    return true;
  TypeSize Size = F.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
  if (I.isVolatile() || I.isAtomic() || Size.isScalable() ||
      getLoadStoreAddressSpace(&I) != 0)
    return false;
  notice(I, isa<LoadInst>(I) ? ReadFunction : OverwriteFunction, Pointer,
         ConstantInt::get(Type::getInt64Ty(F.getContext()), Size));
  return true;
}

/// The outermost loop around \p BB that offloads nothing.
const Loop *FunctionResidency::hostLoopAround(const BasicBlock &BB) const {
  const Loop *Found = nullptr;
  for (const Loop *L = LI.getLoopFor(&BB); L && !OffloadingLoops.contains(L);
       L = L->getParentLoop())
    Found = L;
  return Found;
}

/// Returns whether the device may hold data at the end of \p BB.
bool FunctionResidency::walk(BasicBlock &BB, bool IsHeld) {
  if (ReadingLoops.contains(hostLoopAround(BB)))
    return IsHeld;
  for (Instruction &I : BB) {
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (isWriteBack(I) || (Call && Others.canBeResident(*Call))) {
      Gains |= IsHeld && !isWriteBack(I);
      IsHeld = true;
    } else if (Callee && Callee->hasFnAttribute(OffloadAttribute)) {
      Gains |= IsHeld;
    } else if (IsHeld && !noticeAccesses(I)) {
      Notices.push_back({&I, WriteBackFunction});
      IsHeld = false;
    }
  }
  return IsHeld;
}

void FunctionResidency::plan() {
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && (isWriteBack(I) || Others.canBeResident(*Call))) {
      Calls.push_back(Call);
      for (const Loop *L = LI.getLoopFor(I.getParent()); L;
           L = L->getParentLoop())
        OffloadingLoops.insert(L);
    }

  // Find the blocks that may start with data held. A host loop that writes
  // memory never does: it gets one write-back in front instead of notices.
  SetVector<BasicBlock *> Held;
  auto Touches = [&](const Loop &L) {
    size_t Before = Notices.size();
    for (BasicBlock *BB : L.blocks())
      walk(*BB, /*IsHeld=*/true);
    ArrayRef<Notice> Own = ArrayRef(Notices).drop_front(Before);
    if (!Own.empty() &&
        all_of(Own,
               [](const Notice &N) { return N.Function == ReadFunction; }) &&
        all_of(predecessors(L.getHeader()), [](const BasicBlock *From) {
          return isa<BranchInst>(From->getTerminator());
        }))
      ReadingLoops.insert(&L);
    return !Own.empty() || ReadingLoops.contains(&L);
  };
  auto Propagate = [&](BasicBlock &BB, bool IsHeld) {
    if (!walk(BB, IsHeld))
      return;
    for (BasicBlock *Next : successors(&BB)) {
      const Loop *L = hostLoopAround(*Next);
      bool NeedsNotice = L && !L->contains(&BB) &&
                         isa<BranchInst>(BB.getTerminator()) && Touches(*L);
      if (NeedsNotice)
        Edges.insert({&BB, Next});
      if (!NeedsNotice || ReadingLoops.contains(L))
        Held.insert(Next);
    }
  };
  if (IsCopy)
    Held.insert(&F.getEntryBlock());
  for (BasicBlock &BB : F)
    Propagate(BB, /*IsHeld=*/false);
  for (size_t N = 0; N < Held.size(); ++N)
    Propagate(*Held[N], /*IsHeld=*/true);

  Notices.clear();
  for (BasicBlock &BB : F)
    walk(BB, Held.contains(&BB));
}

void FunctionResidency::apply() {
  for (auto [From, To] : Edges) {
    Instruction &Way = SplitBlockPredecessors(To, From, ".home")->back();
    Notices.push_back(ReadingLoops.contains(hostLoopAround(*To))
                          ? Notice::readOfAll(Way)
                          : Notice{&Way, WriteBackFunction});
  }
  for (const Notice &N : Notices) {
    IRBuilder<> B(N.Before);
    Value *MayHold = emitRuntimeFlag(B, "weft_rt_holders");
    B.SetInsertPoint(
        SplitBlockAndInsertIfThen(MayHold, N.Before, /*Unreachable=*/false));
    SmallVector<Value *, 2> Arguments;
    if (N.Begin)
      Arguments = {N.Begin, B.CreateZExtOrTrunc(N.Bytes, B.getInt64Ty())};
    auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
    B.CreateCall(
         F.getParent()->getOrInsertFunction(
             N.Function, FunctionType::get(B.getVoidTy(), Types, false)),
         Arguments)
        ->setDoesNotThrow();
  }
  for (CallBase *Call : Calls)
    if (isWriteBack(*Call))
      Call->eraseFromParent();
    else
      Call->setCalledFunction(&Others.residentCopy(*Call->getCalledFunction()));
  F.addFnAttr(DoneAttribute);
}

PreservedAnalyses ResidencyPass::run(Module &M, ModuleAnalysisManager &MAM) {
  Function *WriteBack = M.getFunction(WriteBackFunction);
  if (!WriteBack)
    return PreservedAnalyses::all();
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Offloaders Found(*WriteBack);
  std::deque<FunctionResidency> Planned;
  auto Plan = [&](Function &F, bool IsCopy) {
    FunctionResidency &Own = Planned.emplace_back(
        F, Found, FAM.getResult<TargetLibraryAnalysis>(F), IsCopy);
    Own.plan();
    if (!IsCopy && !Own.gains())
      return Planned.pop_back();
    // Copies are taken before any function changes.
    for (CallBase *Call : Own.offloadingCalls())
      if (!isWriteBack(*Call))
        Found.residentCopy(*Call->getCalledFunction());
  };
  for (Function *F : Found.All)
    Plan(*F, /*IsCopy=*/false);
  for (size_t N = 0; N < Found.Copies.size(); ++N)
    Plan(*Found.Copies[N], /*IsCopy=*/true);
  for (FunctionResidency &Own : Planned)
    Own.apply();
  return Planned.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}
