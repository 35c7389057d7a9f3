//===- OpaqueEmitter.h - Code for an opaque tasklet -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_OPAQUEEMITTER_H
#define WEFT_LIB_CODEGEN_OPAQUEEMITTER_H

#include "DryRun.h"
#include "Errno.h"
#include "ReplayLog.h"

namespace weft {

/// Does nothing for a region of pure tasklets.
class OpaqueEmitter {
public:
  /// Reserves room in \p Memory for logs and for copies of scratch arrays.
  OpaqueEmitter(Emitter &E, Workspace &Memory, ErrnoLog &Errors,
                const FootprintMap &Footprints);

  /// Comes before the loop, and returns whether that may run. \p Workers is
  /// null if there are no threads.
  llvm::Value *begin(llvm::Value *Workers);
  void emit(llvm::Value *Iterator, llvm::Value *Worker);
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
  void emitLogged(llvm::Value *Iterator, llvm::Value *Worker);
  llvm::Value *mayHitOutputs(const IrregularAccess &A, llvm::Instruction &Copy);
  void emitIteration(llvm::Value *Iterator, llvm::Value *Worker,
                     llvm::Value *Written,
                     llvm::ArrayRef<llvm::Value *> OldValues);

  Emitter &E;
  Workspace &Memory;
  ErrnoLog &Errors;
  const FootprintMap &Footprints;
  const Tasklet *T = nullptr;
  llvm::Value *First = nullptr, *Count = nullptr, *Hit = nullptr;
  std::optional<DryRun> Rehearsal;
  std::optional<ReplayLog> Steps;
  std::vector<Output> Outputs;
  /// For each iteration, a bit for each output that it has written.
  Workspace::Part WrittenLog;
  llvm::DenseMap<const Container *, Workspace::Part> Copies;
};

} // namespace weft

#endif // WEFT_LIB_CODEGEN_OPAQUEEMITTER_H
