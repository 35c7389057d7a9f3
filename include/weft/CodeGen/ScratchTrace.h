//===- ScratchTrace.h - Tracing one iteration's scratch -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_SCRATCHTRACE_H
#define WEFT_CODEGEN_SCRATCHTRACE_H

#include "weft/CodeGen/BodyCopy.h"
#include "weft/CodeGen/Storage.h"

namespace weft {

/// Runs the address arithmetic of one iteration, twice: to find the extents of
/// the traced arrays, and to see that it reads only what it has written.
class ScratchTrace {
public:
  /// Failures set the byte at \p Hit.
  ScratchTrace(Emitter &E, const Tasklet &T, Workspace &Memory,
               llvm::Value *Iterator, llvm::Value *Hit);

  /// Adds the traced arrays to \p Footprints, tests them against the others,
  /// and reserves memory for check(). Does nothing after a hit.
  void measure(FootprintMap &Footprints);
  void check();

private:
  struct Array {
    const OpaqueBody::Scratch *Scratch;
    /// Where the trace pretends that it is, and what it touches there.
    int64_t Base;
    ByteRange Touched = {};
    /// A byte for each granule, set once that is written.
    Workspace::Part Shadow = {};
    llvm::Value *ShadowBytes = nullptr;
  };
  using Observer =
      llvm::function_ref<void(BodyCopy &, const IrregularAccess &, ByteRange)>;
  void trace(Observer Observe);
  /// Calls \p Each for each array that \p A may be in, with whether it is.
  void forArraysOf(const IrregularAccess &A, llvm::Value *Address,
                   llvm::function_ref<void(size_t, llvm::Value *)> Each);

  Emitter &E;
  const Tasklet &T;
  const OpaqueBody &Body;
  Workspace &Memory;
  llvm::Value *Iterator, *Hit;
  std::vector<Array> Arrays;
  /// All accesses are to whole granules of this alignment.
  llvm::Align Granule = llvm::Align(64);
};

} // namespace weft

#endif // WEFT_CODEGEN_SCRATCHTRACE_H
