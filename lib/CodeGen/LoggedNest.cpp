//===- LoggedNest.cpp - The original loops, for WEFT_CHECK ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i = 0; i < n; i++)          for (i = 0; i < n; i++) {
//     a[i] = f(i);             =>      if (!check_store(check, &a[i], 8))
//                                        return false;
//                                      a[i] = f(i);
//                                    }
//
// The copy is of the user's IR and not of the graph, so that it finds the
// mistakes of the lifter too.
//
//===----------------------------------------------------------------------===//

#include "LoggedNest.h"

#include "weft/Analysis/Buffers.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/CodeGen/BodyCopy.h"
#include "weft/Runtime/WatchAbi.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace weft;

namespace {
class LoggedNest {
public:
  LoggedNest(Emitter &E, Value *Check) : E(E), Nest(E.R.Nest), Check(Check) {}

  Value *emit();

private:
  void adoptLocals();
  void reuseHoistedLoads();
  Value *copyOf(Value *Original);
  bool isLocal(const Value *Object) const;
  Value *rowOf(const Instruction &Store, const Value *Object);
  Constant *describe(const Instruction &Origin, const Value &Array, Type *Ty,
                     int64_t Flags);
  void log(Constant *Store, Value *Address, Value *Bytes, Value *Base,
           Value *Row);
  void logStore(Instruction &Original);
  void storeResults();

  Emitter &E;
  const Loop &Nest;
  Value *Check;
  ValueToValueMapTy Copies;
  /// The arrays that are declared in the loops.
  SmallPtrSet<const Value *, 4> Locals;
  DenseMap<const Value *, int64_t> ArrayNumbers;
  BasicBlock *Stop = nullptr;
};
} // namespace

