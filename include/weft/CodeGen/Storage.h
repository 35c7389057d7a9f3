//===- Storage.h - Where temporaries live ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A temporary was given a copy for every iteration, so that it would not hold
// the scheduler back. Here it loses the dimensions that the schedule does not
// need: most become registers, and the rest share one allocation.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_STORAGE_H
#define WEFT_CODEGEN_STORAGE_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

struct TemporaryLayout {
  const Container *Data;
  /// Each iteration of this loop starts the temporary afresh. Null for the
  /// region as a whole.
  const Scope *Home = nullptr;
  /// The subscripts that still need storage, and their ranges.
  llvm::SmallVector<unsigned> Kept;
  std::vector<Interval> Box;
  /// The most lanes and copies that can be at work in Home.
  unsigned Grain = 1;
  bool IsPerWorker = false;
  /// The number of elements, if it is small enough for the stack.
  std::optional<int64_t> StackElements;
};

std::vector<TemporaryLayout> layOutTemporaries(const Region &R);

/// One block of memory for a run of the region: a shared part, followed by a
/// part for each worker.
class Workspace {
public:
  explicit Workspace(Emitter &E)
      : E(E), Shared(E.constant(0)), PerWorker(E.constant(0)) {}

  struct Part {
    llvm::Value *Offset = nullptr;
    bool IsPerWorker = false;
  };
  Part reserve(llvm::Value *Bytes, bool IsPerWorker);
  bool isEmpty() const { return !IsUsed; }
  llvm::Value *totalBytes(llvm::Value *Workers);
  /// Returns null at run time if there is no memory.
  llvm::Value *acquire(llvm::Value *Bytes, bool UseRuntime);
  void release(bool UseRuntime);
  /// Uses memory that belongs to someone else.
  void placeAt(llvm::Value *Address) { Block = Address; }
  llvm::Value *addressOf(Part P, llvm::Value *Worker);

private:
  Emitter &E;
  llvm::Value *Shared, *PerWorker, *Block = nullptr;
  bool IsUsed = false;
};

} // namespace weft

#endif // WEFT_CODEGEN_STORAGE_H
