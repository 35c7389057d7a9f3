//===- BlasAbi.h - Matrix products by a vendor's library ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What code that is built with --weft-blas calls. The rules of Abi.h apply.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_BLASABI_H
#define WEFT_RUNTIME_BLASABI_H

#include <cstdint>

extern "C" {

struct WeftRun;

/// The first element, and the bytes from one row or column to the next.
struct WeftMatrix {
  int64_t Address, RowStep, ColumnStep;
};

/// C += Alpha * A * B. What the loops did to C beforehand has been done.
struct WeftGemm {
  /// 4 for float, and 8 for double.
  int64_t ElementBytes;
  int64_t Rows, Columns, Terms;
  double Alpha;
  WeftMatrix A, B, C;
};

/// How many of \p Workers may each pass a block of rows and columns of
/// \p Product to weft_rt_gemm. With zero, the caller must compute it.
/// \p IsShared says that other workers are busy with other products.
int64_t weft_rt_gemm_workers(const WeftGemm *Product, int64_t Workers,
                             int64_t IsShared);
void weft_rt_gemm(const WeftGemm *Block);

/// Queues \p Product, whose addresses are the device's. Returns zero if the
/// caller must launch a kernel instead.
int64_t weft_rt_launch_gemm(WeftRun *Run, const WeftGemm *Product);
}

#endif // WEFT_RUNTIME_BLASABI_H
