//===- Outline.h - Emits code into a function of its own ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The code may use the values of the function that it was started from. They
// become arguments, or fields of a context, when the function is finished.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_OUTLINE_H
#define WEFT_CODEGEN_OUTLINE_H

#include "weft/CodeGen/Emitter.h"

namespace weft {

/// A function without parameters, which \p Body has filled.
llvm::Function &emitDraft(Emitter &E, const llvm::Twine &Name,
                          llvm::Type *Result, llvm::function_ref<void()> Body);
/// Whether \p V belongs to another function than \p F.
bool isForeign(const llvm::Value &V, const llvm::Function &F);
/// Replaces \p Draft by a function that takes what it uses of others. Those
/// values are left in \p Arguments.
llvm::Function &bindCaptures(llvm::Function &Draft, Values &Arguments);

/// Calls a new function in which \p Body has emitted code and returns.
llvm::CallInst *emitOutlinedCall(Emitter &E, const llvm::Twine &Name,
                                 llvm::Type *Result,
                                 llvm::function_ref<void()> Body);

struct Task {
  llvm::Function *Entry;
  llvm::Value *Context;
};

/// Makes a function for the runtime, which takes a context and \p Integers more
/// arguments. \p Body gets those.
Task emitTask(Emitter &E, unsigned Integers,
              llvm::function_ref<void(llvm::ArrayRef<llvm::Value *>)> Body);

} // namespace weft

#endif // WEFT_CODEGEN_OUTLINE_H
