//===- OpaqueEmitter.h - Emits an opaque tasklet and its checks -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_OPAQUEEMITTER_H
#define WEFT_LIB_CODEGEN_OPAQUEEMITTER_H

#include "Guard.h"
#include "Storage.h"

namespace weft {

/// Tests each indirect read against the outputs as it happens. Scanning the
/// indices beforehand would cost as much as the loop. After a hit, the old
/// outputs are put back so that the original can run.
class OpaqueEmitter {
public:
  /// Reserves room in \p Memory for the old outputs.
  OpaqueEmitter(Emitter &E, Workspace &Memory, const FootprintMap &Footprints,
                bool UseRuntime);

  void saveOutputs(llvm::Value *Workers);
  void emit(const Tasklet &T, llvm::ArrayRef<llvm::Value *> Iterators);
  /// Restores the outputs if there was a hit, and returns whether there was.
  llvm::Value *undoIfHit(llvm::Value *Workers);

private:
  void copyOutputs(bool Restore, llvm::Value *Workers);
  llvm::Value *loadHit();
  void checkRead(llvm::LoadInst &Load,
                 llvm::ArrayRef<const Container *> Outputs,
                 llvm::BasicBlock *OnHit);

  Emitter &E;
  Workspace &Memory;
  const FootprintMap &Footprints;
  bool UseRuntime;
  std::vector<std::pair<const Container *, Workspace::Part>> Saved;
  llvm::Value *Hit = nullptr;
};

} // namespace weft

#endif // WEFT_LIB_CODEGEN_OPAQUEEMITTER_H
