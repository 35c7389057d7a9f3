//===- Ledger.cpp - Rank 0's record of who has what -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Ledger.h"

using namespace weft::rt;

static constexpr size_t KeptPlans = 32;

Snapshot::Snapshot(Directory Valid) : Shared(create<Contents>()) {
  Shared->BytesAway = AllMemory.size() - Valid[0].countBytes();
  Shared->Valid = std::move(Valid);
}

Snapshot::~Snapshot() {
  if (Shared && --Shared->References == 0)
    destroy(Shared);
}

bool Snapshot::operator==(const Snapshot &Other) const {
  return Shared == Other.Shared ||
         std::equal((**this).begin(), (**this).end(), (*Other).begin());
}

Ledger::Ledger(int64_t Ranks) : Ranks(Ranks), LastShape{Ranks, 1, 1} {
  Directory Valid;
  for (int64_t Rank = 0; Rank < Ranks; ++Rank)
    Valid.append();
  Valid[0] = ByteSet(AllMemory);
  Current = AtHome = Snapshot(std::move(Valid));
}

Ledger::~Ledger() {
  for (Plan *Old : Recent)
    destroy(Old);
}

Plan *Ledger::recall(const Script &Key) {
  for (size_t Index = Recent.size(); Index-- > 0;) {
    Plan *Old = Recent[Index];
    if (!(Old->Key == Key && Old->Before == Current))
      continue;
    // Next time round, the comparison is of pointers.
    Old->Before = Current;
    Old->IsRecalled = true;
    Recent.erase(&Recent[Index]);
    Recent.push(Old);
    return Old;
  }
  return nullptr;
}

template <typename Steps>
Plan *Ledger::make(const GridShape &Shape, Steps Add) const {
  Directory Valid;
  for (const ByteSet &Own : *Current)
    Valid.append() = Own.copy();
  auto *New = create<Plan>();
  Planner Maker(Valid, *New, Shape);
  Add(Maker);
  New->Before = Current;
  New->After = Snapshot(std::move(Valid));
  return New;
}

Plan &Ledger::keep(Script Key, Plan *New) {
  if (Recent.size() == KeptPlans) {
    destroy(Recent[0]);
    Recent.erase(Recent.begin());
  }
  New->Key = std::move(Key);
  Recent.push(New);
  return *New;
}

static Script makeKey(const WeftRankSite &Site, const WeftRankRun &Run) {
  Script Key;
  Key.put(toAddress(&Site));
  Key.put(Run.Whole);
  Key.putList(static_cast<const char *>(Run.Key), Run.KeyBytes);
  return Key;
}

Plan *Ledger::recallRun(const WeftRankSite &Site, const WeftRankRun &Run) {
  return recall(makeKey(Site, Run));
}

Plan &Ledger::planRun(const WeftRankSite &Site, const WeftRankRun &Run) {
  Script Key = makeKey(Site, Run);
  if (Plan *Old = recall(Key))
    return *Old;

  // Only a grid like the last one can find much of the data in place.
  Plan *Best = nullptr;
  for (const Layout &Cuts : Layout::listAll(Site, Run, Ranks)) {
    if (Best && (Best->Bytes == 0 || Current == AtHome ||
                 !std::is_permutation(LastShape.begin(), LastShape.end(),
                                      Cuts.Shape.begin())))
      continue;
    Plan *Next = make(Cuts.Shape, [&](Planner &Maker) { Maker.run(Cuts); });
    if (!Best || Next->Bytes < Best->Bytes)
      std::swap(Best, Next);
    if (Next)
      destroy(Next);
  }
  return keep(std::move(Key), Best);
}

Plan *Ledger::planAccess(Range Bytes, bool IsWrite) {
  Script Key;
  Key.put(int64_t(IsWrite));
  Key.put(Bytes);
  if (Plan *Old = recall(Key))
    return Old;
  return &keep(std::move(Key), make(LastShape, [&](Planner &Maker) {
                 IsWrite ? Maker.overwrite(Bytes) : Maker.read(Bytes);
               }));
}

Plan *Ledger::planRead(Range Bytes) {
  Bytes = Bytes & AllMemory;
  return (*Current)[0].covers(Bytes) ? nullptr
                                     : planAccess(Bytes, /*IsWrite=*/false);
}

Plan *Ledger::planOverwrite(Range Bytes) {
  Bytes = Bytes & AllMemory;
  return std::none_of((*Current).begin() + 1, (*Current).end(),
                      [&](const ByteSet &Own) { return Own.overlaps(Bytes); })
             ? nullptr
             : planAccess(Bytes, /*IsWrite=*/true);
}

void Ledger::commit(const Plan &Done) {
  Current = Done.After;
  LastShape = Done.Shape;
}

void Ledger::reset() { Current = AtHome; }
