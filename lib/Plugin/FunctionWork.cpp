//===- FunctionWork.cpp - What is planned for one function ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FunctionWork.h"

#include "Notes.h"
#include "Remarks.h"
#include "weft/Analysis/Buffers.h"
#include "weft/Analysis/Sweeps.h"
#include "weft/Graph/Distribution.h"
#include "weft/Prepare/Chains.h"
#include "weft/Prepare/LoopMarks.h"
#include "weft/Prepare/ZeroFills.h"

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

const DistributedNest *FunctionWork::distributedAround(const Loop &L) const {
  auto It = find_if(Distributed, [&](const DistributedNest &N) {
    return N.Graph->Nest.contains(&L);
  });
  return It == Distributed.end() ? nullptr : &*It;
}

Region *FunctionWork::graphOnRootAt(const Loop &L) const {
  if (const TakenNest *Own = takenAt(L))
    return Own->Graph.get();
  const OffloadedNest *Around = offloadedAround(L);
  return Around && &Around->Graph->Nest == &L ? Around->Graph.get() : nullptr;
}

Region *FunctionWork::graphOnRootAround(const Loop &L) const {
  Region *Found = nullptr;
  for (const Loop *Outer = L.getParentLoop(); Outer;
       Outer = Outer->getParentLoop())
    if (Region *Own = graphOnRootAt(*Outer))
      Found = Own;
  return Found;
}

bool FunctionWork::isCoveredByRanks(const Loop &L) const {
  return distributedAround(L) ||
         any_of(OnRanks,
                [&](const RefusedNest &Nest) {
                  return Nest.Where == &L &&
                         Nest.Why.Why == Reason::TooLittleWork;
                }) ||
         (!L.isInnermost() && all_of(L, [&](const Loop *Inner) {
           return isCoveredByRanks(*Inner);
         }));
}

static unsigned deepestIn(const Loop &L) {
  unsigned Depth = 0;
  for (const Loop *Inner : L.getLoopsInPreorder())
    Depth = std::max(Depth, Inner->getLoopDepth());
  return Depth;
}

bool FunctionWork::gainsFromRanks(const DistributedNest &Own) const {
  auto RunsOnAll = [&](const Loop &L, unsigned Depth) {
    return any_of(Distributed, [&](const DistributedNest &Other) {
      return L.contains(&Other.Graph->Nest) &&
             deepestIn(Other.Graph->Nest) >= Depth &&
             Other.Graph->Ranks->K != Distribution::InTurn;
    });
  };
  const Loop &L = Own.Graph->Nest;
  if (const Region *Outer = graphOnRootAround(L))
    return isCoveredByRanks(Outer->Nest) &&
           RunsOnAll(Outer->Nest, deepestIn(Outer->Nest));
  // Taking turns only keeps in place the data of other nests.
  const Loop *Parent = L.getParentLoop();
  return !Parent || hasCalls(*Parent) || RunsOnAll(*Parent, 0);
}

void FunctionWork::dropUselessRanks() {
  SmallPtrSet<const Region *, 4> Dropped;
  for (const DistributedNest &Own : Distributed)
    if (!gainsFromRanks(Own)) {
      Dropped.insert(Own.Graph.get());
      OnRanks.push_back(
          {&Own.Graph->Nest,
           Refusal(Reason::NotOnRanks, {},
                   "the other work of the loop around it stays there too"),
           false});
    }
  std::vector<DistributedNest> All = std::exchange(Distributed, {});
  for (DistributedNest &Own : All)
    if (!Dropped.contains(Own.Graph.get()))
      Distributed.push_back(std::move(Own));
}