static SmallVector<const Value *> objectsOf(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

/// If their addresses left the user's function, LLVM could no longer keep them
/// in registers there.
void LoggedNest::adoptLocals() {
  for (BasicBlock *BB : Nest.blocks())
    for (Instruction &I : *BB)
      if (auto *Local = I.isLifetimeStartOrEnd()
                            ? dyn_cast<AllocaInst>(I.getOperand(0))
                            : nullptr;
          Local && Local->isStaticAlloca() && Locals.insert(Local).second) {
        Instruction *Own = Local->clone();
        Own->dropUnknownNonDebugMetadata();
        Own->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
        Own->setDebugLoc({});
        Own->insertBefore(E.function().getEntryBlock().begin());
        Copies[Local] = Own;
      }
}

/// For the same reason, what the guard has shown to be invariant is not loaded
/// from the user's objects again.
void LoggedNest::reuseHoistedLoads() {
  SmallPtrSet<const Value *, 4> MayChange;
  if (const std::optional<OpaqueBody> &Body = E.R.Tasklets.front()->Opaque)
    for (const IrregularAccess &Access : Body->Irregulars)
      for (const Container *Data : Access.MayHit)
        MayChange.insert(Data->HoistedLoad);
  for (const Hoisted &H : E.R.Prologue)
    if (isa<LoadInst>(H.Original) && Nest.contains(H.Original) &&
        !MayChange.contains(H.Original)) {
      auto *Copy = cast<Instruction>(Copies[H.Original]);
      Copies[H.Original] = E.input(H.Original);
      Copy->eraseFromParent();
    }
}

Value *LoggedNest::copyOf(Value *Original) {
  if (Value *Copy = Copies.lookup(Original))
    return Copy;
  if (auto *Inside = dyn_cast<GetElementPtrInst>(Original);
      Inside && Locals.contains(getUnderlyingObject(Inside, 0))) {
    Instruction *Again = Inside->clone();
    for (Use &Operand : Again->operands())
      Operand.set(copyOf(Operand));
    Again->setDebugLoc({});
    Again->insertBefore(
        E.function().getEntryBlock().getTerminator()->getIterator());
    return Copies[Original] = Again;
  }
  return E.Inputs.lookup_or(Original, Original);
}

bool LoggedNest::isLocal(const Value *Object) const {
  const auto *Origin = dyn_cast<Instruction>(Object);
  return Locals.contains(Object) || (Origin && Nest.contains(Origin) &&
                                     isa<AllocaInst, CallBase>(Origin) &&
                                     isIdentifiedFunctionLocal(Origin));
}

/// Where in its table the row \p Object is, or -1.
Value *LoggedNest::rowOf(const Instruction &Store, const Value *Object) {
  const auto *Entry = dyn_cast_or_null<LoadInst>(Object);
  for (const Tasklet *T : E.R.allTasklets())
    for (const Memlet *M : T->Memlets)
      if (Entry && M->Origin == &Store && M->Data->Tables.size() == 1) {
        Value *Address =
            copyOf(const_cast<Value *>(Entry->getPointerOperand()));
        return E.B.CreateSDiv(
            E.B.CreatePtrDiff(E.B.getInt8Ty(), Address, E.input(M->Data->Base)),
            E.constant(M->Data->Tables.front().EntryBytes));
      }
  return E.constant(-1);
}

Constant *LoggedNest::describe(const Instruction &Origin, const Value &Array,
                               Type *Ty, int64_t Flags) {
  IRBuilder<> &B = E.B;
  Ty = Ty->getScalarType();
  const Triple &Target = E.module().getTargetTriple();
  bool IsLongDouble = Target.isX86() ? Ty->isX86_FP80Ty() : Ty->isFP128Ty();
  WeftElement Element = Ty->isFloatTy()    ? WeftFloat
                        : Ty->isDoubleTy() ? WeftDouble
                        : IsLongDouble     ? WeftLongDouble
                                           : WeftBits;
  uint64_t Bytes = Origin.getDataLayout().getTypeAllocSize(Ty);
  if (Element == WeftBits && !is_contained({2U, 4U, 8U}, Bytes))
    Bytes = 1;
  // Remark flags bring names and lines too, but must not change the object.
  bool HasSource = hasLineTable(E.function());
  const DebugLoc &Where = Origin.getDebugLoc();
  std::string Name;
  if (HasSource || isa<GlobalValue>(Array))
    Name = sourceNameOf(Array);
  else if (const auto *Parameter = dyn_cast<Argument>(&Array))
    Name = "arg" + std::to_string(Parameter->getArgNo() + 1);
  Constant *Fields = ConstantStruct::getAnon(
      {B.CreateGlobalString(Name, "weft.array"),
       B.getInt64(
           ArrayNumbers.try_emplace(&Array, ArrayNumbers.size()).first->second),
       B.getInt64(HasSource && Where ? Where.getLine() : 0),
       B.getInt64(Element), B.getInt64(Bytes), B.getInt64(Flags)});
  return new GlobalVariable(E.module(), Fields->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, Fields, "weft.store");
}

void LoggedNest::log(Constant *Store, Value *Address, Value *Bytes, Value *Base,
                     Value *Row) {
  Value *IsLogged = E.call("weft_rt_check_store", E.B.getInt64Ty(),
                           {Check, Store, Address, Bytes, Base, Row});
  BasicBlock *Next = E.createBlock("logged");
  E.B.CreateCondBr(E.B.CreateIsNotNull(IsLogged), Next, Stop);
  E.B.SetInsertPoint(Next);
}

void LoggedNest::logStore(Instruction &Original) {
  IRBuilder<> &B = E.B;
  auto *Block = dyn_cast<MemIntrinsic>(&Original);
  Value *Address =
      Block ? Block->getRawDest() : getLoadStorePointerOperand(&Original);
  SmallVector<const Value *> Objects = objectsOf(Address);
  if (all_of(Objects, [&](const Value *Object) { return isLocal(Object); }))
    return;
  // A std::vector's data is null or an allocation, which need not dominate.
  auto *Base = const_cast<Value *>(
      Objects.size() == 1 ? Objects.front() : getUnderlyingObject(Address, 0));
  auto *Loaded = dyn_cast<Instruction>(Base);
  bool IsFixed = !Loaded || !Nest.contains(Loaded) || E.Inputs.contains(Base);
  if (!IsFixed && isa<PHINode, SelectInst>(Base))
    Base = nullptr;
  int64_t Flags = IsFixed ? WeftHasFixedBase : 0;
  for (const Container *Data : replacedBuffers(E.R))
    for (const Value *Object : objectsOf(Data->Base))
      if (!isa<Constant>(Object) && is_contained(Objects, Object))
        Flags |= WeftIsDead;

  auto &Copy = *cast<Instruction>(Copies[&Original]);
  BasicBlock *Head = Copy.getParent(), *Tail = Head->splitBasicBlock(&Copy);
  Head->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Head);
  B.SetCurrentDebugLocation(Copy.getDebugLoc());
  Type *Ty = Block ? B.getInt8Ty() : getLoadStoreType(&Original);
  Value *Bytes =
      Block
          ? B.CreateZExt(copyOf(Block->getLength()), B.getInt64Ty())
          : E.constant(int64_t(Original.getDataLayout().getTypeStoreSize(Ty)));
  log(describe(Original, Base ? *Base : *Objects.front(), Ty, Flags),
      copyOf(Address), Bytes,
      Base ? copyOf(Base) : ConstantPointerNull::get(B.getPtrTy()),
      rowOf(Original, Base));
  B.CreateBr(Tail);
}

