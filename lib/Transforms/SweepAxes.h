//===- SweepAxes.h - The slopes at which a sweep's data flows -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_SWEEPAXES_H
#define WEFT_LIB_TRANSFORMS_SWEEPAXES_H

#include "weft/Analysis/Dependences.h"

namespace weft {

/// Functions of each tasklet's iterators, by its Id, that no dependence
/// decreases. Tasklets in one loop share theirs.
struct Planes {
  /// Per step of time.
  int Slope = 0;
  std::map<unsigned, isl::aff> Of;
};

/// One direction in the arrays that a loop sweeps over again and again.
struct SweepAxis {
  /// For each tasklet, the innermost iterator that its planes depend on.
  std::map<unsigned, unsigned> Dims;
  Planes Forward;
  /// Those that lean the other way. There are none if a step needs its own
  /// results, as in a Gauss-Seidel sweep.
  std::optional<Planes> Backward;
};

/// The axes of the loop \p Time, outermost first, up to the first along which
/// data flows without bound in both directions.
std::vector<SweepAxis> findSweepAxes(Region &R, const Scope &Time,
                                     const DependenceSet &Live);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_SWEEPAXES_H
