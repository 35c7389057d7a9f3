//===- RowKernel.cpp - Kernels for irregular loops ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A thread runs a row. It computes with the host's addresses, which it may also
// load from objects, and translates one only to access it.
//
// Where lanes share a row, lane l first folds the terms l, l + 32 and so on.
// Lane 0 then runs the whole row, in which the inner loop has just one term:
// the join of all lanes.
//
//===----------------------------------------------------------------------===//

#include "RowKernel.h"

#include "Arithmetic.h"
#include "weft/CodeGen/Outline.h"
#include "weft/Runtime/OffloadAbi.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"

#include <cerrno>

using namespace llvm;
using namespace weft;

namespace {

class RowKernels {
public:
  RowKernels(KernelBuilder &K, const RowPlan &Plan, const Translation &Origins,
             Value *ErrnoCode)
      : K(K), E(K.E), Plan(Plan), Origins(Origins), ErrnoCode(ErrnoCode),
        First(E.evaluate(Plan.Rows.Min)), Count(E.extent(Plan.Rows)) {}

  void launchThreads();
  void launchWavefronts();

private:
  void translate(BodyCopy &Copy);
  void reportDomainErrors(BodyCopy &Copy);
  void hideHostPointers();
  void spreadCounters(BodyCopy &Copy, Value *Lane);
  void foldTerms(Value *Row, Value *Lane, Value *Partial);
  void finishRow(Value *Row, Value *Total);

  KernelBuilder &K;
  Emitter &E;
  const RowPlan &Plan;
  const Translation &Origins;
  Value *ErrnoCode, *First, *Count;
};

} // namespace

void RowKernels::translate(BodyCopy &Copy) {
  for (auto [Original, Origin] : Origins) {
    Instruction &Access = Copy.of(*Original);
    Use &Pointer = Access.getOperandUse(isa<StoreInst>(Access) ? 1 : 0);
    IRBuilder<> B(&Access);
    Pointer.set(B.CreatePtrAdd(Origin, toBits(B, Pointer)));
    if (const Memlet *M = Plan.Flow.memletOf(*Original))
      E.tagAccess(Access, M->Data);
    else
      E.tagUnwritten(Access);
  }
}

void RowKernels::reportDomainErrors(BodyCopy &Copy) {
  for (const BasicBlock *BB : Plan.Flow.Body.Blocks)
    for (const Instruction &I : *BB) {
      if (!callsSquareRoot(I) || Plan.Flow.isFixed(&I))
        continue;
      auto &Call = cast<CallInst>(Copy.of(I));
      if (ErrnoCode && I.mayWriteToMemory())
        Copy.before(Call, [&] {
          Value *Zero = ConstantFP::getZero(I.getType());
          E.ifRarely(E.B.CreateFCmpOLT(Call.getArgOperand(0), Zero), [&] {
            E.tagAccess(*E.B.CreateStore(E.B.getInt32(EDOM), ErrnoCode),
                        nullptr);
          });
        });
      dropErrno(Call);
    }
}

/// A kernel's pointer arguments must point to the device's memory.
void RowKernels::hideHostPointers() {
  Function &Kernel = E.function();
  IRBuilder<> B(&Kernel.getEntryBlock(), Kernel.getEntryBlock().begin());
  DenseMap<Value *, Value *> Hidden = {{ErrnoCode, ErrnoCode}};
  for (Value *Origin : make_second_range(Origins))
    Hidden[Origin] = Origin;
  for (Instruction *I :
       SmallVector<Instruction *>(make_pointer_range(instructions(Kernel))))
    for (Use &U : I->operands())
      if (U->getType()->isPointerTy() && isForeign(*U, Kernel)) {
        Value *&Own = Hidden[U];
        if (!Own)
          Own = fromBits(B, toBits(B, U), U->getType());
        U.set(Own);
      }
}

void RowKernels::launchThreads() {
  K.launch("rows", {}, Count, [&] {
    K.forEachPoint(Count, /*ByBlock=*/false, [&](ArrayRef<Value *> Point) {
      BodyCopy Copy(E, Plan.Flow.T, E.add(First, Point.front()));
      translate(Copy);
      reportDomainErrors(Copy);
    });
    hideHostPointers();
  });
}

