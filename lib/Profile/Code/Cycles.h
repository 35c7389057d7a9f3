//===- Cycles.h - A static bound on an iteration's time -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_CYCLES_H
#define WEFT_LIB_PROFILE_CODE_CYCLES_H

#include "Instruction.h"

#include "llvm/ADT/ArrayRef.h"

namespace weft::profile {

/// An instruction of a real loop or of an imagined one.
struct Issue {
  const Cost *Timing;
  /// How often it runs in an iteration.
  double Share = 1;
  RegisterSet Reads = 0, AddressReads = 0, Writes = 0;
  /// Stands for the place in memory, if that is the same in each iteration.
  const void *Loads = nullptr, *Stores = nullptr;
};

/// The greatest of the bounds that the front end, each execution resource and
/// the chains of dependences set, with all data in the first-level cache.
double cyclesPerIteration(llvm::ArrayRef<Issue> Body, unsigned IssueWidth);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_CYCLES_H
