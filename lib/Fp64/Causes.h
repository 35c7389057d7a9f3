//===- Causes.h - Why an instruction is in double precision ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_CAUSES_H
#define WEFT_LIB_FP64_CAUSES_H

#include "weft/Fp64/Tally.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace weft::fp64 {

/// What in the source made \p I an FP64 instruction, if the IR shows it.
Cause causeOf(const llvm::Instruction &I);

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_CAUSES_H