/// The tested counter saturates, since a lane may pass the loop's last value.
void RowKernels::spreadCounters(BodyCopy &Copy, Value *Lane) {
  const RowSum &Sum = *Plan.Sum;
  for (auto [Original, Step] : Sum.Counters) {
    auto &Counter = cast<PHINode>(Copy.of(*Original));
    Type *Ty = Counter.getType();
    for (auto [From, In] :
         zip_equal(Counter.blocks(), Counter.incoming_values())) {
      IRBuilder<> B(From->getTerminator());
      bool IsStart = From != Copy[Sum.Inner->getLoopLatch()];
      Value *Skipped =
          IsStart ? B.CreateTrunc(Lane, Ty) : ConstantInt::get(Ty, RowLanes);
      Value *Old = IsStart ? In.get() : &Counter;
      Value *Gain = B.CreateMul(Skipped, ConstantInt::getSigned(Ty, Step));
      In.set(Original != Sum.Tested
                 ? B.CreateAdd(Old, Gain)
                 : B.CreateBinaryIntrinsic(Sum.IsSigned ? Intrinsic::sadd_sat
                                                        : Intrinsic::uadd_sat,
                                           Old, Gain));
    }
  }
}

void RowKernels::foldTerms(Value *Row, Value *Lane, Value *Partial) {
  const RowSum &Sum = *Plan.Sum;
  BodyCopy Copy(E, Plan.Flow.T, E.add(First, Row));
  translate(Copy);
  spreadCounters(Copy, Lane);
  Instruction &Update = Copy.of(Sum.update());
  IRBuilder<> B(&Update);
  Instruction *Own = Update.clone();
  Own->setOperand(Sum.Old->getOperandNo(),
                  B.CreateLoad(Update.getType(), Partial));
  Own->dropPoisonGeneratingFlags();
  B.CreateStore(B.Insert(Own), Partial);
  Sum.Terms.trim(Copy);
}

void RowKernels::finishRow(Value *Row, Value *Total) {
  const RowSum &Sum = *Plan.Sum;
  BodyCopy Copy(E, Plan.Flow.T, E.add(First, Row));
  translate(Copy);
  Instruction &Update = Copy.of(Sum.update());
  IRBuilder<> B(&Update);
  Update.replaceAllUsesWith(B.CreateBinOp(
      Sum.Join, Update.getOperand(Sum.Old->getOperandNo()), Total));
  Update.eraseFromParent();

  auto &Test = cast<BranchInst>(Sum.Inner->getHeader()->back());
  auto &Branch = cast<BranchInst>(Copy.of(Test));
  B.SetInsertPoint(Branch.getParent()->begin());
  PHINode *IsFirst = B.CreatePHI(B.getInt1Ty(), 2);
  for (BasicBlock *From : predecessors(Branch.getParent()))
    IsFirst->addIncoming(B.getInt1(From != Copy[Sum.Inner->getLoopLatch()]),
                         From);
  B.SetInsertPoint(&Branch);
  Branch.setCondition(
      B.CreateSelect(IsFirst, Branch.getCondition(),
                     B.getInt1(!Sum.Inner->contains(Test.getSuccessor(0)))));
}

void RowKernels::launchWavefronts() {
  constexpr int64_t RowsPerBlock = WeftBlockThreads / RowLanes;
  IRBuilder<> &B = E.B;
  const RowSum &Sum = *Plan.Sum;
  Type *Ty = Sum.update().getType();
  Value *Blocks = E.divideUp(Count, E.constant(RowsPerBlock));
  K.launch("shared_rows", {WeftBlockThreads, 1, 1}, Blocks, [&] {
    Value *Thread = K.query(KernelOp::ThreadId, 0);
    Value *Lane = B.CreateURem(Thread, E.constant(RowLanes));
    Value *Partial = E.stackSlot(Ty);
    K.forEachPoint(Blocks, /*ByBlock=*/true, [&](ArrayRef<Value *> Block) {
      Value *Row = E.multiply(Block.front(), RowsPerBlock);
      Row = E.add(Row, B.CreateUDiv(Thread, E.constant(RowLanes)));
      Value *Exists = B.CreateICmpSLT(Row, Count);
      B.CreateStore(ConstantExpr::getBinOpIdentity(Sum.Join, Ty), Partial);
      E.ifThen(Exists, [&] { foldTerms(Row, Lane, Partial); });
      Value *Total = B.CreateLoad(Ty, Partial);
      for (int64_t Distance = 1; Distance < RowLanes; Distance *= 2)
        Total = B.CreateBinOp(Sum.Join, Total,
                              K.shuffleDown(Total, E.constant(Distance)));
      E.ifThen(B.CreateAnd(Exists, B.CreateIsNull(Lane)),
               [&] { finishRow(Row, Total); });
    });
    hideHostPointers();
  });
}

void weft::launchRows(KernelBuilder &K, const RowPlan &Plan,
                      const Translation &Origins, Value *ErrnoCode,
                      Value *HasLongRows) {
  RowKernels Kernels(K, Plan, Origins, ErrnoCode);
  K.E.ifThen(
      HasLongRows, [&] { Kernels.launchWavefronts(); },
      [&] { Kernels.launchThreads(); });
}
