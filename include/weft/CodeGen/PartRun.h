//===- PartRun.h - An opaque loop in parts --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_PARTRUN_H
#define WEFT_CODEGEN_PARTRUN_H

#include "weft/CodeGen/BodyCopy.h"
#include "weft/CodeGen/Outline.h"

namespace weft {

/// Has the runtime cut the loop into parts. Each makes the folded families'
/// updates in copies of its own, and notes the range of the other families.
class PartRun {
public:
  PartRun(Emitter &E, const Tasklet &T, const FootprintMap &Footprints,
          llvm::Value *Hit);

  struct Loop {
    llvm::Value *First, *Count, *Workers;
    bool IgnoresCost;
    /// Every iteration must be begun, even after a hit.
    bool MustFinish;
    /// Emits an iteration, given its iterator and its worker.
    llvm::function_ref<void(llvm::Value *, llvm::Value *)> Iterate;
    /// Adds the tests that keep a copy of the body from going astray.
    llvm::function_ref<void(BodyCopy &)> Test;
  };
  /// Returns whether the parts have run.
  llvm::Value *emit(const Loop &L);

  /// For use in an iteration: runs \p Iterate once the windows are ready.
  void prepare(llvm::Value *Iterator, llvm::function_ref<void()> Iterate);
  /// Sends the updates of \p Copy to the windows.
  void divert(BodyCopy &Copy);

private:
  /// A WeftWindow, and stack slots for what changes in it. For a folded family,
  /// Begin counts elements from its base, and End those in the window.
  struct Window {
    llvm::Value *Record, *Begin, *End, *Copy;
  };
  void openWindows(llvm::Value *Records);
  void reload(unsigned Family);
  void cover(BodyCopy &Copy, unsigned Family, ByteRange Range,
             llvm::Value *IsOutside);
  void include(unsigned Family, ByteRange Range);
  const IrregularAccess &accessOf(const llvm::Instruction &I) const;
  llvm::Value *iteratorAt(llvm::Value *Number);
  void handInTotals();
  Task emitSample();
  Task emitRun();
  Task emitJoin(const Fold &F);
  llvm::Value *describeFamilies(llvm::Value *&Spans);

  Emitter &E;
  const Tasklet &T;
  const OpaqueBody &Body;
  const FootprintMap &Footprints;
  llvm::Value *Hit;
  const Loop *Current = nullptr;
  std::vector<Window> Windows;
  /// A stack slot for each of the body's.
  Values Totals;
};

} // namespace weft

#endif // WEFT_CODEGEN_PARTRUN_H
