//===- Footprint.h - The bytes that pieces touch --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_FOOTPRINT_H
#define WEFT_RUNTIME_RANKS_FOOTPRINT_H

#include "weft/Runtime/Ranks/ByteSet.h"
#include "weft/Runtime/RanksAbi.h"

#include <array>

namespace weft::rt {

using PieceList = Vector<WeftPiece>;

struct Footprint {
  Footprint() = default;
  Footprint(const WeftRankSite &Site, const WeftRankRun &Run,
            const PieceList &Pieces);

  ByteSet Read, Written;
  /// What is read, by the axes along which all ranks read it.
  std::array<ByteSet, WeftTouchWrites> ReadAlong;
};

/// An upper bound on a footprint, found without listing it.
struct FootprintSize {
  FootprintSize(const WeftRankSite &Site, const WeftRankRun &Run,
                const PieceList &Pieces);

  /// Those that are read and written count twice.
  int64_t Bytes = 0, Runs = 0;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_FOOTPRINT_H
