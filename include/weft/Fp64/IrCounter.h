//===- IrCounter.h - Double precision in LLVM IR --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_IRCOUNTER_H
#define WEFT_FP64_IRCOUNTER_H

#include "weft/Fp64/Tally.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class DILocation;
class Function;
class Instruction;
} // namespace llvm

namespace weft::fp64 {

/// Counts the FP64 instructions of \p F into the current unit, with their
/// causes, and shows each to \p Visit.
void countFunction(
    const llvm::Function &F, Tally &Counted,
    llvm::function_ref<void(const llvm::Instruction &)> Visit = nullptr);

/// The path of the file that \p Location is in.
std::string pathOf(const llvm::DILocation &Location);

} // namespace weft::fp64

#endif // WEFT_FP64_IRCOUNTER_H
