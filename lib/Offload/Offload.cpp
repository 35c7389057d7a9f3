//===- Offload.cpp - Runs a region on a device ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   if (the run is big enough, or a device is forced or holds data) &&
//      offload(inputs))
//     weft_rt_write_back();
//   else
//     the host's code;
//
// offload() checks the region's assumptions, describes its arrays and its work
// to the runtime, and then runs the host's loops around the launches.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "FootprintScan.h"
#include "RowKernel.h"
#include "weft/Analysis/Refusal.h"
#include "weft/CodeGen/Bypass.h"
#include "weft/CodeGen/Outline.h"
#include "weft/CodeGen/ReductionOrder.h"
#include "weft/CodeGen/Watch.h"
#include "weft/Offload/Offloading.h"
#include "weft/Offload/Residency.h"
#include "weft/Runtime/OffloadAbi.h"

#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft;

/// Each may become an argument of a kernel.
static constexpr size_t MaxInputs = 200;

Error weft::screenForDevice(const Region &R, const DeviceOptions &Opts) {
  if (R.Inputs.size() + R.Containers.size() > MaxInputs)
    return refuse(Reason::TooLarge, nullptr,
                  std::to_string(MaxInputs) + " inputs of a kernel");
  for (const Container &Data : R.Containers)
    if (!Data.Tables.empty())
      return refuse(Reason::NotOnDevice, nullptr,
                    "the rows of '" + Data.Name +
                        "' are reached through a table of pointers");
  return checkArithmetic(R, Opts);
}

struct Offloading::Prepared {
  Prepared(Region &R, std::unique_ptr<RowPlan> Irregular);
  void emitRun(Emitter &E, DeviceModule &Device,
               const HostFallback &Host) const;
  void emitScope(KernelBuilder &K, const Scope &S, const Values &Iterators,
                 Value *Partials) const;

  using EntryMap = MapVector<const Container *, unsigned>;
  Translation translate(ArrayTable &Table, const EntryMap &Entries) const;

  Region &R;
  /// Null unless the region is an opaque tasklet.
  std::unique_ptr<RowPlan> Rows;
  Guard Checks;
  WorkEstimate Work;
  LoopPlan Storage;
  std::vector<TransferPlan> Arrays;
  std::map<const Scope *, Interval> HostLoops;
  std::map<const Scope *, KernelPlan> Kernels;
};

static bool isResult(const Region &R, const Container &Data) {
  return any_of(R.Results,
                [&](const Result &Out) { return Out.Slot == Data.Base; });
}

Offloading::Prepared::Prepared(Region &R, std::unique_ptr<RowPlan> Irregular)
    : R(R), Rows(std::move(Irregular)), Checks(R), Work(R),
      Storage(layOutTemporaries(R)) {
  for (const Container &Data : R.Containers)
    if (!Data.isTemporary() && !isResult(R, Data) && !R.memletsOf(Data).empty())
      Arrays.emplace_back(R, Data, Rows ? &Rows->Flow : nullptr).Flags |=
          Rows && Rows->steers(Data) ? WeftSteersScan : 0;
  R.Root->forEach([&](const Scope &S) {
    if (S.K != Scope::Kernel || Rows || R.Isl.hasFailed())
      return;
    Kernels.try_emplace(&S, R, S);
    for (const Scope *Loop : R.Root->loopsAround(S))
      if (!HostLoops.count(Loop))
        HostLoops[Loop] = rangeOfLoop(R, *Loop);
  });
}

Offloading::Offloading(std::unique_ptr<Prepared> Parts)
    : Parts(std::move(Parts)) {}
Offloading::Offloading(Offloading &&) noexcept = default;
Offloading::~Offloading() = default;

Expected<Offloading> Offloading::prepare(Region &R) {
  std::unique_ptr<RowPlan> Rows;
  if (R.Tasklets.front()->Opaque) {
    if (Error E = RowPlan::create(R).moveInto(Rows))
      return E;
    if (!Rows->Windows.empty())
      R.Steps.emplace_back("scan");
    if (Rows->Sum)
      R.Steps.emplace_back("share");
  }
  auto Parts = std::make_unique<Prepared>(R, std::move(Rows));
  if (R.Isl.hasFailed())
    return refuseAfterFailure(R.Isl);
  return Offloading(std::move(Parts));
}

