//===- Arithmetic.h - Makes a device round as the host does ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_ARITHMETIC_H
#define WEFT_LIB_OFFLOAD_ARITHMETIC_H

#include "weft/Graph/Region.h"
#include "weft/Offload/DeviceOptions.h"

#include "llvm/Support/Error.h"

namespace weft {

/// Leaves no operation of \p Kernel whose rounding is up to the back end,
/// except where the host's is too. \p HostFuses says that it has a fused
/// multiply-add.
void matchHostArithmetic(llvm::Function &Kernel, bool HostFuses);

/// Checks that devices have all types and operations of \p R, with the host's
/// results unless the user allows others. An error is a Refusal.
llvm::Error checkArithmetic(const Region &R, const DeviceOptions &Opts);

/// Whether the flags of \p I let a device get another value than the host.
bool mayDifferOnDevice(const llvm::Instruction &I);

bool callsSquareRoot(const llvm::Instruction &I);
/// Replaces a call of a square root by the intrinsic, which sets no errno.
void dropErrno(llvm::CallInst &SquareRoot);

/// Whether flushing subnormals to zero changes nothing that \p R promises.
bool ignoresFlushing(const Region &R);

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_ARITHMETIC_H
