//===- Distributing.cpp - From a share to a run on ranks ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   if (the run is big enough && distribute(inputs))
//     weft_rt_write_back();
//   else
//     the host's code;
//
// distribute() checks the region's assumptions, and hands the runtime two
// functions of a box of iterations: one runs it, and one says what it touches.
// The first gets the addresses of all arrays as arguments, globals included,
// since they differ from rank to rank.
//
//===----------------------------------------------------------------------===//

#include "weft/Offload/Distributing.h"

#include "CycleCount.h"
#include "Joins.h"
#include "Touches.h"
#include "weft/Analysis/Refusal.h"
#include "weft/CodeGen/Bypass.h"
#include "weft/CodeGen/Guard.h"
#include "weft/CodeGen/LoopEmitter.h"
#include "weft/CodeGen/Outline.h"
#include "weft/CodeGen/Watch.h"
#include "weft/Graph/Distribution.h"
#include "weft/Offload/Residency.h"
#include "weft/Runtime/RanksAbi.h"
#include "weft/Transforms/MapToRanks.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;

struct Distributing::Prepared {
  Prepared(Region &R, const MachineModel &Machine, Touches Touched,
           bool AlwaysLaunch)
      : R(R), Machine(Machine), Touched(std::move(Touched)), Checks(R),
        Loops(R), Time(R), AlwaysLaunch(AlwaysLaunch) {}

  bool usesThreads() const;
  void bindShare(Emitter &E, ArrayRef<Value *> Arguments);
  void emitOnHost(Emitter &E) const;
  Task emitShare(Emitter &E, Emitter *ForDevice, DeviceModule *Device);
  Constant *createSite(Emitter &E, Function *Share, Function *Footprint,
                       Fallback Otherwise) const;
  void emitRun(Emitter &E, Value *Cycles, Emitter *ForDevice,
               DeviceModule *Device, Fallback Otherwise);

  Region &R;
  MachineModel Machine;
  Touches Touched;
  Guard Checks;
  LoopPlan Loops;
  CycleCount Time;
  bool AlwaysLaunch;
  /// Stand for the arrays' addresses within a share.
  std::deque<Argument> Bases;
  std::unique_ptr<Region> DeviceGraph;
  std::optional<Offloading> DeviceCode;
};

Distributing::Distributing(std::unique_ptr<Prepared> Parts)
    : Parts(std::move(Parts)) {}
Distributing::Distributing(Distributing &&) noexcept = default;
Distributing::~Distributing() = default;

Expected<Distributing> Distributing::prepare(Region &Share,
                                             const MachineModel &Machine,
                                             const SchedulerOptions &Opts) {
  Expected<Touches> Touched = Touches::find(Share);
  if (!Touched)
    return Touched.takeError();
  if (Error E = scheduleShare(Share, Machine, Opts, /*IsForDevice=*/false))
    return E;
  auto Parts = std::make_unique<Prepared>(Share, Machine, std::move(*Touched),
                                          Opts.Stress.has_value());
  if (Share.Isl.hasFailed())
    return refuseAfterFailure(Share.Isl);
  return Distributing(std::move(Parts));
}

Error Distributing::addDevice(std::unique_ptr<Region> Share,
                              const DeviceOptions &Devices,
                              const SchedulerOptions &Opts) {
  // Rank 0 has checked the assumptions, and a result is an array like another.
  Share->Assumed = {};
  Share->Assumed.Violated = isl::set::empty(isl::space::unit(Share->Isl.get()));
  Share->Results.clear();
  // So is a scalar, whose one element not every piece touches.
  for (Container &Data : Share->Containers) {
    if (Data.isTemporary() || Data.HoistedLoad || !Data.Strides.empty())
      continue;
    Data.Strides = {1};
    for (Memlet *M : Share->memletsOf(Data)) {
      M->Subscripts = {0};
      Share->updateRelation(*M);
    }
  }
  if (Error E = screenForDevice(*Share, Devices))
    return E;
  if (Error E =
          scheduleShare(*Share, Parts->Machine, Opts, /*IsForDevice=*/true))
    return E;
  Expected<Offloading> Code = Offloading::prepare(*Share);
  if (!Code)
    return Code.takeError();
  Parts->DeviceCode.emplace(std::move(*Code));
  Parts->DeviceGraph = std::move(Share);
  return Error::success();
}

