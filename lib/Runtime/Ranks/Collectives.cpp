//===- Collectives.cpp - A plan's exchanges and broadcasts ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Planner.h"

using namespace weft::rt;

/// Rows of equal length at equal distances become one subarray.
static Vector<Subarray> toSubarrays(const ByteSet &Bytes) {
  Vector<Subarray> Parts;
  for (Range Run : Bytes) {
    if (Subarray *Last = Parts.empty() ? nullptr : Parts.end() - 1;
        Last && Last->Length == Run.size()) {
      int64_t Distance = Run.Begin - Last->Address;
      if (Last->Count == 1 && Distance <= Planner::MessageBytes)
        Last->Pitch = Distance;
      if (Distance == Last->Count * Last->Pitch) {
        ++Last->Count;
        continue;
      }
    }
    Parts.push({Run.Begin, Run.size(), 1, Run.size()});
  }
  return Parts;
}

void Planner::count(int64_t Rank, const ByteSet &Bytes, bool IsIncoming) {
  int64_t Count = Bytes.countBytes();
  Load[Rank] += Count;
  Plan.BusiestBytes = std::max(Plan.BusiestBytes, Load[Rank]);
  if (IsIncoming) {
    Plan.Bytes += Count;
    Valid[Rank] = Valid[Rank] | Bytes;
  } else if (Rank == 0) {
    Plan.BytesFromRoot += Count;
    Plan.SentByRoot = Plan.SentByRoot | Bytes;
  }
}

static void putMessage(Script &Text, int64_t Peer, bool IsIncoming,
                       const ByteSet &Bytes) {
  Vector<Subarray> Parts = toSubarrays(Bytes);
  Text.put(Peer);
  Text.put(IsIncoming);
  Text.putList(Parts.begin(), Parts.size());
}

void Planner::useGrid(int64_t Axes) {
  for (Script &Text : Plan.Scripts) {
    Text.put(Order::UseGrid);
    Text.put(Plan.Shape);
    Text.put(Axes);
  }
  ++Plan.Rounds;
}

/// Rank 0 is asked last, since it has most to send.
void Planner::findSources(int64_t To, const ByteSet &Wanted,
                          Transfers &Found) const {
  ByteSet Missing = Wanted - Valid[To];
  for (int64_t From = Ranks - 1; From >= 0 && !Missing.empty(); --From)
    if (ByteSet Part = Missing & Valid[From]; !Part.empty()) {
      Missing = Missing - Part;
      Found.append() = {From, To, std::move(Part)};
    }
  if (!Missing.empty())
    fatal("no rank has the current value of an element; please report this");
}

void Planner::startExchange(Transfers &All) {
  while (!All.empty()) {
    Vector<Script> Messages;
    Vector<int64_t> Counts;
    for (int64_t Rank = 0; Rank < Ranks; ++Rank) {
      Messages.append();
      Counts.push(0);
    }
    for (Transfer &Next : All) {
      ByteSet Bytes = Next.Bytes.takeFirst(MessageBytes);
      for (bool IsIncoming : {false, true}) {
        int64_t Rank = IsIncoming ? Next.To : Next.From;
        putMessage(Messages[Rank], IsIncoming ? Next.From : Next.To, IsIncoming,
                   Bytes);
        count(Rank, Bytes, IsIncoming);
        ++Counts[Rank];
      }
    }
    All.eraseIf([](const Transfer &Next) { return Next.Bytes.empty(); });
    useGrid(0);
    for (int64_t Rank = 0; Rank < Ranks; ++Rank) {
      Plan.Scripts[Rank].put(Order::Exchange);
      Plan.Scripts[Rank].put(Counts[Rank]);
      Plan.Scripts[Rank].append(Messages[Rank]);
    }
  }
}

void Planner::exchange(Transfers &All) {
  if (All.empty())
    return;
  startExchange(All);
  orderAll(Order::Wait);
}

/// The ranks that differ from \p Leader only along \p Axes, in order; none
/// unless it is the first of them.
static Vector<int64_t> listLine(const GridShape &Shape, int64_t Axes,
                                int64_t Leader) {
  GridShape At = getPosition(Shape, Leader), Sizes = {1, 1, 1};
  for (int64_t Axis = 0; Axis < WeftGridRank; ++Axis)
    if ((Axes >> Axis & 1) != 0)
      Sizes[Axis] = At[Axis] == 0 ? Shape[Axis] : 0;
  Vector<int64_t> Line;
  for (int64_t Member = 0; Member < countRanks(Sizes); ++Member) {
    GridShape Step = getPosition(Sizes, Member);
    Line.push(Leader + (((Step[0] * Shape[1]) + Step[1]) * Shape[2]) + Step[2]);
  }
  return Line;
}

/// Of what all ranks in a line read, each broadcasts the bytes that only it
/// has. The first also fetches and broadcasts those that none has. So no rank
/// is sent a byte that it has already.
void Planner::broadcast(const Footprints &All, int64_t Axes) {
  Transfers Fetches, Broadcasts;
  for (int64_t Leader = 0; Leader < Ranks; ++Leader) {
    Vector<int64_t> Line = listLine(Plan.Shape, Axes, Leader);
    if (Line.size() < 2 || All[Leader].ReadAlong[Axes].empty())
      continue;
    ByteSet Common = All[Leader].ReadAlong[Axes].copy(), Held, HeldTwice;
    for (int64_t Member : Line)
      Common = Common & All[Member].ReadAlong[Axes];
    for (int64_t Member : Line) {
      ByteSet Own = Common & Valid[Member];
      HeldTwice = HeldTwice | (Held & Own);
      Held = Held | Own;
    }
    findSources(Leader, Common - Held, Fetches);
    for (int64_t Member : Line) {
      ByteSet Own = (Common & Valid[Member]) - HeldTwice;
      if (Member == Leader)
        Own = Own | (Common - Held);
      if (!Own.empty())
        Broadcasts.append() = {Member, Leader, std::move(Own)};
    }
  }
  exchange(Fetches);
  if (Broadcasts.empty())
    return;

  useGrid(Axes);
  for (Transfer &Next : Broadcasts) {
    Vector<int64_t> Line = listLine(Plan.Shape, Axes, Next.To);
    int64_t Root =
        std::find(Line.begin(), Line.end(), Next.From) - Line.begin();
    while (!Next.Bytes.empty()) {
      ByteSet Bytes = Next.Bytes.takeFirst(MessageBytes);
      for (int64_t Member : Line) {
        Plan.Scripts[Member].put(Order::Broadcast);
        putMessage(Plan.Scripts[Member], Root, Member != Next.From, Bytes);
        count(Member, Bytes, Member != Next.From);
      }
    }
  }
  orderAll(Order::Wait);
}
