//===- BlasApi.h - What Weft uses of the BLAS libraries -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Declared here, so that Weft builds without their headers.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_RUNTIME_BLAS_BLASAPI_H
#define WEFT_LIB_RUNTIME_BLAS_BLASAPI_H

namespace weft::rt::vendor {

struct Cblas {
  static constexpr int ColumnMajor = 102, Plain = 111, Transposed = 112;
  /// What openblas_get_parallel gives for a build with threads of its own.
  static constexpr int OwnThreads = 1;

  template <typename Real>
  using Gemm = void(int Order, int, int, int M, int N, int K, Real Alpha,
                    const Real *A, int, const Real *B, int, Real Beta, Real *C,
                    int);
};

/// hipBLAS follows cuBLAS, but for its names and constants.
struct GpuBlas {
  static constexpr int Success = 0;
  static constexpr int CublasPlain = 0, CublasTransposed = 1;
  static constexpr int HipblasPlain = 111, HipblasTransposed = 112;

  using Create = int(void **Handle);
  using Destroy = int(void *Handle);
  using SetStream = int(void *Handle, void *Stream);
  template <typename Real>
  using Gemm = int(void *Handle, int, int, int M, int N, int K,
                   const Real *Alpha, const Real *A, int, const Real *B, int,
                   const Real *Beta, Real *C, int);
};

} // namespace weft::rt::vendor

#endif // WEFT_LIB_RUNTIME_BLAS_BLASAPI_H
