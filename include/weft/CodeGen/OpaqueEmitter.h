//===- OpaqueEmitter.h - Code for an opaque tasklet -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_OPAQUEEMITTER_H
#define WEFT_CODEGEN_OPAQUEEMITTER_H

#include "weft/CodeGen/DryRun.h"
#include "weft/CodeGen/Errno.h"
#include "weft/CodeGen/PartRun.h"
#include "weft/CodeGen/ReplayLog.h"
#include "weft/CodeGen/RowPairs.h"
#include "weft/CodeGen/ScratchTrace.h"

namespace weft {

/// Does nothing for a region of pure tasklets.
class OpaqueEmitter {
public:
  OpaqueEmitter(Emitter &E, Workspace &Memory, ErrnoLog &Errors,
                const FootprintMap &Footprints);

  /// Reserves room in the memory for logs and for copies of scratch arrays.
  /// \p Holds says whether the region's assumptions do.
  void reserve(llvm::Value *Holds, bool IgnoreThresholds);
  /// Runs the loop, if the tests allow: by \p Schedule, or in parts. \p Workers
  /// is null if there are no threads.
  void run(llvm::Value *Workers, llvm::function_ref<void()> Schedule);
  void emit(llvm::Value *Iterator, llvm::Value *Worker);
  /// The iterations that one worker must run together.
  unsigned grain() const { return Pairs ? 2 : 1; }
  /// Comes after the loop. Runs the deferred steps or, if a test has failed,
  /// puts back the old outputs. Returns whether one has.
  llvm::Value *end();

private:
  /// An element that each iteration may write, and where its old values go.
  struct Output {
    const Memlet *Write;
    Workspace::Part Log;
  };
  llvm::Value *addressOf(const Output &Out, llvm::Value *Iterator);
  llvm::Value *entryOf(Workspace::Part Log, llvm::Value *Iterator,
                       int64_t Bytes);
  void undo();
  void addTests(BodyCopy &Copy);
  void emitLogged(llvm::Value *Iterator, llvm::Value *Worker);
  llvm::Value *mayHitOutputs(const IrregularAccess &A, llvm::Instruction &Copy);
  void emitPrepared(llvm::Value *Iterator, llvm::Value *Worker,
                    llvm::Value *Written,
                    llvm::ArrayRef<llvm::Value *> OldValues);
  void emitIteration(llvm::Value *Iterator, llvm::Value *Worker,
                     llvm::Value *Written,
                     llvm::ArrayRef<llvm::Value *> OldValues);

  Emitter &E;
  Workspace &Memory;
  ErrnoLog &Errors;
  FootprintMap Footprints;
  const Tasklet *T = nullptr;
  llvm::Value *First = nullptr, *Count = nullptr, *Hit = nullptr;
  /// Whether the outputs may have changed, and errno before they did.
  llvm::Value *HasRun = nullptr, *OldErrno = nullptr;
  bool IgnoresCost = false;
  std::optional<ScratchTrace> Trace;
  std::optional<PartRun> Parts;
  std::optional<DryRun> Rehearsal;
  std::optional<ReplayLog> Steps;
  std::optional<RowPairs> Pairs;
  std::vector<Output> Outputs;
  /// For each iteration, a bit for each output that it has written.
  Workspace::Part WrittenLog;
  llvm::DenseMap<const Container *, Workspace::Part> Copies;
};

} // namespace weft

#endif // WEFT_CODEGEN_OPAQUEEMITTER_H
