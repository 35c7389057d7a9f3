//===- Verifier.h - Checks that a graph is well formed --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_VERIFIER_H
#define WEFT_GRAPH_VERIFIER_H

#include "llvm/Support/Error.h"

namespace weft {

class Region;

/// Checks the invariants of Dataflow.h and Scope.h. Whether the schedule
/// respects the dependences is for Dependences::verify().
llvm::Error verifyRegion(const Region &R);

} // namespace weft

#endif // WEFT_GRAPH_VERIFIER_H
