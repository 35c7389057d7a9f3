//===- Delinearize.h - Recovers subscripts from flat offsets --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_DELINEARIZE_H
#define WEFT_LIB_ANALYSIS_DELINEARIZE_H

#include "weft/Graph/Region.h"

namespace weft {

/// Offset[a] == sum over d of Subscripts[a][d] * Strides[d].
struct Shape {
  std::vector<Polynomial> Strides;
  std::vector<std::vector<Polynomial>> Subscripts;
};

struct FlatAccess {
  Polynomial Offset;
  isl::set Domain;
  std::vector<const SourceLoop *> Loops;
};

/// Finds strides under which every subscript is affine, so that
/// (b * T + t) * C + i becomes [b, t, i]. Any choice is right, since the guard
/// checks that rows do not run into each other; a good one passes that check.
Shape delinearize(Region &R, llvm::ArrayRef<FlatAccess> Accesses);

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_DELINEARIZE_H
