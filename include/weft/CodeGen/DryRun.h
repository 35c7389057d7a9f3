//===- DryRun.h - Tests an opaque body's accesses beforehand --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_DRYRUN_H
#define WEFT_CODEGEN_DRYRUN_H

#include "weft/CodeGen/Guard.h"
#include "weft/CodeGen/Storage.h"

namespace weft {

/// Runs the loop without its stores, so that only its addresses are computed.
class DryRun {
public:
  /// Reserves room in \p Memory.
  DryRun(Emitter &E, const Tasklet &T, Workspace &Memory,
         const FootprintMap &Footprints);

  /// Tests the \p Count iterations from \p First, and sets the byte at \p Hit
  /// if they cannot run side by side. \p Workers may be null.
  void emit(llvm::Value *First, llvm::Value *Count, llvm::Value *Workers,
            llvm::Value *Hit);

private:
  /// A ByteRange that grows, in two slots of memory.
  struct Hull {
    llvm::Value *Begin, *End;
  };
  Hull emptyHull();
  Hull hullOfChunk(llvm::Value *Chunk, unsigned Family);
  ByteRange load(Hull H);
  void store(Hull H, ByteRange Range);
  void include(Hull H, ByteRange Range);
  llvm::Value *append(Hull H, ByteRange Range);
  void emitIteration(llvm::Value *Iterator, llvm::ArrayRef<Hull> Hulls,
                     llvm::Value *Hit);
  void emitChunk(llvm::Value *Chunk, Span Range, llvm::Value *Hit);
  void compareChunks(llvm::Value *Hit);

  Emitter &E;
  const Tasklet &T;
  const OpaqueBody &Body;
  Workspace &Memory;
  const FootprintMap &Footprints;
  Workspace::Part ChunkHulls;
};

} // namespace weft

#endif // WEFT_CODEGEN_DRYRUN_H
