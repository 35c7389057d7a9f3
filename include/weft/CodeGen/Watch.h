//===- Watch.h - A region under WEFT_CHECK and WEFT_BISECT ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_WATCH_H
#define WEFT_CODEGEN_WATCH_H

#include "weft/CodeGen/Emitter.h"

#include "weft/Runtime/WatchAbi.h"

namespace weft {

/// The two ends of a region's code, in a function that returns whether it has
/// run. WatchAbi.h shows what they do.
class Watch {
public:
  explicit Watch(Emitter &E) : E(E) {}

  /// Where the guard has passed, and nothing has been acquired or changed.
  void begin(WeftPlace Place);
  /// After the function's last return. Does nothing without begin().
  void end();

private:
  Emitter &E;
  /// Holds the check, or null.
  llvm::AllocaInst *Check = nullptr;
};

} // namespace weft

#endif // WEFT_CODEGEN_WATCH_H
