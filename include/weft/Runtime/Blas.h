//===- Blas.h - Products in the terms of BLAS -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_BLAS_H
#define WEFT_RUNTIME_BLAS_H

#include "weft/Runtime/BlasAbi.h"
#include "weft/Runtime/Driver.h"

#include <optional>

namespace weft::rt {

/// The arguments of a column-major gemm whose beta is one.
struct GemmCall {
  /// Nothing if BLAS cannot express \p Product, or would lose its NaNs.
  static std::optional<GemmCall> of(const WeftGemm &Product);

  struct Operand {
    int64_t Address;
    int Leading;
    bool IsTransposed;

    template <typename Real> Real *elements() const {
      return __builtin_bit_cast(Real *, Address);
    }
  };
  bool IsDouble;
  int M, N, K;
  double Alpha;
  Operand A, B, C;
};

/// cuBLAS or hipBLAS, for one queue. The driver must be entered.
class DeviceBlas {
public:
  /// Loads the library at the first call. False if there is none to use.
  bool open(const Driver &Calls, void *Queue);
  Status multiply(const GemmCall &Call);
  void close();

  struct Library;

private:
  const Library *Own = nullptr;
  void *Handle = nullptr;
  bool WasTried = false;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_BLAS_H