void Offloading::Prepared::emitScope(KernelBuilder &K, const Scope &S,
                                     const Values &Iterators,
                                     Value *Partials) const {
  Emitter &E = K.E;
  if (S.K == Scope::Sequence) {
    for (const std::unique_ptr<Scope> &Child : S.Children)
      emitScope(K, *Child, Iterators, Partials);
    return;
  }
  if (S.K == Scope::Loop) {
    const Interval &Range = HostLoops.at(&S);
    Value *First = E.evaluate(Range.Min, Iterators);
    E.forRange(First, E.add(E.evaluate(Range.Max, Iterators), 1), 1,
               [&](Value *Iterator) {
                 Values Inner = Iterators;
                 Inner.push_back(Iterator);
                 emitScope(K, S.body(), Inner, Partials);
               });
    return;
  }

  Group Inside = S.tasklets();
  auto &Unchanging = K.Loops.tasklets().Unchanging;
  Unchanging.clear();
  for (const Container &Data : R.Containers)
    if (none_of(Inside, [&](const Tasklet *T) {
          return T->write().Data == &Data ||
                 is_contained(Data.Twins, T->write().Data);
        }))
      Unchanging.insert(&Data);
  const KernelPlan &Plan = Kernels.at(&S);
  if (Plan.Product)
    launchProduct(K, Plan, Iterators);
  else if (Plan.Content->K == Scope::Reduce)
    launchReduction(K, Plan, Iterators, Partials);
  else if (isStaged(Plan))
    launchStaged(K, Plan, Iterators);
  else
    launchMap(K, Plan, Iterators);
}

/// The windows are the table's last entries.
Translation Offloading::Prepared::translate(ArrayTable &Table,
                                            const EntryMap &Entries) const {
  Translation Origins;
  for (auto [Data, Number] : Entries) {
    Value *Origin = Table.deviceOrigin(Number);
    for (const Memlet *M : R.memletsOf(*Data))
      Origins[M->Origin] = Origin;
  }
  unsigned Number = Table.size() - Rows->Windows.size();
  for (const Window &W : Rows->Windows) {
    Value *Origin = Table.deviceOrigin(Number++);
    for (const Instruction *Access : W.Accesses)
      Origins[Access] = Origin;
  }
  return Origins;
}

std::string weft::siteNameOf(const Region &R) {
  std::string Name = R.FunctionName;
  if (const DebugLoc &Where = R.Location)
    Name += (" (" + sys::path::filename(Where->getFilename()) + ":" +
             Twine(Where.getLine()) + ")")
                .str();
  return Name;
}

static Constant *createSite(Emitter &E, const DeviceModule &Device,
                            const HostFallback &Host) {
  Constant *Fields = ConstantStruct::getAnon(
      {&Device.descriptor(),
       E.B.CreateGlobalString(siteNameOf(E.R), "weft.site.name"),
       E.B.getInt64((Host.UsesThreads ? WeftHostUsesThreads : 0) |
                    (ignoresFlushing(E.R) ? WeftIgnoresFlushing : 0)),
       ConstantPointerNull::get(E.B.getPtrTy())});
  return new GlobalVariable(E.module(), Fields->getType(), /*isConstant=*/false,
                            GlobalValue::InternalLinkage, Fields, "weft.site");
}

