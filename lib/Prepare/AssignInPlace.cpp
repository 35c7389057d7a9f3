//===- AssignInPlace.cpp - Saves the temporary of an array assignment -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An assignment to an allocatable array may change its shape, so flang computes
// y = y + a * x in a temporary and leaves the rest to its runtime:
//
//   for (i...)                      if (y has t's shape and x is not in y)
//     t[i] = y[i] + a * x[i];  =>     for (i...)
//   Assign(y, t);                       y[i] = y[i] + a * x[i];
//                                   else the original loops and call;
//
//===----------------------------------------------------------------------===//

#include "AssignInPlace.h"

#include "LoopVersion.h"
#include "weft/Analysis/Screen.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace weft;

// The CFI_cdesc_t of ISO_Fortran_binding.h, in bytes.
static constexpr int64_t BaseField = 0, LengthField = 8, RankField = 20,
                         TypeField = 21, ExtentField = 32, StrideField = 40,
                         DimensionBytes = 24;
/// The codes from CFI_type_char on need more than a copy.
static constexpr uint64_t FirstCompositeType = 40;
/// Keeps the original from being rewritten again.
static constexpr StringLiteral Mark = "weft.in.place";

namespace {
/// An address as Start + Steps[0] * i + Steps[1] * j..., innermost loop first.
struct Walk {
  Instruction *Access;
  const SCEV *Start;
  SmallVector<const SCEV *> Steps;
};

class Assignment {
public:
  Assignment(CallInst &Call, Loop &Nest, FunctionAnalysisManager &FAM)
      : Call(Call), Nest(Nest), Target(Call.getArgOperand(0)),
        DL(Call.getDataLayout()),
        SE(FAM.getResult<ScalarEvolutionAnalysis>(*Call.getFunction())),
        DT(FAM.getResult<DominatorTreeAnalysis>(*Call.getFunction())),
        TLI(FAM.getResult<TargetLibraryAnalysis>(*Call.getFunction())),
        Expander(SE, "weft.assign") {}

  bool match() { return readDescriptor() && matchStore() && matchLoads(); }
  void rewrite();

private:
  bool isKnownOnEntry(const Value *V) const {
    return V && DT.dominates(V, Nest.getLoopPreheader()->getTerminator());
  }
  bool isKnownOnEntry(const SCEV *S) const {
    return !isa<SCEVCouldNotCompute>(S) && SE.isLoopInvariant(S, &Nest) &&
           Expander.isSafeToExpandAt(S,
                                     Nest.getLoopPreheader()->getTerminator());
  }
  Value *dimension(int64_t Field, size_t Dim) const {
    return Fields.lookup(Field + int64_t(Dim) * DimensionBytes);
  }
  bool readDescriptor();
  bool matchStore();
  bool matchLoads();
  std::optional<Walk> walkOf(Instruction &Access);
  bool readsTarget(const Walk &Read) const;
  Value *expand(const SCEV *S);
  std::pair<Value *, Value *> bytesOf(IRBuilder<> &B, const Walk &W,
                                      Value *Start);

  CallInst &Call;
  Loop &Nest;
  Value *Target;
  const DataLayout &DL;
  ScalarEvolution &SE;
  const DominatorTree &DT;
  const TargetLibraryInfo &TLI;
  SCEVExpander Expander;
  /// Of the temporary's descriptor, by offset.
  DenseMap<int64_t, Value *> Fields;
  /// Those around the store, innermost first.
  SmallVector<const Loop *> Loops;
  Walk Write = {};
  std::vector<Walk> Reads;
};
} // namespace

/// The descriptor must be filled in once, before the nest, and for this call.
bool Assignment::readDescriptor() {
  auto *Descriptor = dyn_cast<AllocaInst>(Call.getArgOperand(1));
  if (!Descriptor || Target == Descriptor || !isKnownOnEntry(Target))
    return false;
  SmallVector<Use *> Work(make_pointer_range(Descriptor->uses()));
  while (!Work.empty()) {
    Use *U = Work.pop_back_val();
    auto *Store = dyn_cast<StoreInst>(U->getUser());
    int64_t Offset = 0;
    if (isa<GetElementPtrInst>(U->getUser()))
      append_range(Work, make_pointer_range(U->getUser()->uses()));
    else if (U->getUser() != &Call &&
             (!Store ||
              U->getOperandNo() != StoreInst::getPointerOperandIndex() ||
              !DT.dominates(Store, Nest.getHeader()) ||
              GetPointerBaseWithConstantOffset(U->get(), Offset, DL) !=
                  Descriptor ||
              !Fields.try_emplace(Offset, Store->getValueOperand()).second))
      return false;
  }
  auto *Type = dyn_cast_or_null<ConstantInt>(Fields.lookup(TypeField));
  auto *Block = dyn_cast_or_null<CallInst>(Fields.lookup(BaseField));
  LibFunc Func;
  // A program's own array may keep its elements from one run to the next.
  if (const Loop *Around = Nest.getParentLoop();
      Around && Block && !Around->contains(Block))
    return false;
  return Type && Type->getValue().ult(FirstCompositeType) && Block &&
         TLI.getLibFunc(*Block, Func) && Func == LibFunc_malloc &&
         Fields.contains(LengthField);
}

