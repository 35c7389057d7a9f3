//===- Specialize.h - Gives kernels their callers' constants --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_SPECIALIZE_H
#define WEFT_CODEGEN_SPECIALIZE_H

#include "llvm/IR/PassManager.h"

namespace weft {

/// Kernels are made before inlining, which often turns sizes into constants.
/// The original loops then divide and unroll by those, and so must the kernel.
/// LLVM neither revisits arguments so late nor sees through a task's context.
class SpecializeKernelsPass
    : public llvm::PassInfoMixin<SpecializeKernelsPass> {
public:
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &MAM);
};

} // namespace weft

#endif // WEFT_CODEGEN_SPECIALIZE_H
