//===- Layout.cpp - A run's iterations on a grid --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Layout.h"

using namespace weft::rt;

/// The fewest blocks that each rank gets of a cyclic axis. With more, each
/// would pack the operands of a product too often.
static constexpr int64_t CyclicRounds = 8;
/// How much more than need be the busiest rank may get, to save bytes.
static constexpr double Imbalance = 1.15;
static constexpr int64_t SampledRanks = 16;

GridShape weft::rt::getPosition(const GridShape &Shape, int64_t Rank) {
  return {Rank / Shape[2] / Shape[1], Rank / Shape[2] % Shape[1],
          Rank % Shape[2]};
}

Vector<Range> Layout::getBlocks(int64_t Axis, int64_t Position) const {
  Range Whole = {Run->Whole.Begin[Axis], Run->Whole.End[Axis]};
  int64_t Ranks = Shape[Axis];
  Vector<Range> Blocks;
  auto Add = [&](Range Block) {
    if (!Block.empty())
      Blocks.push(Block);
  };
  if (Ranks == 1 || (Site->CyclicAxes >> Axis & 1) == 0) {
    auto Cut = [&](int64_t At) {
      return Whole.Begin + (((Whole.size() * At) + Ranks - 1) / Ranks);
    };
    Add({Cut(Position), Cut(Position + 1)});
    return Blocks;
  }
  // Blocks are a power of two long and count from zero, so that a range which
  // shrinks from run to run leaves its rows where they are.
  int64_t Length = 1;
  while (2 * Length * Ranks * CyclicRounds <= Whole.size())
    Length *= 2;
  int64_t Round = Length * Ranks;
  for (int64_t Begin =
           (((Whole.Begin / Round) - 1) * Round) + (Position * Length);
       Begin < Whole.End; Begin += Round)
    Add(Whole & Range{Begin, Begin + Length});
  return Blocks;
}

PieceList Layout::getPieces(int64_t Rank) const {
  GridShape At = getPosition(Shape, Rank);
  Vector<Range> Middle = getBlocks(1, At[1]), Inner = getBlocks(2, At[2]);
  PieceList Pieces;
  for (Range X : getBlocks(0, At[0]))
    for (Range Y : Middle)
      for (Range Z : Inner)
        Pieces.push({{X.Begin, Y.Begin, Z.Begin}, {X.End, Y.End, Z.End}, 0, 0});
  return Pieces;
}

void Layout::splitOffInterior(int64_t Rank, PieceList &Interior,
                              PieceList &Rim) const {
  for (WeftPiece Left : getPieces(Rank)) {
    bool IsLeft = true;
    for (int64_t Axis = 0; IsLeft && Axis < WeftGridRank; ++Axis) {
      // The maps that wrote the data may have cut it a little differently.
      int64_t Width = Shape[Axis] > 1 ? 2 * Site->Halo[Axis] : 0;
      IsLeft = Left.End[Axis] - Left.Begin[Axis] > 2 * Width;
      if (!IsLeft || Width == 0)
        continue;
      WeftPiece Low = Left, High = Left;
      Low.End[Axis] = Left.Begin[Axis] += Width;
      High.Begin[Axis] = Left.End[Axis] -= Width;
      Rim.push(Low);
      Rim.push(High);
    }
    (IsLeft ? Interior : Rim).push(Left);
  }
}

double Layout::getLargestShare() const {
  double Share = 1;
  for (int64_t Axis = 0; Axis < WeftGridRank; ++Axis) {
    int64_t Extent = Run->Whole.End[Axis] - Run->Whole.Begin[Axis];
    int64_t Largest = (Extent + Shape[Axis] - 1) / Shape[Axis];
    Share *= static_cast<double>(Largest) / static_cast<double>(Extent);
  }
  return Share;
}

Vector<Layout> Layout::listAll(const WeftRankSite &Site, const WeftRankRun &Run,
                               int64_t Ranks) {
  Vector<Layout> All;
  double Least = 1;
  for (int64_t Z = 1; Z <= (Site.Axes > 2 ? Ranks : 1); ++Z)
    for (int64_t Y = 1; Y <= (Site.Axes > 1 ? Ranks / Z : 1); ++Y)
      if (Ranks % (Y * Z) == 0) {
        Layout Next(Site, Run, {Ranks / Y / Z, Y, Z});
        Least = std::min(Least, Next.getLargestShare());
        All.push(Next);
      }
  All.eraseIf([&](const Layout &Next) {
    return Next.getLargestShare() > Imbalance * Least;
  });

  int64_t Step = std::max<int64_t>(Ranks / SampledRanks, 1);
  for (Layout &Next : All)
    for (int64_t Rank = 1; Rank < Ranks; Rank += Step) {
      FootprintSize Own(Site, Run, Next.getPieces(Rank));
      Next.Bytes += Own.Bytes * std::min(Step, Ranks - Rank);
      Next.Runs += Own.Runs * std::min(Step, Ranks - Rank);
    }
  // Of equals, the one that cuts outer loops has the longer rows.
  std::sort(All.begin(), All.end(), [](const Layout &A, const Layout &B) {
    return A.Bytes != B.Bytes ? A.Bytes < B.Bytes : A.Shape > B.Shape;
  });
  return All;
}