void Offloading::Prepared::emitRun(Emitter &E, DeviceModule &Device,
                                   const HostFallback &Host) const {
  IRBuilder<> &B = E.B;
  // 1. Check the assumptions, and work out what memory the device needs.
  FootprintMap Footprints;
  E.Overflow = B.getFalse();
  Value *Holds = Checks.emitAssumptions(E, Footprints);
  Workspace Memory(E);
  Value *DeviceErrno = nullptr;
  ErrnoLog Errors(E, Memory, DeviceErrno);
  LoopEmitter Loops(E, Storage, Memory, Errors, /*Opaque=*/nullptr,
                    /*AlwaysLaunch=*/false);
  int64_t PartialBytes = 0;
  R.Root->forEach([&](const Scope &S) {
    PartialBytes =
        std::max(PartialBytes, ReductionOrder::partsBytes(S.Accumulators));
  });
  Workspace::Part Partials = Memory.reserve(E.constant(PartialBytes), false);

  size_t Windows = Rows ? Rows->Windows.size() : 0;
  ArrayTable Table(E, Arrays.size() + R.Results.size() + Windows + 2);
  EntryMap Entries;
  for (const TransferPlan &Array : Arrays)
    Entries[Array.Data] = Table.add(Array);
  for (const Container &Data : R.Containers)
    if (isResult(R, Data))
      Entries[&Data] =
          Table.addResult(*cast<AllocaInst>(Data.Base), /*IsRead=*/false);
  unsigned Scratch = Table.addTemporary(Memory.totalBytes(E.constant(0)));
  AllocaInst *Errno = R.setsErrno() ? E.stackSlot(B.getInt32Ty()) : nullptr;
  unsigned ErrnoEntry = 0;
  if (Errno) {
    B.CreateStore(B.getInt32(0), Errno);
    ErrnoEntry = Table.addResult(*Errno, /*IsRead=*/true);
  }
  giveUpIf(E,
           B.CreateOr(B.CreateNot(Holds), std::exchange(E.Overflow, nullptr)),
           /*IsCounted=*/!Host.IsOptimized);
  E.ParametersAreBounded = true;
  // A rank's share is watched as a part of the whole.
  Watch Watched(E);
  if (!R.Ranks)
    Watched.begin(WeftOnDevice);

  // 2. Let the runtime choose, and find out where the arrays went.
  Constant *Site = createSite(E, Device, Host);
  std::optional<FootprintScan> Scan;
  if (Windows > 0)
    Scan.emplace(E, *Rows, Footprints, /*CountsFailures=*/!Host.IsOptimized);
  Value *Run = Scan ? Scan->beginRun(Site, Work, Table)
                    : E.call("weft_rt_offload_begin", B.getPtrTy(),
                             {Site, Work.emit(E), Table.address(),
                              E.constant(Table.size())});
  giveUpIf(E, B.CreateIsNull(Run), /*IsCounted=*/false);
  for (auto [Data, Number] : Entries)
    Loops.tasklets().Bases[Data] = Table.deviceBase(Number);
  Memory.placeAt(Table.deviceBase(Scratch));
  DeviceErrno = Errno ? Table.deviceBase(ErrnoEntry) : nullptr;

  // 3. Launch.
  KernelBuilder Builder(E, Loops, Device, Run, Host.HasFma);
  if (Rows)
    launchRows(Builder, *Rows, translate(Table, Entries), DeviceErrno,
               Scan ? Scan->HasLongRows : B.getFalse());
  else
    Loops.withSharedTemporaries([&] {
      emitScope(Builder, *R.Root, {}, Memory.addressOf(Partials, nullptr));
    });
  giveUpIf(E,
           B.CreateIsNull(E.call("weft_rt_offload_end", B.getInt64Ty(), Run)),
           /*IsCounted=*/false);
  if (Errno) {
    Value *Code = B.CreateLoad(B.getInt32Ty(), Errno);
    E.ifRarely(B.CreateIsNotNull(Code), [&] {
      B.CreateStore(Code, errnoAddress(E), /*isVolatile=*/true);
    });
  }
  B.CreateRet(B.getTrue());
  Watched.end();
}

Value *Offloading::emitAttempt(Emitter &E, DeviceModule &Device,
                               const HostFallback &Host) {
  CallInst *Ran =
      emitOutlinedCall(E, E.R.SymbolName + ".weft.offload", E.B.getInt1Ty(),
                       [&] { Parts->emitRun(E, Device, Host); });
  Ran->getCalledFunction()->addFnAttr(OffloadAttribute);
  return Ran;
}

void Offloading::emit(DeviceModule &Device, const HostFallback &Host) {
  Region &R = Parts->R;
  Emitter E(R);
  IRBuilder<> &B = E.B;
  Bypass Way(E);
  Value *IsBig =
      B.CreateFCmpOGE(Parts->Work.emitHostCycles(E),
                      ConstantFP::get(B.getDoubleTy(), WeftCyclesBeforeDevice));
  Value *IsWanted =
      B.CreateOr(IsBig, emitRuntimeFlag(B, "weft_rt_device_is_forced"));
  IsWanted = B.CreateOr(IsWanted, emitRuntimeFlag(B, "weft_rt_holders"));
  Way.require(B.CreateAnd(IsWanted, Guard::emitFoldingTest(E)), "weft.offload");
  Way.require(emitAttempt(E, Device, Host), "weft.offloaded");
  E.call(WriteBackFunction, B.getVoidTy());
  Way.finish();
}
