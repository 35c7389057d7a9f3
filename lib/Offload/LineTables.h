//===- LineTables.h - Source lines in device code -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Kernels keep their instructions' source lines and nothing else of the host's
// debug information, so that `weft fp64` and the vendors' tools can show them.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_LINETABLES_H
#define WEFT_LIB_OFFLOAD_LINETABLES_H

#include "llvm/IR/DebugInfoMetadata.h"

namespace weft {

/// Strips the debug information of \p F, but for its instructions' locations.
void keepOnlyLocations(llvm::Function &F);

/// Replaces the debug information of \p M by line tables of the given kind,
/// which share nothing with the locations that they are made from. Locations
/// that were tracked only for remarks are dropped.
void rebuildLineTables(llvm::Module &M,
                       llvm::DICompileUnit::DebugEmissionKind Kind);

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_LINETABLES_H
