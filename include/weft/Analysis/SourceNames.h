//===- SourceNames.h - What the user calls things -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_SOURCENAMES_H
#define WEFT_ANALYSIS_SOURCENAMES_H

#include "llvm/IR/Instruction.h"

#include <string>

namespace weft {

/// Remarks alone give instructions locations, but the object no line table.
bool hasLineTable(const llvm::Function &F);

/// What the user calls \p V, or nothing if the IR no longer says.
std::string sourceNameOf(const llvm::Value &V);

/// The name of the array that \p Pointer points into; empty if it has none.
std::string arrayNameOf(const llvm::Value *Pointer);

/// The array that \p Access touches, in words for a remark.
std::string describeArrayOf(const llvm::Instruction &Access);

} // namespace weft

#endif // WEFT_ANALYSIS_SOURCENAMES_H
