//===- Message.h - A finding in words -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_MESSAGE_H
#define WEFT_FP64_MESSAGE_H

#include "weft/Fp64/Findings.h"

namespace weft::fp64 {

/// As in "3 FP64 instructions: 2 × cvt.f64.f32, 1 × mul.f64".
std::string headline(const Finding &F);

/// A line for each cause with its fix, and for each way it was inlined.
std::vector<std::string> explanation(const Finding &F);

/// A line for the functions that it occurs in, and one for the units.
std::vector<std::string> whereabouts(const Finding &F);

/// As in "1 line" and "2 lines".
std::string countOf(uint64_t Count, llvm::StringRef Noun);

} // namespace weft::fp64

#endif // WEFT_FP64_MESSAGE_H
