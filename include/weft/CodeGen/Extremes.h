//===- Extremes.h - The ends of a strided range at run time ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_EXTREMES_H
#define WEFT_CODEGEN_EXTREMES_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

/// One box for each piece of \p Elements.
std::vector<std::vector<Interval>> boxesAround(const isl::set &Elements);

/// The addresses [Begin, End), as integers.
struct ByteRange {
  llvm::Value *Begin, *End;
};

class Extremes {
public:
  /// The boxes may be functions of \p Iterators.
  Extremes(Emitter &E, const StridedRange &Range,
           llvm::ArrayRef<llvm::Value *> Iterators = {});

  /// Whether distinct points are distinct values.
  llvm::Value *hasDistinctRows(Emitter &E) const;
  /// Of the elements of \p Data; both ends are zero if there are none.
  ByteRange bytes(Emitter &E, const Container &Data) const;

  llvm::Value *Least, *Most, *IsEmpty;
  /// For each dimension: its stride's magnitude, and its number of points.
  Values Steps, Counts;

private:
  /// Grows the box from \p Mins to \p Maxes to hold \p Box.
  void include(Emitter &E, llvm::ArrayRef<Interval> Box,
               llvm::ArrayRef<llvm::Value *> Iterators, Values &Mins,
               Values &Maxes);

  Values Widths;
};

using FootprintMap = llvm::DenseMap<const Container *, ByteRange>;

} // namespace weft

#endif // WEFT_CODEGEN_EXTREMES_H
