//===- ReplayLog.h - Runs an opaque body's deferred steps -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_REPLAYLOG_H
#define WEFT_CODEGEN_REPLAYLOG_H

#include "weft/CodeGen/BodyCopy.h"
#include "weft/CodeGen/Storage.h"

namespace weft {

/// Each iteration has a row of records. A record is a step's number, from one,
/// and its operands; a zero ends the row.
class ReplayLog {
public:
  /// Reserves room in \p Memory for \p Count iterations.
  ReplayLog(Emitter &E, const Tasklet &T, Workspace &Memory,
            llvm::Value *Count);

  /// Starts the row of the iteration \p Number, counted from zero.
  void beginRow(llvm::Value *Number);
  /// Replaces the steps in \p Copy by records.
  void record(BodyCopy &Copy);
  void endRow();
  /// Runs all steps, in the order of the source.
  void replay();

private:
  llvm::Value *advance(llvm::Type *Ty);
  void write(llvm::Value *V);
  llvm::Value *read(llvm::Type *Ty);
  void replayStep(const DeferredStep &Step);

  Emitter &E;
  const Tasklet &T;
  const OpaqueBody &Body;
  Workspace &Memory;
  llvm::Value *Count;
  int64_t RowBytes = 1;
  Workspace::Part Rows;
  /// Holds the address of the next field.
  llvm::Value *Cursor = nullptr;
};

} // namespace weft

#endif // WEFT_CODEGEN_REPLAYLOG_H