bool Distributing::hasDevice() const { return Parts->DeviceCode.has_value(); }

bool Distributing::Prepared::usesThreads() const {
  bool Found = false;
  R.Root->forEach([&](const Scope &S) { Found |= S.Place.Threads; });
  return Found;
}

/// The inputs that the words of a WeftPiece are, or null.
static Values inputsOfPiece(const Distribution &Ranks) {
  Values Inputs(2 * WeftGridRank);
  for (auto [Number, Axis] : enumerate(Ranks.Axes)) {
    Inputs[Number] = Axis.Begin;
    Inputs[WeftGridRank + Number] = Axis.End;
  }
  Inputs.append({Ranks.RunsBefore, Ranks.RunsAfter});
  return Inputs;
}

static Value *loadWord(Emitter &E, Type *Ty, Value *Array, size_t Number) {
  Value *First = E.B.CreateIntToPtr(Array, E.B.getPtrTy());
  return E.B.CreateLoad(Ty, E.B.CreateConstGEP1_64(Ty, First, Number));
}

static void bindPiece(Emitter &E, Value *Piece) {
  for (auto [Number, Input] : enumerate(inputsOfPiece(*E.R.Ranks)))
    if (Input)
      E.Inputs[Input] = loadWord(E, E.B.getInt64Ty(), Piece, Number);
}

/// \p E may be for either graph, whose containers are numbered alike.
void Distributing::Prepared::bindShare(Emitter &E,
                                       ArrayRef<Value *> Arguments) {
  for (auto [Number, Array] : enumerate(Touched.Arrays)) {
    auto Place = find_if(R.Containers, [Own = Array.Data](const Container &C) {
      return &C == Own;
    });
    Container &Data = E.R.Containers[Place - R.Containers.begin()];
    Data.Base = &Bases.emplace_back(E.B.getPtrTy());
    E.Inputs[Data.Base] = loadWord(E, E.B.getPtrTy(), Arguments[0], Number);
  }
  bindPiece(E, Arguments[1]);
  for (auto [Number, Data] : enumerate(E.R.Ranks->Scalars))
    E.Inputs[Data->Base] = scalarAddress(E, Arguments[2], Number);
}

void Distributing::Prepared::emitOnHost(Emitter &E) const {
  Value *Workers = usesThreads()
                       ? E.call("weft_rt_max_workers", E.B.getInt64Ty())
                       : E.constant(1);
  FootprintMap Footprints;
  Workspace Memory(E);
  ErrnoLog Errors(E, Memory);
  OpaqueEmitter Opaque(E, Memory, Errors, Footprints);
  LoopEmitter Emission(E, Loops, Memory, Errors, &Opaque, AlwaysLaunch);
  if (!Memory.isEmpty())
    E.ifRarely(E.B.CreateIsNull(Memory.acquire(Memory.totalBytes(Workers),
                                               /*UseRuntime=*/true)),
               [&] { E.call("weft_rt_ranks_out_of_memory", E.B.getVoidTy()); });
  Errors.begin(Workers);
  Emission.run(Workers);
  E.setLocation(R.Location);
  Errors.end(Workers);
  Memory.release(/*UseRuntime=*/true);
}

Task Distributing::Prepared::emitShare(Emitter &E, Emitter *ForDevice,
                                       DeviceModule *Device) {
  return emitTask(E, 3, [&](ArrayRef<Value *> Arguments) {
    Value *HasRun = E.B.getFalse();
    if (ForDevice) {
      ForDevice->B.SetInsertPoint(E.B.GetInsertBlock());
      ForDevice->setLocation(R.Location);
      bindShare(*ForDevice, Arguments);
      HasRun = DeviceCode->emitAttempt(*ForDevice, *Device,
                                       {Machine.HasFma, true, usesThreads()});
    }
    Loops.setVectorWidth(E.function(), Machine);
    bindShare(E, Arguments);
    E.ifThen(
        HasRun, [&] { E.call(WriteBackFunction, E.B.getVoidTy()); },
        [&] { emitOnHost(E); });
  });
}

