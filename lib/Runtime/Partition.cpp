//===- Partition.cpp - Cuts an iteration space into tiles -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Partition.h"

using namespace weft::rt;

/// What packing one row or column of a tile costs, in points of the tile.
static constexpr int64_t PackingCost = 32;

int64_t Axis::getCut(int64_t Index, int64_t Pieces) const {
  if (Index == Pieces)
    return Count;
  // Grains * Index / Pieces without overflow. The longer pieces are spread
  // evenly, so that the cuts are nearly symmetric about the middle.
  return (Grains / Pieces * Index + Grains % Pieces * Index / Pieces) * Grain;
}

int64_t Axis::getLongestPiece(int64_t Pieces) const {
  int64_t Longest = (Grains - 1) / Pieces + 1;
  return Longest == Grains ? Count : Longest * Grain;
}

Grid weft::rt::chooseGrid(const Axis &Rows, const Axis &Columns,
                          int64_t MostTiles) {
  int64_t MostRows = std::min(MostTiles, Rows.getMostPieces());
  if (Columns.getMostPieces() == 1)
    return {MostRows, 1};

  // Integers, because floating point would raise the program's inexact flag.
  using Cost = __int128_t;
  Grid Best = {1, 1};
  Cost BestCost = -1;
  // Ties go to cuts between rows, which keep a worker's memory contiguous.
  for (int64_t RowPieces = MostRows; RowPieces >= 1; --RowPieces) {
    int64_t ColumnPieces =
        std::min(MostTiles / RowPieces, Columns.getMostPieces());
    Cost Height = Rows.getLongestPiece(RowPieces);
    Cost Width = Columns.getLongestPiece(ColumnPieces);
    Cost TileCost = Height * Width + PackingCost * (Height + Width);
    if (BestCost < 0 || TileCost < BestCost) {
      Best = {RowPieces, ColumnPieces};
      BestCost = TileCost;
    }
  }
  return Best;
}