std::optional<Walk> Assignment::walkOf(Instruction &Access) {
  Walk W{&Access, SE.getSCEV(getLoadStorePointerOperand(&Access)), {}};
  for (const Loop *L : Loops) {
    const auto *Rec = dyn_cast<SCEVAddRecExpr>(W.Start);
    bool Moves = Rec && Rec->getLoop() == L;
    W.Steps.push_back(Moves ? Rec->getStepRecurrence(SE)
                            : SE.getZero(DL.getIndexType(Target->getType())));
    W.Start = Moves ? Rec->getStart() : W.Start;
    if (Access.getParent() == L->getHeader())
      return std::nullopt;
  }
  auto IsKnown = [&](const SCEV *S) { return isKnownOnEntry(S); };
  return IsKnown(W.Start) && all_of(W.Steps, IsKnown) ? std::optional(W)
                                                      : std::nullopt;
}

/// The nest's only effect must be to write each element of the temporary once.
bool Assignment::matchStore() {
  StoreInst *Store = nullptr;
  for (BasicBlock *BB : Nest.blocks())
    for (Instruction &I : *BB) {
      if (!isModelled(I, TLI) || (Store && isa<StoreInst>(I)))
        return false;
      Store = Store ? Store : dyn_cast<StoreInst>(&I);
    }
  for (const Loop *L : Nest.getLoopsInPreorder()) {
    if (!Store || !L->contains(Store) || L->getExitingBlock() != L->getHeader())
      return false;
    Loops.insert(Loops.begin(), L);
  }
  Value *Temporary = Fields.lookup(BaseField);
  auto *Rank = dyn_cast_or_null<ConstantInt>(Fields.lookup(RankField));
  std::optional<Walk> W = walkOf(*Store);
  if (!W || W->Start != SE.getSCEV(Temporary) || !Rank ||
      !Rank->equalsInt(Loops.size()) ||
      Store->getParent() != Loops.front()->getLoopLatch())
    return false;
  for (auto [Dim, Step] : enumerate(W->Steps))
    if (!dimension(ExtentField, Dim) || !dimension(StrideField, Dim) ||
        SE.getSCEV(dimension(StrideField, Dim)) != Step ||
        !isKnownOnEntry(SE.getBackedgeTakenCount(Loops[Dim])))
      return false;
  Write = *W;
  // Nothing else may look at the temporary.
  return all_of(Temporary->users(), [&](const User *U) {
    const auto *I = cast<Instruction>(U);
    const auto *Free = dyn_cast<CallInst>(I);
    const Value *Into = isa<StoreInst>(I) ? I->getOperand(1) : nullptr;
    LibFunc Func;
    return (Nest.contains(I) && I == Store->getPointerOperand() &&
            I->hasOneUse()) ||
           Into == Call.getArgOperand(1) ||
           (Free && TLI.getLibFunc(*Free, Func) && Func == LibFunc_free);
  });
}

bool Assignment::readsTarget(const Walk &Read) const {
  const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Read.Start));
  const auto *Load = Base ? dyn_cast<LoadInst>(Base->getValue()) : nullptr;
  return Load && SE.getSCEV(const_cast<Value *>(Load->getPointerOperand())) ==
                     SE.getSCEV(Target);
}

bool Assignment::matchLoads() {
  Instruction &Store = *Write.Access;
  for (BasicBlock *BB : Nest.blocks())
    for (Instruction &I : *BB) {
      if (!isa<LoadInst>(I))
        continue;
      std::optional<Walk> Read = walkOf(I);
      if (!Read || DT.dominates(&Store, &I))
        return false;
      // The target can be read only at the element that is about to change.
      if (readsTarget(*Read) &&
          (BB != Store.getParent() || I.getType() != getLoadStoreType(&Store) ||
           !isa<SCEVUnknown>(Read->Start) ||
           Read->Steps.front() != Write.Steps.front()))
        return false;
      Reads.push_back(*Read);
    }
  return true;
}

Value *Assignment::expand(const SCEV *S) {
  return Expander.expandCodeFor(S, nullptr,
                                Nest.getLoopPreheader()->getTerminator());
}

