//===- BodySlice.h - The part of an opaque body that some values need -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_BODYSLICE_H
#define WEFT_LIB_OFFLOAD_BODYSLICE_H

#include "BodyFlow.h"
#include "weft/CodeGen/BodyCopy.h"

namespace weft {

class BodySlice {
public:
  /// Starts with the loop's exit test.
  explicit BodySlice(const BodyFlow &Flow);

  /// Adds all that it takes to compute \p V.
  void addValue(llvm::Value *V);
  /// Adds the branches that decide whether \p BB runs.
  void addBlock(const llvm::BasicBlock &BB);
  /// Adds the branches that decide which value \p Phi takes.
  void addChoice(const llvm::PHINode &Phi);

  /// Removes all else from \p Copy. Added instructions stay.
  void trim(BodyCopy &Copy) const;

  llvm::SetVector<llvm::Instruction *> Instructions;
  /// The region's inputs that those use.
  llvm::SetVector<llvm::Value *> Inputs;

private:
  void reach(const llvm::BasicBlock &BB);
  void reachChoice(const llvm::PHINode &Phi);
  void reach(llvm::Value *V);
  void close();

  const BodyFlow &Flow;
  /// This many of Instructions have had their needs added.
  size_t Closed = 0;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_BODYSLICE_H