Constant *Distributing::Prepared::createSite(Emitter &E, Function *Share,
                                             Function *Footprint,
                                             Fallback Otherwise) const {
  const Distribution &Ranks = *R.Ranks;
  int64_t Flags = 0, Cyclic = 0;
  for (auto [Holds, Flag] : std::initializer_list<std::pair<bool, int64_t>>{
           {Ranks.K == Distribution::Reduce, WeftRanksReduce},
           {Ranks.K == Distribution::InTurn, WeftRanksTakeTurns},
           {Ranks.Descends, WeftRanksDescend},
           {Ranks.RunsBefore, WeftRanksRunBefore},
           {Ranks.RunsAfter, WeftRanksRunAfter},
           {!Ranks.Scalars.empty(), WeftRanksHaveScalars},
           {R.setsErrno(), WeftRanksSetErrno},
           {usesThreads(), WeftRanksUseThreads},
           {Otherwise == Fallback::None, WeftRanksStandInForHost}})
    Flags |= Holds ? Flag : 0;
  std::array<uint64_t, WeftGridRank> Halos = {};
  for (auto [Number, Axis] : enumerate(Ranks.Axes)) {
    Cyclic |= int64_t(Axis.IsCyclic) << Number;
    for (const GridArray &Array : Ranks.Arrays)
      if (!Ranks.KeepsOrder)
        Halos[Number] = std::max<uint64_t>(Halos[Number], Array.Halos[Number]);
  }
  IRBuilder<> &B = E.B;
  Constant *Null = ConstantPointerNull::get(B.getPtrTy());
  bool Reduces = Ranks.K == Distribution::Reduce;
  Constant *Fields = ConstantStruct::getAnon(
      {B.getInt64(WeftRankSiteVersion),
       B.CreateGlobalString(siteNameOf(R), "weft.site.name"), B.getInt64(Flags),
       B.getInt64(Ranks.Axes.size()), B.getInt64(Cyclic),
       ConstantDataArray::get(B.getContext(), Halos), Share, Footprint,
       Reduces ? emitReset(E) : Null, Reduces ? emitJoin(E) : Null, Null});
  return new GlobalVariable(E.module(), Fields->getType(), /*isConstant=*/false,
                            GlobalValue::InternalLinkage, Fields,
                            "weft.ranks.site");
}

/// Each of \p Words is a pointer or an i64.
static Value *storeWords(Emitter &E, ArrayRef<Value *> Words) {
  Value *Array = E.stackSlot(ArrayType::get(E.B.getInt64Ty(), Words.size()));
  for (auto [Number, Word] : enumerate(Words))
    E.B.CreateStore(Word,
                    E.B.CreateConstGEP1_64(E.B.getInt64Ty(), Array, Number));
  return Array;
}

/// Its address and size. The padding is zeroed, as the runtime compares bytes.
static Values describeContext(Emitter &E, const Task &Function) {
  auto &Slot = *cast<AllocaInst>(Function.Context);
  uint64_t Bytes = *Slot.getAllocationSize(Slot.getDataLayout());
  BasicBlock &Entry = *Slot.getParent();
  IRBuilder<>(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca())
      .CreateMemSet(&Slot, E.B.getInt8(0), Bytes, Slot.getAlign());
  return {&Slot, E.constant(int64_t(Bytes))};
}

