//===- Footprint.cpp - The bytes that pieces touch ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Footprint.h"

using namespace weft::rt;

namespace {
struct Dimension {
  int64_t Count, Pitch;
};

/// Counts the touches if it has a size, and else lists them by kind.
struct TouchSink {
  FootprintSize *Size = nullptr;
  std::array<Vector<Range>, WeftTouchWrites + 1> Lists = {};
};
} // namespace

/// More than a nest has loops, or an array subscripts.
static constexpr int64_t MostDimensions = 32;

static void listRuns(Vector<Range> &List, Range First, const Dimension *Inner,
                     const Dimension *Outer) {
  if (Outer == Inner)
    return List.push(First);
  --Outer;
  for (int64_t Index = 0; Index < Outer->Count; ++Index) {
    int64_t Offset = Index * Outer->Pitch;
    listRuns(List, {First.Begin + Offset, First.End + Offset}, Inner, Outer);
  }
}

void weft_rt_ranks_touch(void *Sink, int64_t Kind, int64_t Address,
                         int64_t ElementBytes, const int64_t *Shape,
                         int64_t Rank) {
  if (Rank > MostDimensions)
    fatal("a distributed array has too many dimensions");
  std::array<Dimension, MostDimensions> Dimensions;
  Dimension *Inner = Dimensions.data(), *Outer = Inner;
  for (; Rank > 0; --Rank, Shape += 2) {
    int64_t Count = Shape[0], Pitch = Shape[1];
    if (Count <= 0)
      return;
    Address += std::min<int64_t>(Pitch, 0) * (Count - 1);
    if (Count > 1)
      *Outer++ = {Count, std::abs(Pitch)};
  }
  std::sort(Inner, Outer,
            [](Dimension A, Dimension B) { return A.Pitch < B.Pitch; });
  Range First = {Address, Address + ElementBytes};
  for (; Inner != Outer && Inner->Pitch <= First.size(); ++Inner)
    First.End += Inner->Pitch * (Inner->Count - 1);

  auto &Into = *static_cast<TouchSink *>(Sink);
  if (!Into.Size)
    return listRuns(Into.Lists[Kind], First, Inner, Outer);
  int64_t Runs = 1;
  for (; Inner != Outer; ++Inner)
    Runs *= Inner->Count;
  Into.Size->Runs += Runs;
  Into.Size->Bytes += Runs * First.size();
}

Footprint::Footprint(const WeftRankSite &Site, const WeftRankRun &Run,
                     const PieceList &Pieces) {
  TouchSink Sink;
  for (const WeftPiece &Piece : Pieces)
    Site.Touches(Run.Key, &Piece, &Sink);
  Written = ByteSet(std::move(Sink.Lists[WeftTouchWrites]));
  for (size_t Axes = 0; Axes < ReadAlong.size(); ++Axes) {
    ReadAlong[Axes] = ByteSet(std::move(Sink.Lists[Axes]));
    if (!ReadAlong[Axes].empty())
      Read = Read | ReadAlong[Axes];
  }
}

FootprintSize::FootprintSize(const WeftRankSite &Site, const WeftRankRun &Run,
                             const PieceList &Pieces) {
  TouchSink Sink = {this};
  for (const WeftPiece &Piece : Pieces)
    Site.Touches(Run.Key, &Piece, &Sink);
}
