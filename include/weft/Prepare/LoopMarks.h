//===- LoopMarks.h - Notes on loops that outlast the compile step ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A nest that calls into another file travels to the LTO link with the user's
// options, since the linker accepts none. A linker without Weft ignores marks.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_LOOPMARKS_H
#define WEFT_PREPARE_LOOPMARKS_H

#include "llvm/Analysis/LoopInfo.h"

#include <optional>
#include <string>
#include <vector>

namespace weft {

void markWaiting(llvm::Loop &L, llvm::ArrayRef<std::string> Options);
/// The options that \p L was compiled with, if it waits for the link.
std::optional<std::vector<std::string>> waitingOptions(const llvm::Loop &L);

/// Keeps a fallback loop from being optimised a second time.
void markDone(llvm::Loop &L);
bool isDone(const llvm::Loop &L);

} // namespace weft

#endif // WEFT_PREPARE_LOOPMARKS_H
