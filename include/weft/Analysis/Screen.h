//===- Screen.h - Cheap reasons to leave a nest alone ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These checks need no solver and no copy of the function, so most loops of a
// large program cost no more than one walk over their instructions.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_SCREEN_H
#define WEFT_ANALYSIS_SCREEN_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Support/Error.h"

namespace weft {

enum class CallKind : uint8_t {
  /// A hint to the optimiser, which generated code can do without.
  Hint,
  Pure,
  /// A libm function: pure, except that it may set errno.
  SetsErrno,
  Unknown,
};

CallKind classifyCall(const llvm::CallBase &Call,
                      const llvm::TargetLibraryInfo &TLI);

/// Whether \p I is free of effects that Weft does not model.
bool isModelled(const llvm::Instruction &I, const llvm::TargetLibraryInfo &TLI);

/// Checks pragmas, calls and the kinds of access. Calls for which
/// \p WillBeInlined holds pass.
llvm::Error
screenContents(const llvm::Loop &Nest, const llvm::TargetLibraryInfo &TLI,
               llvm::function_ref<bool(const llvm::CallBase &)> WillBeInlined);

/// Checks that \p Nest reduces, or writes memory and, unless \p TakeAnything,
/// that it is more than one loop that fills or copies.
llvm::Error screenWork(const llvm::Loop &Nest,
                       const llvm::TargetLibraryInfo &TLI, bool TakeAnything);

/// Checks that \p L has one way in and one way out, which is tested on every
/// iteration.
llvm::Error screenShape(const llvm::Loop &L, const llvm::DominatorTree &DT);

/// Whether a loop of \p Nest asks not to be unrolled.
bool forbidsUnrolling(const llvm::Loop &Nest);

} // namespace weft

#endif // WEFT_ANALYSIS_SCREEN_H
