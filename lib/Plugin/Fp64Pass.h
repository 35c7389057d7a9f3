//===- Fp64Pass.h - The FP64 audit inside a compile -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_FP64PASS_H
#define WEFT_LIB_PLUGIN_FP64PASS_H

#include "weft/Fp64/PassOptions.h"

#include "llvm/IR/PassManager.h"

namespace weft {

/// Gives a warning or an error for each source line on which \p Functions, all
/// of one module, use double precision.
void auditFp64(llvm::ArrayRef<const llvm::Function *> Functions,
               const fp64::PassOptions &Opts);

/// Audits a module that is compiled for a GPU. It runs after the optimiser,
/// which narrows some double arithmetic to float.
class Fp64Pass : public llvm::PassInfoMixin<Fp64Pass> {
public:
  explicit Fp64Pass(fp64::PassOptions Opts) : Opts(std::move(Opts)) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

private:
  fp64::PassOptions Opts;
};

} // namespace weft

#endif // WEFT_LIB_PLUGIN_FP64PASS_H
