//===- Planner.cpp - The order of a run's pieces --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Planner.h"

#include "weft/Runtime/Ranks/WorkerMemory.h"

using namespace weft::rt;

Planner::Planner(Directory &Valid, Actions &Plan, const GridShape &Shape)
    : Valid(Valid), Plan(Plan), Ranks(countRanks(Shape)) {
  Plan.Shape = Shape;
  for (int64_t Rank = 0; Rank < Ranks; ++Rank) {
    Plan.Scripts.append();
    Load.push(0);
  }
}

void Planner::orderAll(Order What) {
  for (Script &Text : Plan.Scripts)
    Text.put(What);
}

void Planner::expect(int64_t Rank, const Footprint &Own) {
  if (Rank == 0)
    return;
  for (const ByteSet *Used : {&Own.Read, &Own.Written})
    for (Range Run : *Used - Valid[Rank])
      if (Run.size() >= 2 * WorkerMemory::HugePageBytes) {
        Plan.Scripts[Rank].put(Order::Expect);
        Plan.Scripts[Rank].put(Run);
      }
}

void Planner::compute(int64_t Rank, const PieceList &Pieces) {
  for (const WeftPiece &Piece : Pieces) {
    Plan.Scripts[Rank].put(Order::Compute);
    Plan.Scripts[Rank].put(Piece);
  }
}

void Planner::noteWrites(int64_t Writer, const ByteSet &Written) {
  for (int64_t Rank = 0; Rank < Ranks && !Written.empty(); ++Rank)
    Valid[Rank] =
        Rank == Writer ? Valid[Rank] | Written : Valid[Rank] - Written;
}

void Planner::noteWrites(const Footprints &All) {
  Vector<Range> Runs;
  int64_t Bytes = 0;
  for (const Footprint &Own : All)
    for (Range Run : Own.Written) {
      Runs.push(Run);
      Bytes += Run.size();
    }
  ByteSet Written(std::move(Runs));
  if (Written.countBytes() != Bytes)
    fatal("two ranks would write the same element; please report this");
  for (int64_t Rank = 0; Rank < Ranks; ++Rank)
    Valid[Rank] = (Valid[Rank] - Written) | All[Rank].Written;
}

void Planner::read(Range Bytes) {
  Transfers Missing;
  findSources(0, ByteSet(Bytes), Missing);
  exchange(Missing);
}

void Planner::overwrite(Range Bytes) { noteWrites(0, ByteSet(Bytes)); }

void Planner::runAlone(const Layout &Cuts, int64_t Rank,
                       const PieceList &Pieces) {
  Footprint Own(*Cuts.Site, *Cuts.Run, Pieces);
  Plan.Runs += Own.Read.countRuns() + Own.Written.countRuns();
  expect(Rank, Own);
  Transfers Missing;
  findSources(Rank, Own.Read, Missing);
  exchange(Missing);
  compute(Rank, Pieces);
  noteWrites(Rank, Own.Written);
}

void Planner::runInTurn(const Layout &Cuts) {
  int64_t Holder = 0;
  auto PassTo = [&](int64_t Rank) {
    if (Rank == Holder)
      return;
    Plan.Scripts[Holder].put(Order::SendScalars);
    Plan.Scripts[Holder].put(Rank);
    Plan.Scripts[Rank].put(Order::ReceiveScalars);
    Plan.Scripts[Rank].put(std::exchange(Holder, Rank));
    ++Plan.Rounds;
  };
  bool Descends = (Cuts.Site->Flags & WeftRanksDescend) != 0;
  for (int64_t Turn = 0; Turn < Ranks; ++Turn) {
    int64_t Rank = Descends ? Ranks - 1 - Turn : Turn;
    if (PieceList Pieces = Cuts.getPieces(Rank); !Pieces.empty()) {
      PassTo(Rank);
      runAlone(Cuts, Rank, Pieces);
    }
  }
  PassTo(0);
}

/// Computes each interior while the halos travel, unless one of them touches a
/// byte that is on its way.
bool Planner::overlapHalos(const Layout &Cuts, Transfers &Halos) {
  const WeftRankSite &Site = *Cuts.Site;
  if (Halos.empty() || Site.Halo[0] + Site.Halo[1] + Site.Halo[2] == 0)
    return false;
  Vector<PieceList> Interiors, Rims;
  Footprints Inside;
  for (int64_t Rank = 0; Rank < Ranks; ++Rank) {
    Cuts.splitOffInterior(Rank, Interiors.append(), Rims.append());
    Inside.append() = Footprint(Site, *Cuts.Run, Interiors[Rank]);
    if (Interiors[Rank].empty())
      return false;
  }
  for (const Transfer &Halo : Halos)
    for (const ByteSet *Touched :
         {&Inside[Halo.To].Read, &Inside[Halo.To].Written,
          &Inside[Halo.From].Written})
      if (!(*Touched & Halo.Bytes).empty())
        return false;

  startExchange(Halos);
  for (int64_t Rank = 0; Rank < Ranks; ++Rank) {
    compute(Rank, Interiors[Rank]);
    Plan.Scripts[Rank].put(Order::Wait);
    compute(Rank, Rims[Rank]);
  }
  return Plan.OverlapsHalos = true;
}

void Planner::runTogether(const Layout &Cuts) {
  Footprints All;
  for (int64_t Rank = 0; Rank < Ranks; ++Rank) {
    Footprint &Own = All.append();
    Own = Footprint(*Cuts.Site, *Cuts.Run, Cuts.getPieces(Rank));
    Plan.Runs += Own.Read.countRuns() + Own.Written.countRuns();
    expect(Rank, Own);
  }
  for (int64_t Axes = WeftTouchWrites - 1; Axes > 0; --Axes)
    broadcast(All, Axes);
  Transfers Missing;
  for (int64_t Rank = 0; Rank < Ranks; ++Rank)
    findSources(Rank, All[Rank].Read, Missing);
  if (!overlapHalos(Cuts, Missing)) {
    exchange(Missing);
    for (int64_t Rank = 0; Rank < Ranks; ++Rank)
      compute(Rank, Cuts.getPieces(Rank));
  }
  noteWrites(All);
}

void Planner::run(const Layout &Cuts) {
  auto Has = [&](int64_t Flags) { return (Cuts.Site->Flags & Flags) != 0; };
  auto RunOnRoot = [&](bool IsBefore) {
    PieceList Statements;
    Statements.push({{}, {}, IsBefore, !IsBefore});
    runAlone(Cuts, 0, Statements);
  };
  if (Has(WeftRanksRunBefore))
    RunOnRoot(/*IsBefore=*/true);
  if (Has(WeftRanksTakeTurns)) {
    runInTurn(Cuts);
  } else {
    bool Joins = Has(WeftRanksReduce | WeftRanksSetErrno);
    if (Joins || Has(WeftRanksHaveScalars))
      orderAll(Order::Fork);
    runTogether(Cuts);
    if (Joins)
      orderAll(Order::Join);
    Plan.Rounds += Has(WeftRanksHaveScalars) + Joins;
  }
  if (Has(WeftRanksRunAfter))
    RunOnRoot(/*IsBefore=*/false);
}
