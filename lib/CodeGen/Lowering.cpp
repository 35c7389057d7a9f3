//===- Lowering.cpp - From a scheduled region back to IR ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   if (!(the run is big enough && kernel(inputs)))
//     the original loops;
//
// The kernel checks the region's assumptions and gets its memory first. If it
// returns false, it has changed nothing.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Lowering.h"

#include "LoopEmitter.h"
#include "Outline.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Runtime/Abi.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace weft;

/// Speed is not worth more memory than this, beside each worker's own.
static constexpr int64_t MaxSharedBytes = int64_t(1) << 30;

struct Lowering::Prepared {
  explicit Prepared(Region &R) : R(R), Checks(R), Loops(R) {}

  Region &R;
  Guard Checks;
  LoopPlan Loops;
};

Lowering::Lowering(std::unique_ptr<Prepared> Parts) : Parts(std::move(Parts)) {}
Lowering::Lowering(Lowering &&) noexcept = default;
Lowering::~Lowering() = default;

Expected<Lowering> Lowering::prepare(Region &R) {
  auto Parts = std::make_unique<Prepared>(R);
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);
  return Lowering(std::move(Parts));
}

/// Lets the back end use the registers that the plan counts on.
static void setVectorWidth(Function &Kernel, const MachineModel &Machine,
                           bool UsesWidest) {
  unsigned Bytes = UsesWidest ? Machine.WidestVectorBytes : Machine.VectorBytes;
  Kernel.addFnAttr("min-legal-vector-width", std::to_string(8 * Bytes));
  if (!UsesWidest || !Machine.WidestNeedsAvx2)
    return;
  StringRef Features =
      Kernel.getFnAttribute("target-features").getValueAsString();
  Kernel.addFnAttr("target-features",
                   (Features + (Features.empty() ? "" : ",") + "+avx2").str());
}

