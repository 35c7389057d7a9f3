//===- BackOff.h - Rests a region that keeps failing ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_BACKOFF_H
#define WEFT_LIB_CODEGEN_BACKOFF_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

/// An attempt that fails while it runs has wasted its time, and the next will
/// probably meet the same data. After a few in a row, ever more are left out.
class BackOff {
public:
  /// Gives up, if this attempt is one of those.
  explicit BackOff(Emitter &E);

  void record(llvm::Value *HasFailed);

private:
  Emitter &E;
  /// The failures in a row, and the attempts that are still to be left out.
  llvm::Value *Failures, *Pause;
};

} // namespace weft

#endif // WEFT_LIB_CODEGEN_BACKOFF_H
