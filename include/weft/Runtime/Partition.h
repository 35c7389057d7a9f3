//===- Partition.h - Cuts an iteration space into tiles -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_PARTITION_H
#define WEFT_RUNTIME_PARTITION_H

#include <algorithm>
#include <cstdint>

namespace weft::rt {

/// The range [0, Count), which may be cut only at multiples of a grain.
class Axis {
public:
  /// \p Count must be positive.
  Axis(int64_t Count, int64_t Grain)
      : Count(Count), Grain(std::clamp<int64_t>(Grain, 1, Count)),
        Grains((Count - 1) / this->Grain + 1) {}

  int64_t size() const { return Count; }
  int64_t countWholeGrains() const { return Count / Grain; }
  int64_t getMostPieces() const { return Grains; }

  /// Where piece \p Index of \p Pieces starts; the end if they are equal.
  int64_t getCut(int64_t Index, int64_t Pieces) const;
  int64_t getLongestPiece(int64_t Pieces) const;

private:
  int64_t Count;
  int64_t Grain;
  int64_t Grains;
};

/// The number of pieces along each axis.
struct Grid {
  int64_t Rows;
  int64_t Columns;

  int64_t size() const { return Rows * Columns; }
};

/// The grid of at most \p MostTiles tiles whose largest tile costs least.
Grid chooseGrid(const Axis &Rows, const Axis &Columns, int64_t MostTiles);

} // namespace weft::rt

#endif // WEFT_RUNTIME_PARTITION_H
