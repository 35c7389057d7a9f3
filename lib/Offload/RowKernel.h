//===- RowKernel.h - Kernels for irregular loops --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_ROWKERNEL_H
#define WEFT_LIB_OFFLOAD_ROWKERNEL_H

#include "KernelBuilder.h"
#include "RowPlan.h"

namespace weft {

/// For each access of the body, the pointer that gives its place on the device
/// when its address on the host is added.
using Translation = llvm::MapVector<const llvm::Instruction *, llvm::Value *>;

/// \p ErrnoCode is where a domain error goes, if the body can have one.
void launchRows(KernelBuilder &K, const RowPlan &Plan,
                const Translation &Origins, llvm::Value *ErrnoCode,
                llvm::Value *HasLongRows);

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_ROWKERNEL_H
