//===- Joins.h - The scalars of a reduction over ranks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_MPI_JOINS_H
#define WEFT_LIB_OFFLOAD_MPI_JOINS_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

/// The place of a region's scalar \p Number among \p Scalars.
llvm::Value *scalarAddress(Emitter &E, llvm::Value *Scalars, size_t Number);

/// The functions Reset and Join of a WeftRankSite.
llvm::Function *emitReset(Emitter &E);
llvm::Function *emitJoin(Emitter &E);

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_MPI_JOINS_H