/// The first address that \p W touches from \p Start, and the one after its
/// last.
std::pair<Value *, Value *> Assignment::bytesOf(IRBuilder<> &B, const Walk &W,
                                                Value *Start) {
  Value *Begin = B.CreatePtrToInt(Start, B.getInt64Ty()), *Zero = B.getInt64(0);
  Value *End = B.CreateAdd(
      Begin, B.getInt64(DL.getTypeStoreSize(getLoadStoreType(W.Access))));
  for (auto [Dim, Step] : enumerate(W.Steps)) {
    Value *Last = B.CreateSub(dimension(ExtentField, Dim), B.getInt64(1));
    Value *Reach = B.CreateMul(expand(Step), Last);
    Begin = B.CreateAdd(Begin,
                        B.CreateBinaryIntrinsic(Intrinsic::smin, Reach, Zero));
    End =
        B.CreateAdd(End, B.CreateBinaryIntrinsic(Intrinsic::smax, Reach, Zero));
  }
  return {Begin, End};
}

void Assignment::rewrite() {
  // 1. The target has the temporary's layout, which the loops fill. If it is
  // not allocated, the other fields may be undefined.
  IRBuilder<> B(Nest.getLoopPreheader()->getTerminator());
  auto LoadField = [&](Type *Ty, int64_t Offset) {
    return B.CreateLoad(Ty, B.CreatePtrAdd(Target, B.getInt64(Offset)));
  };
  Value *Base = LoadField(B.getPtrTy(), BaseField);
  Value *Fits = B.CreateIsNotNull(Base);
  auto Require = [&](Value *Condition) {
    Fits = B.CreateAnd(Fits, B.CreateFreeze(Condition));
  };
  SmallVector<int64_t> Offsets = {LengthField, TypeField};
  for (int64_t Dim : seq(int64_t(Loops.size())))
    Offsets.append({ExtentField + Dim * DimensionBytes,
                    StrideField + Dim * DimensionBytes});
  for (int64_t Offset : Offsets) {
    Value *Own = Fields.lookup(Offset);
    Require(B.CreateICmpEQ(LoadField(Own->getType(), Offset), Own));
  }
  for (auto [Dim, L] : enumerate(Loops)) {
    Value *Trips = expand(SE.getBackedgeTakenCount(L));
    Require(B.CreateICmpEQ(B.CreateZExt(Trips, B.getInt64Ty()),
                           dimension(ExtentField, Dim)));
  }

  // 2. Each read is of the element to be written, or outside the target.
  auto [Begin, End] = bytesOf(B, Write, Base);
  SmallVector<Instruction *> InPlace;
  for (const Walk &Read : Reads) {
    if (!readsTarget(Read)) {
      auto [From, To] = bytesOf(B, Read, expand(Read.Start));
      Value *IsBelow = B.CreateICmpULE(To, Begin);
      Require(B.CreateOr(IsBelow, B.CreateICmpULE(End, From)));
      continue;
    }
    InPlace.push_back(Read.Access);
    Require(B.CreateICmpEQ(expand(Read.Start), Base));
    for (auto [Own, Written] : zip_equal(Read.Steps, Write.Steps)) {
      Value *Step = expand(Own);
      Require(B.CreateICmpEQ(Step, expand(Written)));
    }
  }
  Expander.clear();

  // 3. The copy goes round the call. One spelling of the address in place
  // spares it an overlap check that would fail.
  ValueToValueMapTy Copies;
  Copies[Fields.lookup(BaseField)] = Base;
  addVersion(Nest, Fits, Call.getParent()->splitBasicBlock(Call.getNextNode()),
             Copies);
  auto *Store = cast<StoreInst>(Copies[Write.Access]);
  Store->setAAMetadata(InPlace.empty() ? AAMDNodes()
                                       : InPlace.front()->getAAMetadata());
  if (InPlace.empty())
    return;
  Value *Element = getLoadStorePointerOperand(Copies[InPlace.front()]);
  Store->setOperand(StoreInst::getPointerOperandIndex(), Element);
  for (Instruction *Load : InPlace)
    cast<LoadInst>(Copies[Load])->setOperand(0, Element);
}

/// A descriptor is put together as a value, and taken apart to be stored.
static void forwardFields(Function &F) {
  SmallVector<WeakTrackingVH> Unused;
  for (Instruction &I : instructions(F))
    if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
      if (Value *Field = FindInsertedValue(Extract->getAggregateOperand(),
                                           Extract->getIndices())) {
        Extract->replaceAllUsesWith(Field);
        Unused.emplace_back(Extract);
      }
  RecursivelyDeleteTriviallyDeadInstructions(Unused);
}

bool weft::assignOneArrayInPlace(Function &F, FunctionAnalysisManager &FAM) {
  const Function *Assign = F.getParent()->getFunction("_FortranAAssign");
  if (!Assign)
    return false;
  forwardFields(F);
  for (Loop *Nest : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!canBeVersioned(*Nest))
      continue;
    auto *Call = dyn_cast<CallInst>(&Nest->getExitBlock()->front());
    if (!Call || Call->getCalledFunction() != Assign || Call->getMetadata(Mark))
      continue;
    if (Assignment Found(*Call, *Nest, FAM); Found.match()) {
      Found.rewrite();
      Call->setMetadata(Mark, MDNode::get(F.getContext(), {}));
      return true;
    }
  }
  return false;
}