void Distributing::Prepared::emitRun(Emitter &E, Value *Cycles,
                                     Emitter *ForDevice, DeviceModule *Device,
                                     Fallback Otherwise) {
  IRBuilder<> &B = E.B;

  // 1. Check the assumptions, and bound the arrays.
  FootprintMap Footprints;
  E.Overflow = B.getFalse();
  Value *Holds = Checks.emitAssumptions(E, Footprints);
  Values Arrays;
  for (const Touches::Array &Own : Touched.Arrays) {
    ByteRange Bytes = Extremes(E, Own.Elements).bytes(E, *Own.Data);
    Arrays.append({E.constant(Own.Flags), E.input(Own.Data->Base), Bytes.Begin,
                   Bytes.End});
  }
  giveUpIf(E,
           B.CreateOr(B.CreateNot(Holds), std::exchange(E.Overflow, nullptr)),
           /*IsCounted=*/Otherwise != Fallback::HostCode);
  E.ParametersAreBounded = true;
  Watch Watched(E);
  Watched.begin(WeftOnRanks);

  // 2. Describe the run as a WeftRankRun. An axis that the grid lacks is one
  // iteration long.
  Values Run = {Cycles};
  for (auto [Number, Input] : enumerate(inputsOfPiece(*R.Ranks)))
    Run.push_back(Input ? E.input(Input) : E.constant(Number >= WeftGridRank));
  Task Footprint = emitTask(E, 2, [&](ArrayRef<Value *> Arguments) {
    bindPiece(E, Arguments[0]);
    Touched.emit(E, B.CreateIntToPtr(Arguments[1], B.getPtrTy()));
  });
  Task Share = emitShare(E, ForDevice, Device);
  append_range(Run, describeContext(E, Share));
  append_range(Run, describeContext(E, Footprint));
  Run.push_back(storeWords(E, Arrays));
  Run.push_back(E.constant(int64_t(Touched.Arrays.size())));

  // 3. Let the runtime choose.
  Constant *Site = createSite(E, Share.Entry, Footprint.Entry, Otherwise);
  B.CreateRet(B.CreateIsNotNull(
      E.call("weft_rt_ranks_run", B.getInt64Ty(), {Site, storeWords(E, Run)})));
  Watched.end();
}

/// The prologue must leave these inputs alone.
static void reservePlaceholders(Emitter &E) {
  for (const Argument &Input : E.R.Ranks->Placeholders)
    E.Inputs[&Input] = Constant::getNullValue(Input.getType());
}

void Distributing::emit(DeviceModule *Device, Fallback Otherwise) {
  Region &R = Parts->R;
  Emitter E(R);
  E.Host = &Parts->Machine;
  reservePlaceholders(E);
  Bypass Way(E);
  std::optional<Emitter> ForDevice;
  if (Device) {
    ForDevice.emplace(*Parts->DeviceGraph);
    ForDevice->R.Isl.removeBudget();
    ForDevice->B.SetInsertPoint(E.B.GetInsertBlock());
    ForDevice->setLocation(R.Location);
    reservePlaceholders(*ForDevice);
    Guard::emitPrologue(*ForDevice);
  }

  // Outside its two functions, the share is the whole nest.
  for (const GridAxis &Axis : R.Ranks->Axes) {
    E.Inputs[Axis.Begin] = E.evaluate(Axis.Range.Min);
    E.Inputs[Axis.End] = E.add(E.evaluate(Axis.Range.Max), 1);
  }
  for (Value *Switch : {R.Ranks->RunsBefore, R.Ranks->RunsAfter})
    if (Switch)
      E.Inputs[Switch] = E.constant(1);

  Value *Cycles = Parts->Time.emit(E);
  Value *IsWanted = CycleCount::isEnough(E, Cycles);
  Way.require(E.B.CreateAnd(IsWanted, Guard::emitFoldingTest(E)), "weft.ranks");
  if (Parts->Loops.usesWidestVectors() && Parts->Machine.WidestNeedsAvx2) {
    CallInst *HasAvx2 = E.call("weft_rt_has_avx2", E.B.getInt64Ty());
    // Or the data would come home for it.
    HasAvx2->setDoesNotAccessMemory();
    HasAvx2->addFnAttr(Attribute::WillReturn);
    Way.require(E.B.CreateIsNotNull(HasAvx2), "weft.has.avx2");
  }
  CallInst *Ran =
      emitOutlinedCall(E, R.SymbolName + ".weft.ranks", E.B.getInt1Ty(), [&] {
        Parts->emitRun(E, Cycles, ForDevice ? &*ForDevice : nullptr, Device,
                       Otherwise);
      });
  Ran->getCalledFunction()->addFnAttr(OffloadAttribute);
  Way.require(Ran, "weft.distributed");
  E.call(WriteBackFunction, E.B.getVoidTy());
  Way.finish();
}
