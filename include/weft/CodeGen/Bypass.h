//===- Bypass.h - New code in front of a nest -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_BYPASS_H
#define WEFT_CODEGEN_BYPASS_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

/// A way round the original loops, which can be left until it is finished.
class Bypass {
public:
  /// Points \p E in front of its nest, and computes the region's inputs there.
  explicit Bypass(Emitter &E);

  /// Runs the original loops unless \p Condition holds.
  void require(llvm::Value *Condition, const llvm::Twine &Name);
  /// Goes on to the code after the nest, with the region's results.
  void finish();

private:
  Emitter &E;
  llvm::BasicBlock *Exiting, *Exit, *Original;
};

/// Tells the runtime of a WeftEvent.
void countEvent(Emitter &E, int64_t Event);

/// In a function that returns whether it has run: returns false if
/// \p Condition holds. With \p IsCounted, that is a failure of the guard.
void giveUpIf(Emitter &E, llvm::Value *Condition, bool IsCounted);

} // namespace weft

#endif // WEFT_CODEGEN_BYPASS_H
