//===- FunctionWork.cpp - What is planned for one function ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FunctionWork.h"

#include "LoopMarks.h"
#include "Remarks.h"
#include "ZeroFills.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace weft;

const TakenNest *FunctionWork::takenAt(const Loop &L) const {
  auto It =
      find_if(Taken, [&](const TakenNest &N) { return &N.Graph->Nest == &L; });
  return It == Taken.end() ? nullptr : &*It;
}

const OffloadedNest *FunctionWork::offloadedAround(const Loop &L) const {
  auto It = find_if(Offloaded, [&](const OffloadedNest &N) {
    return N.Graph->Nest.contains(&L);
  });
  return It == Offloaded.end() ? nullptr : &*It;
}

HostFallback FunctionWork::fallbackFor(const Loop &L,
                                       const MachineModel &Machine) const {
  HostFallback Host{Machine.HasFma, takenAt(L) != nullptr, false};
  for (const TakenNest &Nest : Taken)
    if (L.contains(&Nest.Graph->Nest))
      Nest.Graph->Root->forEach([&](const Scope &S) {
        Host.UsesThreads |= S.Place.Threads && !S.Place.InTurn;
      });
  return Host;
}

void weft::remarkRefusals(const Function &F, ArrayRef<RefusedNest> Refused) {
  for (const RefusedNest &Nest : Refused)
    if (!Nest.IsRepeat)
      remarkRefused(F, Nest.Where->getStartLoc(), Nest.Why);
}

void FunctionWork::remarkOn(const Loop &L) const {
  auto IsOwn = [&](const RefusedNest &Nest) { return Nest.Where == &L; };
  auto Host = find_if(OnHost, IsOwn), Device = find_if(OnDevice, IsOwn);
  const OffloadedNest *Around = offloadedAround(L);
  if (Host != OnHost.end() && !Around)
    remarkRefusals(Original, *Host);
  const TakenNest *Whole =
      L.isOutermost() ? nullptr : takenAt(*L.getParentLoop());
  if (const TakenNest *Own = takenAt(L); Own && !Whole)
    remarkTaken(Original, *Own->Graph);
  if (Whole && Whole->Graph->IsSequence &&
      &L != Whole->Graph->Nest.getSubLoops().front())
    remarkJoined(Original, L.getStartLoc(), *Whole->Graph);
  if (Around && &Around->Graph->Nest == &L)
    remarkOffloaded(Original, *Around->Graph);
  if (Device != OnDevice.end() && !Device->IsRepeat &&
      (Host == OnHost.end() || Host->Why.Why != Device->Why.Why))
    remarkNotOffloaded(Original, L.getStartLoc(), Device->Why);
}

static DeviceModule &moduleFor(const DeviceOptions &Devices, Module &Host,
                               std::deque<DeviceModule> &All) {
  auto It = find_if(
      All, [&](const DeviceModule &D) { return D.options() == Devices; });
  return It != All.end() ? *It : All.emplace_back(Host, Devices);
}

void FunctionWork::lower(std::deque<DeviceModule> &DeviceModules) {
  TimeTraceScope Timer("WeftLower", Original.getName());
  // A nest goes before those that dominate it, whose results it may use, and
  // before those inside it, which change its blocks.
  DenseMap<const BasicBlock *, size_t> Ranks;
  for (auto [Rank, BB] : enumerate(post_order(&Scratch->get())))
    Ranks[BB] = Rank;
  auto PathTo = [&](const Loop *L) {
    SmallVector<size_t> Path;
    for (; L; L = L->getParentLoop())
      Path.insert(Path.begin(), Ranks.at(L->getHeader()));
    return Path;
  };
  std::map<SmallVector<size_t>, std::pair<OffloadedNest *, TakenNest *>> Order;
  for (OffloadedNest &Nest : Offloaded)
    Order[PathTo(&Nest.Graph->Nest)].first = &Nest;
  for (TakenNest &Nest : Taken)
    Order[PathTo(&Nest.Graph->Nest)].second = &Nest;

  DeadFills Fills;
  for (const OffloadedNest &Nest : Offloaded)
    Fills.collect(*Nest.Graph);
  for (const TakenNest &Nest : Taken)
    Fills.collect(*Nest.Graph);
  for (auto [OnDevice, OnHost] : make_second_range(Order)) {
    markDone((OnDevice ? OnDevice->Graph : OnHost->Graph)->Nest);
    if (OnDevice)
      OnDevice->Code.emit(
          moduleFor(OnDevice->Devices, *Original.getParent(), DeviceModules),
          OnDevice->Host);
    if (OnHost)
      OnHost->Code.emit(OnHost->Machine, OnHost->How);
  }
  Fills.moveToFallbacks();
  Scratch->adopt();
}