bool FunctionWork::chainsPay(size_t OwnNests) const {
  size_t Joined = 0, Alone = 0;
  for (const TakenNest &Nest : Taken) {
    const Region &R = *Nest.Graph;
    if (R.IsSequence && !replacedBuffers(R).empty())
      return true;
    if (R.IsSequence)
      Joined += R.Nest.getSubLoops().size();
    else if (R.Nest.isOutermost() || !takenAt(*R.Nest.getParentLoop()))
      ++Alone;
  }
  return Joined > 0 && Alone <= OwnNests + Joined / 2;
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

bool FunctionWork::isLeftAlone(const RefusedNest &Nest) const {
  return !offloadedAround(*Nest.Where) && !distributedAround(*Nest.Where);
}

bool FunctionWork::addsToHostRefusal(const RefusedNest &Nest) const {
  return !Nest.IsRepeat && none_of(OnHost, [&](const RefusedNest &Host) {
    return Host.Where == Nest.Where && Host.Why.Why == Nest.Why.Why;
  });
}

bool FunctionWork::staysOnRoot(const RefusedNest &Nest) const {
  const Loop &L = *Nest.Where;
  return addsToHostRefusal(Nest) && !isSequence(L) &&
         (L.isInnermost() || !isCoveredByRanks(L));
}

void FunctionWork::remarkOn(const Loop &L) const {
  auto IsOwn = [&](const RefusedNest &Nest) { return Nest.Where == &L; };
  auto Host = find_if(OnHost, IsOwn), Device = find_if(OnDevice, IsOwn);
  const OffloadedNest *Around = offloadedAround(L);
  const DistributedNest *Shared = distributedAround(L);
  if (Host != OnHost.end() && isLeftAlone(*Host))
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
  if (Device != OnDevice.end() && addsToHostRefusal(*Device))
    remarkNotOffloaded(Original, L.getStartLoc(), Device->Why);
  if (Shared && &Shared->Graph->Nest == &L)
    remarkDistributed(Original, *Shared->Graph, Shared->Code.hasDevice());
  if (auto Ranks = find_if(OnRanks, IsOwn);
      Ranks != OnRanks.end() && staysOnRoot(*Ranks))
    remarkNotDistributed(Original, L.getStartLoc(), Ranks->Why);
}

static DeviceModule &moduleFor(const DeviceOptions &Devices, Module &Host,
                               std::deque<DeviceModule> &All) {
  auto It = find_if(
      All, [&](const DeviceModule &D) { return D.options() == Devices; });
  return It != All.end() ? *It : All.emplace_back(Host, Devices);
}

void FunctionWork::lower(std::deque<DeviceModule> &DeviceModules,
                         Notes &Verdicts) {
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
  struct Versions {
    DistributedNest *OnRanks = nullptr;
    OffloadedNest *OnDevice = nullptr;
    TakenNest *OnHost = nullptr;
  };
  std::map<SmallVector<size_t>, Versions> Order;
  for (DistributedNest &Nest : Distributed)
    Order[PathTo(&Nest.Graph->Nest)].OnRanks = &Nest;
  for (OffloadedNest &Nest : Offloaded)
    Order[PathTo(&Nest.Graph->Nest)].OnDevice = &Nest;
  for (TakenNest &Nest : Taken)
    Order[PathTo(&Nest.Graph->Nest)].OnHost = &Nest;
  DeadFills Fills;
  for (const OffloadedNest &Nest : Offloaded)
    Fills.collect(*Nest.Graph);
  for (const TakenNest &Nest : Taken)
    Fills.collect(*Nest.Graph);
  Module &M = *Original.getParent();
  for (auto [OnRanks, OnDevice, OnHost] : make_second_range(Order)) {
    Loop &L = (OnRanks    ? OnRanks->Graph
               : OnDevice ? OnDevice->Graph
                          : OnHost->Graph)
                  ->Nest;
    markDone(L);
    SmallVector<const Region *> Inside;
    for (const DistributedNest &Nest : Distributed)
      if (!OnRanks && L.contains(&Nest.Graph->Nest))
        Inside.push_back(Nest.Graph.get());
    std::optional<TakeOver> Way;
    if (!Inside.empty())
      Way.emplace(*graphOnRootAt(L));
    if (OnRanks) {
      Notes::CodeScope Code(Verdicts, *OnRanks->Graph, M);
      OnRanks->Code.emit(OnRanks->Code.hasDevice()
                             ? &moduleFor(OnRanks->Devices, M, DeviceModules)
                             : nullptr,
                         OnHost ? Distributing::Fallback::HostCode
                         : graphOnRootAround(L)
                             ? Distributing::Fallback::None
                             : Distributing::Fallback::OriginalLoops);
    }
    if (OnDevice) {
      Notes::CodeScope Code(Verdicts, *OnDevice->Graph, M);
      OnDevice->Code.emit(moduleFor(OnDevice->Devices, M, DeviceModules),
                          OnDevice->Host);
    }
    if (OnHost) {
      Notes::CodeScope Code(Verdicts, *OnHost->Graph, M);
      OnHost->Code.emit(OnHost->Machine, OnHost->How);
    }
    if (Way)
      Way->emit(Inside);
  }
  Fills.moveToFallbacks();
  Scratch->adopt();
}
