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

#include "BackOff.h"
#include "weft/Analysis/Buffers.h"
#include "weft/Analysis/Refusal.h"
#include "weft/CodeGen/Bypass.h"
#include "weft/CodeGen/LoopEmitter.h"
#include "weft/CodeGen/Outline.h"
#include "weft/CodeGen/Watch.h"
#include "weft/Runtime/Abi.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace weft;

/// Speed is not worth more memory than this, beside each worker's own and
/// what the user's buffers would have taken.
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

Error weft::screenForNoRuntime(const Region &R) {
  if (const std::optional<OpaqueBody> &Body = R.Tasklets.front()->Opaque;
      Body && Body->Test == OpaqueBody::Testing::InParts)
    return refuse(Reason::NonAffineWrite, nullptr, "an array");
  SmallVector<const Container *> Walked;
  for (const Assumptions::Footprint &F : R.Assumed.Footprints)
    Walked.push_back(F.Data);
  for (const Assumptions::EvenRows &Length : R.Assumed.Lengths)
    Walked.push_back(Length.Data);
  for (const Container *Data : Walked)
    if (!Data->Tables.empty())
      return refuse(Reason::NeedsRuntime, nullptr, "'" + Data->Name + "'");
  return Error::success();
}

Expected<Lowering> Lowering::prepare(Region &R) {
  auto Parts = std::make_unique<Prepared>(R);
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);
  return Lowering(std::move(Parts));
}

void LoopPlan::setVectorWidth(Function &Kernel,
                              const MachineModel &Machine) const {
  bool UsesWidest = usesWidestVectors();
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
  bool UsesThreads = false;
  E.R.Root->forEach([&](const Scope &S) { UsesThreads |= S.Place.Threads; });
  Value *Workers = UsesThreads ? E.call("weft_rt_max_workers", B.getInt64Ty())
                               : E.constant(1);
  // The order of a sum must not depend on the number of threads.
  const std::optional<OpaqueBody> &Body = E.R.Tasklets.front()->Opaque;
  bool IsOptional = E.R.Estimate.NeedsThreads && !Opts.IgnoreThresholds &&
                    !(Body && Body->reordersSums());
  if (IsOptional)
    giveUpIf(E, B.CreateICmpEQ(Workers, E.constant(1)), /*IsCounted=*/false);
  std::optional<BackOff> Attempts;
  if (IsOptional && Opts.UseRuntime && Body &&
      Body->Test != OpaqueBody::Testing::None)
    Attempts.emplace(E);

  FootprintMap Footprints;
  E.Overflow = B.getFalse();
  Value *Holds = Checks.emitAssumptions(E, Footprints);
  Workspace Memory(E);
  ErrnoLog Errors(E, Memory);
  OpaqueEmitter Opaque(E, Memory, Errors, Footprints);
  Opaque.reserve(Holds, Opts.IgnoreThresholds);
  LoopEmitter Loops(E, Plan, Memory, Errors, &Opaque, Opts.IgnoreThresholds);
  Value *Bytes = Memory.totalBytes(Workers);
  Value *Allowed = E.constant(MaxSharedBytes);
  for (const Container *Data : replacedBuffers(E.R))
    Allowed = E.add(Allowed,
                    E.subtract(Footprints[Data].End, Footprints[Data].Begin));
  Value *IsTooBig = B.CreateICmpUGT(Memory.totalBytes(E.constant(1)), Allowed);
  Value *Fails = B.CreateOr(B.CreateNot(Holds), IsTooBig);
  giveUpIf(E, B.CreateOr(Fails, std::exchange(E.Overflow, nullptr)),
           Opts.UseRuntime);
  Watch Watched(E);
  if (Opts.UseRuntime)
    Watched.begin(WeftOnHost);
  if (!Memory.isEmpty())
    giveUpIf(E, B.CreateIsNull(Memory.acquire(Bytes, Opts.UseRuntime)),
             Opts.UseRuntime);

  E.ParametersAreBounded = true;
  Errors.begin(Workers);
  Opaque.run(UsesThreads ? Workers : nullptr, [&] { Loops.run(Workers); });
  E.setLocation(E.R.Location);
  Errors.end(Workers);
  Value *WasUndone = Opaque.end();
  Memory.release(Opts.UseRuntime);
  if (Attempts)
    Attempts->record(WasUndone);
  giveUpIf(E, WasUndone, Opts.UseRuntime);
  if (Opts.UseRuntime)
    countEvent(E, WeftRegionRun);
  B.CreateRet(B.getTrue());
  Watched.end();
}

static bool writesOnlyResults(const Region &R) {
  return !R.Tasklets.front()->Opaque &&
         all_of(R.Containers, [&](const Container &Data) {
           return Data.isTemporary() || !R.isWritten(Data) ||
                  any_of(R.Results, [&](const Result &Out) {
                    return Out.Slot == Data.Base;
                  });
         });
}

void Lowering::emit(const MachineModel &Machine, const LoweringOptions &Opts) {
  Region &R = Parts->R;
  Emitter E(R);
  E.Host = &Machine;
  Bypass Way(E);
  Value *IsWorthIt = Guard::emitFoldingTest(E);
  if (!Opts.IgnoreThresholds)
    IsWorthIt = E.B.CreateAnd(Parts->Checks.emitSizeTest(E), IsWorthIt);
  Way.require(IsWorthIt, "weft.attempt");
  if (Parts->Loops.usesWidestVectors() && Machine.WidestNeedsAvx2)
    Way.require(
        E.B.CreateIsNotNull(E.call("weft_rt_has_avx2", E.B.getInt64Ty())),
        "weft.has.avx2");
  Value *Start = Opts.TimesFile.empty()
                     ? nullptr
                     : E.call("weft_rt_now", E.B.getInt64Ty());
  CallInst *Ran =
      emitOutlinedCall(E, R.SymbolName + ".weft", E.B.getInt1Ty(), [&] {
        Parts->Loops.setVectorWidth(E.function(), Machine);
        emitKernel(E, Parts->Checks, Parts->Loops, Opts);
      });
  if (writesOnlyResults(R))
    Ran->getCalledFunction()->addFnAttr(ReadOnlyAttribute);
  Way.require(Ran, "weft.done");
  if (Start)
    E.call("weft_rt_add_time", E.B.getVoidTy(),
           {E.B.getInt64(Opts.Key), Start,
            E.B.CreateGlobalString(Opts.TimesFile)});
  Way.finish();
}
