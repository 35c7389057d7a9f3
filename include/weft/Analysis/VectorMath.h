//===- VectorMath.h - Vector forms of libm --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_VECTORMATH_H
#define WEFT_ANALYSIS_VECTORMATH_H

#include "weft/Plugin/Options.h"

#include "llvm/Analysis/TargetLibraryInfo.h"

namespace weft {

class Region;
struct Expr;

struct VectorFunction {
  std::string Name;
  unsigned Lanes;
  llvm::CallingConv::ID Convention = llvm::CallingConv::C;
};

/// The library that -fveclib names, and then glibc's if it may be used.
class VectorMath {
public:
  VectorMath(const llvm::Function &F, const llvm::TargetLibraryInfo &TLI,
             Libmvec Glibc, unsigned VectorBytes);

  /// What computes \p E, if that is a call which may be approximated. It is the
  /// same for every instance, so that no result depends on how a loop is cut.
  std::optional<VectorFunction> find(const Expr &E) const;
  bool isUsedIn(const Region &R) const;
  /// What LLVM's own vectoriser can call.
  VectorMath forLlvm() const;

private:
  std::optional<VectorFunction> findInGlibc(const llvm::CallInst &Call) const;

  llvm::TargetLibraryInfo TLI;
  Libmvec Glibc;
  unsigned VectorBytes;
};

} // namespace weft

#endif // WEFT_ANALYSIS_VECTORMATH_H
