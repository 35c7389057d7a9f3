//===- ReductionOrder.h - The one order of every reordered sum ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The iterations of one output are cut into segments, and those into parts. In
// a part, each of 256 lanes takes every 256th iteration, and the lanes are then
// joined pairwise, neighbours first. The parts are joined in the same way.
//
// The cuts depend on the extents alone, so a sum has the same bits on any
// number of threads and on every device.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_REDUCTIONORDER_H
#define WEFT_CODEGEN_REDUCTIONORDER_H

#include "weft/CodeGen/Accumulators.h"
#include "weft/CodeGen/BoxPlan.h"

namespace weft {

struct ReductionOrder {
  static constexpr int64_t Lanes = 256, SegmentLength = 8 * Lanes;
  /// Of all outputs together: enough to fill the largest cards.
  static constexpr int64_t MaxParts = 1024;

  /// The memory that holds the states of all parts.
  static int64_t partsBytes(const Reduction &Accumulators) {
    return MaxParts * PartialResult::sizeOf(Accumulators) *
           int64_t(sizeof(int64_t));
  }

  /// \p Outer are the iterators around \p Plan's root. \p MostParts must be
  /// MaxParts unless the order is of no consequence.
  ReductionOrder(Emitter &E, const BoxPlan &Plan, const Values &Outer,
                 int64_t MostParts = MaxParts);

  struct Segment {
    /// Those of the output and of the row.
    Values Iterators;
    /// The position of the row's first iteration, and the segment's first
    /// column.
    llvm::Value *RowPosition, *Begin;
  };
  /// \p Iterators end with those of an output.
  void forEachSegment(Emitter &E, llvm::Value *Part, const Values &Iterators,
                      llvm::function_ref<void(const Segment &)> Each) const;
  /// In the order of the source.
  void forEachIteration(Emitter &E, const Values &Iterators,
                        llvm::function_ref<void(const Values &)> Each) const;

  /// The maps, the reduced loops but the last, and the last.
  IterationBox Outputs, Rows, Row;
  llvm::Value *SegmentsInRow, *Segments, *SegmentsInPart, *Parts;
};

/// An array of states, each value in 64 bits.
void storeState(Emitter &E, llvm::ArrayRef<llvm::Value *> State,
                llvm::Value *Array, llvm::Value *Index);
Values loadState(Emitter &E, llvm::ArrayRef<llvm::Value *> Like,
                 llvm::Value *Array, llvm::Value *Index);

} // namespace weft

#endif // WEFT_CODEGEN_REDUCTIONORDER_H
