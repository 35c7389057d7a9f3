//===- HostBlas.cpp - Products by the system's CBLAS ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A library that is known to use one thread is called by each of Weft's
// workers. Any other gets whole products, one at a time, since two sets of
// threads would fight over the cores.
//
//===----------------------------------------------------------------------===//

#include "../Vendors/VendorFunction.h"
#include "BlasApi.h"
#include "weft/Runtime/Blas.h"
#include "weft/Runtime/ErrnoKeeper.h"
#include "weft/Runtime/Messages.h"
#include "weft/Runtime/Statistics.h"

#include <csignal>
#include <cstdlib>
#include <pthread.h>

using namespace weft::rt;
using namespace weft::rt::vendor;

static Function<Cblas::Gemm<float>> Sgemm = {"cblas_sgemm", "cblas_sgemm"};
static Function<Cblas::Gemm<double>> Dgemm = {"cblas_dgemm", "cblas_dgemm"};
/// Bound only for an OpenBLAS that many threads may call at once.
static Function<int()> GetThreads = {"", "openblas_get_num_threads"};
static bool IsUsable = false;

/// The setting is the process's, so a program's own OpenBLAS is left alone.
static void takeOverThreads(void *Library, bool IsProgramsOwn) {
  Function<int()> GetKind = {"", "openblas_get_parallel"};
  Function<void(int)> SetThreads = {"", "openblas_set_num_threads"};
  if (GetKind.bind(Library) && GetKind.Address() == Cblas::OwnThreads &&
      GetThreads.bind(Library) && !IsProgramsOwn && SetThreads.bind(Library))
    SetThreads.Address(1);
}

static void load() {
  constexpr const char *Fix = "install OpenBLAS, or name one in WEFT_BLAS";
  bool HadOpenBlas = isLoaded("libopenblas.so.0");
  const char *Chosen = secure_getenv("WEFT_BLAS");
  void *Library = nullptr;
  // Threads that the library starts must not get the program's signals.
  sigset_t All, Own;
  sigfillset(&All);
  pthread_sigmask(SIG_SETMASK, &All, &Own);
  Status Result =
      Chosen && *Chosen
          ? openLibrary(Chosen, {Chosen}, "check WEFT_BLAS", Library)
          : openLibrary("a CBLAS",
                        {"libopenblas.so.0", "libblis.so.4",
                         "libflexiblas.so.3", "libcblas.so.3", "libblas.so.3"},
                        Fix, Library);
  pthread_sigmask(SIG_SETMASK, &Own, nullptr);
  if (!Result.ok())
    return warnOnce("%s", Result.Message.data());
  IsUsable = Sgemm.bind(Library) && Dgemm.bind(Library);
  if (!IsUsable)
    return warnOnce("the BLAS library lacks cblas_sgemm or cblas_dgemm; %s",
                    Fix);
  takeOverThreads(Library, HadOpenBlas);
}

int64_t weft_rt_gemm_workers(const WeftGemm *Product, int64_t Workers,
                             int64_t IsShared) {
  if (!GemmCall::of(*Product))
    return 0;
  ErrnoKeeper Errno;
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  pthread_once(&Once, load);
  if (!IsUsable)
    return 0;
  if (GetThreads.Address && GetThreads.Address() == 1)
    return Workers;
  return IsShared ? 0 : 1;
}

template <typename Real>
static void multiply(Cblas::Gemm<Real> *Gemm, const GemmCall &Call) {
  auto FormOf = [](const GemmCall::Operand &X) {
    return X.IsTransposed ? Cblas::Transposed : Cblas::Plain;
  };
  Gemm(Cblas::ColumnMajor, FormOf(Call.A), FormOf(Call.B), Call.M, Call.N,
       Call.K, Call.Alpha, Call.A.elements<Real>(), Call.A.Leading,
       Call.B.elements<Real>(), Call.B.Leading, 1, Call.C.elements<Real>(),
       Call.C.Leading);
}

void weft_rt_gemm(const WeftGemm *Block) {
  // A block of a product that BLAS can express fails only by being empty.
  std::optional<GemmCall> Call = GemmCall::of(*Block);
  if (!Call)
    return;
  ErrnoKeeper Errno;
  if (Call->IsDouble)
    multiply<double>(Dgemm.Address, *Call);
  else
    multiply<float>(Sgemm.Address, *Call);
  Stats.add(Total::BlasCalls);
}
