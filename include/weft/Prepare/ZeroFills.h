//===- ZeroFills.h - Keeps needless zeros out of a buffer -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A std::vector's constructor touches all its pages. If a region does without
// that array, only the original loops need the zeros.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_ZEROFILLS_H
#define WEFT_PREPARE_ZEROFILLS_H

#include "weft/Analysis/LocalObjects.h"
#include "weft/Graph/Region.h"

#include "llvm/IR/PassManager.h"

namespace weft {

/// Turns into a memset each loop that zeroes a local array under a condition,
/// as a constructor's does.
bool formZeroFills(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

class DeadFills {
public:
  /// Notes those that \p R does not need. Call before any region is emitted.
  void collect(const Region &R);
  /// Moves them to the original loops. Call after all regions are emitted.
  void moveToFallbacks() const;

private:
  struct Fill {
    LocalObject Object;
    const llvm::Loop *Nest;
  };
  llvm::MapVector<llvm::Instruction *, Fill> Fills;
};

} // namespace weft

#endif // WEFT_PREPARE_ZEROFILLS_H