/// Whether \p V may be a variable that nothing has set.
static bool mayBeUnset(const Value *V, SmallPtrSetImpl<const Value *> &Seen) {
  return isa<UndefValue>(V) ||
         (isa<PHINode, SelectInst>(V) && Seen.insert(V).second &&
          any_of(cast<User>(V)->operands(),
                 [&](const Value *From) { return mayBeUnset(From, Seen); }));
}

void LoggedNest::storeResults() {
  for (const Result &Out : E.R.Results) {
    if (SmallPtrSet<const Value *, 8> Seen; mayBeUnset(Out.Value, Seen))
      continue;
    Type *Ty = Out.Value->getType();
    // A phi has no line, but what updates it has.
    const auto *Phi = dyn_cast<PHINode>(Out.Value);
    const auto *Update =
        Phi ? dyn_cast<Instruction>(Phi->incoming_values().end()[-1]) : nullptr;
    log(describe(Update ? *Update : *Out.Value, *Out.Value, Ty, WeftIsScalar),
        Out.Slot,
        E.constant(int64_t(Out.Slot->getDataLayout().getTypeStoreSize(Ty))),
        Out.Slot, E.constant(-1));
    E.B.CreateStore(copyOf(Out.Value), Out.Slot);
  }
}

Value *LoggedNest::emit() {
  IRBuilder<> &B = E.B;
  // 1. Copy the blocks. A cold exit stops the run.
  BasicBlock *Exit = exitOf(Nest), *Done = E.createBlock("done");
  Copies[Nest.getLoopPreheader()] = B.GetInsertBlock();
  Stop = E.createBlock("stop");
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock *BB : Nest.blocks())
    Copies[BB] =
        Blocks.emplace_back(CloneBasicBlock(BB, Copies, "", &E.function()));
  B.CreateBr(Blocks.front());
  adoptLocals();
  reuseHoistedLoads();
  for (BasicBlock *BB : Blocks)
    for (Instruction &I : make_early_inc_range(*BB)) {
      for (Use &Operand : I.operands())
        if (auto *To = dyn_cast<BasicBlock>(Operand); To && !Nest.contains(To))
          Operand.set(To == Exit ? Done : Stop);
        else
          Operand.set(copyOf(Operand));
      if (auto *Phi = dyn_cast<PHINode>(&I))
        for (auto [Number, From] : enumerate(Phi->blocks()))
          Phi->setIncomingBlock(Number, cast<BasicBlock>(Copies[From]));
      adaptCopy(E, I);
    }

  // 2. Log the stores and the results.
  for (BasicBlock *BB : Nest.blocks())
    for (Instruction &I : *BB)
      if (isa<StoreInst, MemIntrinsic>(I))
        logStore(I);
  B.SetInsertPoint(Done);
  E.setLocation(E.R.Location);
  storeResults();

  // 3. What is left of the hoisted loads' addresses must not be captured.
  BasicBlock *Last = B.GetInsertBlock(), *End = E.createBlock("logged.end");
  B.CreateBr(End);
  B.SetInsertPoint(Stop);
  B.CreateBr(End);
  B.SetInsertPoint(End);
  PHINode *IsComplete = B.CreatePHI(B.getInt1Ty(), 2);
  IsComplete->addIncoming(B.getTrue(), Last);
  IsComplete->addIncoming(B.getFalse(), Stop);
  SmallVector<WeakTrackingVH> Addresses;
  for (Instruction &I : instructions(E.function()))
    if (isa<GetElementPtrInst>(I))
      Addresses.emplace_back(&I);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Addresses);
  return IsComplete;
}

Value *weft::emitLoggedNest(Emitter &E, Value *Check) {
  return LoggedNest(E, Check).emit();
}
