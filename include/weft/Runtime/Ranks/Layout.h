//===- Layout.h - A run's iterations on a grid ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_LAYOUT_H
#define WEFT_RUNTIME_RANKS_LAYOUT_H

#include "weft/Runtime/Ranks/Footprint.h"
#include "weft/Runtime/Ranks/Transport.h"

namespace weft::rt {

inline int64_t countRanks(const GridShape &Shape) {
  return Shape[0] * Shape[1] * Shape[2];
}

GridShape getPosition(const GridShape &Shape, int64_t Rank);

/// Each axis is cut into one block for each rank along it, or dealt out in many
/// if it is cyclic.
class Layout {
public:
  Layout(const WeftRankSite &Site, const WeftRankRun &Run,
         const GridShape &Shape)
      : Site(&Site), Run(&Run), Shape(Shape) {}

  /// Those that share the work about as evenly as any, best first by the bytes
  /// that they move if all data starts and ends on rank 0.
  static Vector<Layout> listAll(const WeftRankSite &Site,
                                const WeftRankRun &Run, int64_t Ranks);

  /// None is empty.
  PieceList getPieces(int64_t Rank) const;
  /// The pieces of \p Rank again, with those that need no halo first.
  void splitOffInterior(int64_t Rank, PieceList &Interior,
                        PieceList &Rim) const;
  /// The part of the work that the busiest rank has.
  double getLargestShare() const;

  const WeftRankSite *Site;
  const WeftRankRun *Run;
  GridShape Shape;
  /// Set by listAll: the footprints of all workers.
  int64_t Bytes = 0, Runs = 0;

private:
  Vector<Range> getBlocks(int64_t Axis, int64_t Position) const;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_LAYOUT_H
