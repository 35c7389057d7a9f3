//===- Sweeps.h - A first look at how a nest walks arrays -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This needs no solver. It only says which nests are worth lifting together, so
// a wrong answer costs time and never a result.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_SWEEPS_H
#define WEFT_ANALYSIS_SWEEPS_H

#include "llvm/ADT/SmallSet.h"
#include "llvm/Analysis/LoopInfo.h"

namespace weft {

/// A nest whose addresses and bounds depend on counters, and not on data.
struct Sweep {
  /// Equal for pointers that are loaded from the same place.
  llvm::SmallSet<size_t, 8> Arrays;
  unsigned Depth = 0;
  /// Each iteration of the innermost loops has outputs of its own, if any.
  bool IsElementwise = true;
};

std::optional<Sweep> describeSweep(const llvm::Loop &Nest);

/// Whether \p L never repeats, and only holds a sequence of nests together.
bool isSequence(const llvm::Loop &L);

} // namespace weft

#endif // WEFT_ANALYSIS_SWEEPS_H
