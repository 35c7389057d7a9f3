//===- DeviceBlas.cpp - Products by cuBLAS and hipBLAS --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Vendors/VendorErrors.h"
#include "../Vendors/VendorFunction.h"
#include "BlasApi.h"
#include "weft/Runtime/Blas.h"
#include "weft/Runtime/Messages.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>

using namespace weft::rt;
using namespace weft::rt::vendor;

struct DeviceBlas::Library {
  int Plain, Transposed;
  Function<GpuBlas::Create> Create;
  Function<GpuBlas::Destroy> Destroy;
  Function<GpuBlas::SetStream> SetStream;
  Function<GpuBlas::Gemm<float>> Sgemm;
  Function<GpuBlas::Gemm<double>> Dgemm;
  pthread_once_t Once = PTHREAD_ONCE_INIT;
  bool IsUsable = false;

  void load(const char *Title, std::initializer_list<const char *> Names,
            const char *Fix) {
    void *File = nullptr;
    if (Status Result = openLibrary(Title, Names, Fix, File); !Result.ok())
      return warnOnce("%s", Result.Message.data());
    IsUsable = Create.bind(File) && Destroy.bind(File) &&
               SetStream.bind(File) && Sgemm.bind(File) && Dgemm.bind(File);
    if (!IsUsable)
      warnOnce("%s lacks functions that Weft needs; %s", Title, Fix);
  }
};

static DeviceBlas::Library Cublas = {GpuBlas::CublasPlain,
                                     GpuBlas::CublasTransposed,
                                     {"cublasCreate", "cublasCreate_v2"},
                                     {"cublasDestroy", "cublasDestroy_v2"},
                                     {"cublasSetStream", "cublasSetStream_v2"},
                                     {"cublasSgemm", "cublasSgemm_v2"},
                                     {"cublasDgemm", "cublasDgemm_v2"}};
static DeviceBlas::Library Hipblas = {GpuBlas::HipblasPlain,
                                      GpuBlas::HipblasTransposed,
                                      {"hipblasCreate", "hipblasCreate"},
                                      {"hipblasDestroy", "hipblasDestroy"},
                                      {"hipblasSetStream", "hipblasSetStream"},
                                      {"hipblasSgemm", "hipblasSgemm"},
                                      {"hipblasDgemm", "hipblasDgemm"}};

/// The vendors' packages put \p File where the loader may not look.
static std::array<char, PATH_MAX>
installed(const char *Variable, const char *Usual, const char *File) {
  const char *Root = secure_getenv(Variable);
  std::array<char, PATH_MAX> Path = {};
  std::snprintf(Path.data(), Path.size(), "%s/%s", Root && *Root ? Root : Usual,
                File);
  return Path;
}

static void loadCublas() {
  Cublas.load(
      "cuBLAS",
      {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11",
       installed("CUDA_PATH", "/usr/local/cuda", "lib64/libcublas.so").data()},
      "install it, or set CUDA_PATH");
}

static void loadHipblas() {
  Hipblas.load(
      "hipBLAS",
      {"libhipblas.so.3", "libhipblas.so.2", "libhipblas.so.1",
       "libhipblas.so.0",
       installed("ROCM_PATH", "/opt/rocm", "lib/libhipblas.so").data()},
      "install it, or set ROCM_PATH");
}

bool DeviceBlas::open(const Driver &Calls, void *Queue) {
  if (WasTried || (Calls.Target != WeftForCuda && Calls.Target != WeftForRocm))
    return Own != nullptr;
  WasTried = true;
  bool IsCuda = Calls.Target == WeftForCuda;
  Library &Found = IsCuda ? Cublas : Hipblas;
  pthread_once(&Found.Once, IsCuda ? loadCublas : loadHipblas);
  if (!Found.IsUsable)
    return false;
  int Code = Found.Create.Address(&Handle);
  if (Code == GpuBlas::Success) {
    Code = Found.SetStream.Address(Handle, Queue);
    if (Code == GpuBlas::Success)
      Own = &Found;
    else
      Found.Destroy.Address(Handle);
  }
  if (!Own)
    warnOnce("%s or %s gave status %d; Weft's own kernels run instead",
             Found.Create.Name, Found.SetStream.Name, Code);
  return Own != nullptr;
}

Status DeviceBlas::multiply(const GemmCall &Call) {
  auto FormOf = [&](const GemmCall::Operand &X) {
    return X.IsTransposed ? Own->Transposed : Own->Plain;
  };
  // A new handle reads both factors from the host's memory, during the call.
  auto CallWith = [&](const auto &Gemm, auto Beta) {
    using Real = decltype(Beta);
    auto Alpha = static_cast<Real>(Call.Alpha);
    int Code = Gemm.Address(
        Handle, FormOf(Call.A), FormOf(Call.B), Call.M, Call.N, Call.K, &Alpha,
        Call.A.elements<Real>(), Call.A.Leading, Call.B.elements<Real>(),
        Call.B.Leading, &Beta, Call.C.elements<Real>(), Call.C.Leading);
    return Code == GpuBlas::Success
               ? Status()
               : fail(Status::Failure, "%s gave status %d", Gemm.Name, Code);
  };
  return Call.IsDouble ? CallWith(Own->Dgemm, 1.0) : CallWith(Own->Sgemm, 1.0F);
}

void DeviceBlas::close() {
  if (Own)
    Own->Destroy.Address(Handle);
  *this = {};
}
