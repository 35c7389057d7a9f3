//===- Guard.h - Chooses between Weft's code and the original -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_GUARD_H
#define WEFT_CODEGEN_GUARD_H

#include "weft/CodeGen/MaskedFootprint.h"
#include "weft/CodeGen/RowGuard.h"

namespace weft {

class Guard {
public:
  /// Does all the solving that the guard needs, and emits nothing.
  explicit Guard(Region &R);

  /// Computes the region's inputs in front of the nest.
  static void emitPrologue(Emitter &E);
  /// Whether the run is big enough. This stays in the user's function, where it
  /// folds away if the sizes become constants.
  llvm::Value *emitSizeTest(Emitter &E) const;
  /// Whether LLVM will compile the original with the same roundings.
  static llvm::Value *emitFoldingTest(Emitter &E);
  /// Whether the region's assumptions hold. E.Overflow must be set.
  llvm::Value *emitAssumptions(Emitter &E, FootprintMap &Footprints) const;

private:
  struct Work {
    const Scope *Node;
    std::vector<Interval> Box;
    double Density;
  };
  llvm::Value *emitShapeTest(Emitter &E, const Work &W) const;

  const Region &R;
  /// For the deepest tasklets, which hold the time.
  std::vector<Work> Heaviest;
  /// Parallel to R.Assumed.Footprints.
  std::vector<StridedRange> Ranges;
  std::vector<MaskedFootprint> Tested;
  RowGuard Rows;
};

} // namespace weft

#endif // WEFT_CODEGEN_GUARD_H
