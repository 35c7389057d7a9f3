//===- Classify.h - The kind of work that an instruction does -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_CLASSIFY_H
#define WEFT_LIB_PROFILE_CODE_CLASSIFY_H

#include "Instruction.h"

namespace weft::profile {

/// Sets Computes, Does, IsPacked, UsedBits and Flops from the mnemonic and the
/// operands. LLVM does not install its own tables of x86 instructions.
void classify(Instruction &I);

/// The mnemonic of AVX that does the arithmetic of \p I on a whole vector.
std::string packedMnemonicOf(const Instruction &I);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_CLASSIFY_H