static void emitKernel(Emitter &E, const Guard &Checks, const LoopPlan &Plan,
                       const LoweringOptions &Opts) {
  IRBuilder<> &B = E.B;
  auto Count = [&](WeftEvent Event) {
    if (Opts.UseRuntime)
      E.call("weft_rt_count", B.getVoidTy(), E.constant(Event));
  };
  auto GiveUpIf = [&](Value *Condition, bool IsFailure) {
    BasicBlock *Stop = E.createBlock("give.up"), *Go = E.createBlock("go.on");
    B.CreateCondBr(Condition, Stop, Go,
                   MDBuilder(B.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(Stop);
    if (IsFailure)
      Count(WeftGuardFailure);
    B.CreateRet(B.getFalse());
    B.SetInsertPoint(Go);
  };

  bool UsesThreads = false;
  E.R.Root->forEach([&](const Scope &S) { UsesThreads |= S.Place.Threads; });
  Value *Workers = UsesThreads ? E.call("weft_rt_max_workers", B.getInt64Ty())
                               : E.constant(1);
  if (E.R.Estimate.NeedsThreads && !Opts.IgnoreThresholds)
    GiveUpIf(B.CreateICmpEQ(Workers, E.constant(1)), /*IsFailure=*/false);

  FootprintMap Footprints;
  E.Overflow = B.getFalse();
  Value *Holds = Checks.emitAssumptions(E, Footprints);
  Workspace Memory(E);
  ErrnoLog Errors(E, Memory);
  OpaqueEmitter Opaque(E, Memory, Footprints, Opts.UseRuntime);
  LoopEmitter Loops(E, Plan, Memory, Errors, Opaque, Opts.IgnoreThresholds);
  Value *Bytes = Memory.totalBytes(Workers);
  Value *IsTooBig = B.CreateICmpUGT(Memory.totalBytes(E.constant(1)),
                                    E.constant(MaxSharedBytes));
  Value *Fails = B.CreateOr(B.CreateNot(Holds), IsTooBig);
  GiveUpIf(B.CreateOr(Fails, std::exchange(E.Overflow, nullptr)),
           /*IsFailure=*/true);
  if (!Memory.isEmpty())
    GiveUpIf(B.CreateIsNull(Memory.acquire(Bytes, Opts.UseRuntime)),
             /*IsFailure=*/true);

  E.ParametersAreBounded = true;
  Errors.begin(Workers);
  Opaque.saveOutputs(Workers);
  Loops.run(Workers);
  E.setLocation(E.R.Location);
  Errors.end(Workers);
  Value *WasUndone = Opaque.undoIfHit(Workers);
  Memory.release(Opts.UseRuntime);
  GiveUpIf(WasUndone, /*IsFailure=*/true);
  Count(WeftRegionRun);
  B.CreateRet(B.getTrue());
}

/// Ends the current block by going to the code after the nest.
static void joinResults(Emitter &E, BasicBlock *Exiting, BasicBlock *Exit) {
  BasicBlock *Fast = E.B.GetInsertBlock();
  BasicBlock *Slow = BasicBlock::Create(E.B.getContext(), "weft.original.end",
                                        Exit->getParent(), Exit);
  IRBuilder<>(Slow).CreateBr(Exit)->setDebugLoc(
      Exiting->getTerminator()->getDebugLoc());
  Exiting->getTerminator()->replaceSuccessorWith(Exit, Slow);
  Exit->replacePhiUsesWith(Exiting, Slow);
  SmallVector<PHINode *> Old(make_pointer_range(Exit->phis()));

  DenseMap<Value *, Value *> Computed;
  for (const Result &Out : E.R.Results) {
    Computed[Out.Value] = E.B.CreateLoad(Out.Value->getType(), Out.Slot);
    PHINode *Joined =
        PHINode::Create(Out.Value->getType(), 2, "", Exit->begin());
    Out.Value->replaceUsesWithIf(Joined, [&](const Use &U) {
      auto *User = cast<Instruction>(U.getUser());
      return !E.R.Nest.contains(User) && !is_contained(Old, User);
    });
    Joined->addIncoming(Out.Value, Slow);
    Joined->addIncoming(Computed[Out.Value], Fast);
  }
  for (PHINode *Phi : Old) {
    Value *In = Phi->getIncomingValue(0);
    Phi->addIncoming(Computed.lookup_or(In, In), Fast);
  }
  E.B.CreateBr(Exit);
}

void Lowering::emit(const MachineModel &Machine, const LoweringOptions &Opts) {
  Region &R = Parts->R;
  R.Isl.removeBudget();
  BasicBlock *Before = R.Nest.getLoopPreheader();
  BasicBlock *Exiting = R.Nest.getExitingBlock(), *Exit = R.Nest.getExitBlock();
  BasicBlock *Original =
      Before->splitBasicBlock(Before->getTerminator(), "weft.original");
  Before->getTerminator()->eraseFromParent();

  Emitter E(R);
  E.B.SetInsertPoint(Before);
  E.setLocation(R.Location);
  Guard::emitPrologue(E);
  Value *IsWorthIt = Guard::emitFoldingTest(E);
  if (!Opts.IgnoreThresholds)
    IsWorthIt = E.B.CreateAnd(Parts->Checks.emitSizeTest(E), IsWorthIt);
  BasicBlock *Attempt = E.createBlock("weft.attempt"),
             *Done = E.createBlock("weft.done");
  E.B.CreateCondBr(IsWorthIt, Attempt, Original);

  E.B.SetInsertPoint(Attempt);
  bool UsesWidest = !Parts->Loops.Contractions.empty();
  if (UsesWidest && Machine.WidestNeedsAvx2) {
    Attempt = E.createBlock("weft.has.avx2");
    E.B.CreateCondBr(
        E.B.CreateIsNotNull(E.call("weft_rt_has_avx2", E.B.getInt64Ty())),
        Attempt, Original);
    E.B.SetInsertPoint(Attempt);
  }
  Value *Ran =
      emitOutlinedCall(E, R.SymbolName + ".weft", E.B.getInt1Ty(), [&] {
        setVectorWidth(E.function(), Machine, UsesWidest);
        emitKernel(E, Parts->Checks, Parts->Loops, Opts);
      });
  E.B.CreateCondBr(Ran, Done, Original);
  E.B.SetInsertPoint(Done);
  joinResults(E, Exiting, Exit);
}
