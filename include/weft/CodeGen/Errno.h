//===- Errno.h - Leaves errno as the original loops would -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// That is the error of the last failing call in source order, or the old value.
// Each worker notes its own last failure with the position of that call.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_ERRNO_H
#define WEFT_CODEGEN_ERRNO_H

#include "weft/CodeGen/Storage.h"

namespace weft {

llvm::Value *errnoAddress(Emitter &E);

class ErrnoLog {
public:
  /// Reserves room in \p Memory if any tasklet needs it.
  ErrnoLog(Emitter &E, Workspace &Memory);
  /// For a device, where only square roots report errors. Any thread that has
  /// one stores it to the int that \p Code will point to.
  ErrnoLog(Emitter &E, Workspace &Memory, llvm::Value *const &Code)
      : E(E), Memory(Memory), SharedCode(&Code) {}

  /// All failures are then domain errors, whose order does not matter.
  bool hasOnlySquareRoots() const { return OnlySquareRoots; }

  void begin(llvm::Value *Workers);
  /// Emits the call made by \p Call, and notes its error.
  llvm::Value *watch(const Tasklet &T, llvm::ArrayRef<llvm::Value *> Iterators,
                     llvm::Value *Worker,
                     llvm::function_ref<llvm::Value *()> Call);
  /// Notes a domain error if any lane of \p Radicand is negative.
  void checkRadicand(llvm::Value *Radicand, llvm::Value *Mask,
                     llvm::Value *Worker);
  void end(llvm::Value *Workers);

private:
  llvm::Value *positionOf(const Tasklet &T,
                          llvm::ArrayRef<llvm::Value *> Iterators);
  void noteIfLater(llvm::Value *Into, llvm::Value *Entry);

  Emitter &E;
  Workspace &Memory;
  bool OnlySquareRoots = true;
  /// A position in the high bits and an error in the low 32; zero for none.
  llvm::IntegerType *EntryType = nullptr;
  Workspace::Part Entries;
  llvm::Value *Before = nullptr;
  llvm::Value *const *SharedCode = nullptr;
};

} // namespace weft

#endif // WEFT_CODEGEN_ERRNO_H
