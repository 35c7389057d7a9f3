// Products through the system's CBLAS. The data are small integers, so every
// order of a sum gives the same value, and NaNs must end up where they did.

// REQUIRES: cblas
// RUN: %clang -O2 %s -o %t.plain && %t.plain > %t.expected
// RUN: %weft-cc -O2 --weft-blas %s -o %t
// DEFINE: %{run} = env WEFT_STATS=%t.json OMP_NUM_THREADS=1
// DEFINE: %{check} = diff %t.expected %t.out && cat %t.err %t.json | FileCheck %s
// RUN: %{run} %t > %t.out 2> %t.err && %{check} --implicit-check-not=weft:
// CHECK: "guard_failures": 0,
// CHECK: "blas_calls": 13,

// Each worker passes its own block to OpenBLAS.
// RUN: %{run} OMP_NUM_THREADS=2 %t > %t.out && %{check} --check-prefix=TWO
// TWO: "blas_calls": 2{{[0-9]}},

// A program's own OpenBLAS keeps its threads. It gets whole products, and none
// from a batch that is on threads already.
// RUN: %{run} OMP_NUM_THREADS=2 %t 2 > %t.out && %{check} --check-prefix=OWN
// OWN: "blas_calls": 9,

// RUN: %{run} WEFT_BLAS=%t.absent %t > %t.out 2> %t.err
// RUN: %{check} --check-prefix=NONE -DWHY="check WEFT_BLAS"
// RUN: %{run} WEFT_BLAS=libm.so.6 %t > %t.out 2> %t.err
// RUN: %{check} --check-prefix=NONE -DWHY="lacks cblas_sgemm"
// NONE: weft: warning: {{.*}}[[WHY]]
// NONE: "blas_calls": 0,

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL static __attribute__((noinline, used))
#define SUPPORT static __attribute__((noinline, annotate("weft-off")))
#define FOR(i, n) for (int i = 0; i < n; i++)

KERNEL void byRows(int m, int n, int p, int ld, double alpha, double beta,
                   const double *a, const double *b, double *c) {
  FOR(i, m) {
    FOR(j, n) c[i * ld + j] *= beta;
    FOR(k, p) FOR(j, n) c[i * ld + j] += alpha * a[i * ld + k] * b[k * ld + j];
  }
}

KERNEL void byColumns(int m, int n, int p, int ld, const double *a,
                      const double *b, double *c) {
  FOR(j, n) FOR(k, p) FOR(i, m) c[i + j * ld] -= a[k + i * ld] * b[k + j * ld];
}

// Overwrites what c held, and has a prologue and an epilogue.
KERNEL void layer(int m, int n, int p, const float *x, const float *w,
                  const float *bias, float *c) {
  FOR(i, m) FOR(j, n) {
    float sum = bias[j];
    FOR(k, p) sum += x[i * p + k] * w[j * p + k];
    c[i * n + j] = sum > 0 ? sum : sum / 2;
  }
}

KERNEL void spaced(int n, int step, const double *a, const double *b, double *c) {
  FOR(i, n) FOR(j, n) FOR(k, n)
    c[i * n + j] += a[(i * n + k) * step] * b[k * n + j];
}

KERNEL void batch(int count, int n, const double *a, const double *b, double *c) {
  FOR(t, count) FOR(i, n) FOR(j, n) FOR(k, n)
    c[(t * n + i) * n + j] += a[(t * n + i) * n + k] * b[(t * n + k) * n + j];
}

// Neither of these is a gemm.
KERNEL void lower(int n, const double *a, double *c) {
  FOR(i, n) FOR(j, i + 1) FOR(k, n) c[i * n + j] += a[i * n + k] * a[j * n + k];
}
KERNEL void shifted(int n, const double *a, const double *b, double *c) {
  FOR(i, n) FOR(j, n) FOR(k, n) c[i * n + j] += (a[i * n + k] + 1) * b[k * n + j];
}

enum { Size = 1 << 17 };
static double A[Size], B[Size], C[Size];
static float X[Size], W[Size], Y[Size];

SUPPORT void next(const char *Label) {
  double Hash = 0;
  FOR(i, Size) {
    Hash += (isnan(C[i]) ? 0.5 : C[i]) * (i % 1009);
    Hash += (isnan(Y[i]) ? 0.25 : Y[i]) * (i % 997);
    X[i] = A[i] = i == 1000 ? NAN : i * 7 % 11 - 5;
    W[i] = B[i] = i * 5 % 13 - 6;
    Y[i] = C[i] = i % 4099 == 77 ? NAN : i % 3;
  }
  printf("%s: %a\n", Label, Hash);
}
#define RUN(call) (call, next(#call))

int main(int Count, char **Arguments) {
  void *Own = Count > 1 ? dlopen("libopenblas.so.0", RTLD_NOW) : NULL;
  if (Own)
    ((void (*)(int))dlsym(Own, "openblas_set_num_threads"))(atoi(Arguments[1]));
  next("start");
  RUN(byRows(301, 203, 157, 311, 2, 3, A, B, C));
  RUN(byRows(301, 203, 157, 311, -1, 0, A, B, C));
  RUN(byRows(203, 301, 157, 301, 0.5, 1, A, B, C));
  RUN(byRows(201, 203, 203, 203, 1, 1, A, A, C));
  RUN(byColumns(301, 203, 157, 311, A, B, C));
  RUN(byColumns(157, 203, 301, 301, A, B, C));
  RUN(layer(301, 203, 157, X, W, W, Y));
  RUN(layer(157, 301, 203, X, W, W, Y));
  RUN(spaced(201, 1, A, B, C));
  RUN(batch(4, 151, A, B, C));
  // These run Weft's own kernel.
  RUN(byRows(301, 203, 157, 311, 0, 1, A, B, C));
  RUN(byRows(301, 203, 157, 311, INFINITY, 1, A, B, C));
  RUN(spaced(201, 2, A, B, C));
  RUN(lower(201, A, C));
  RUN(shifted(201, A, B, C));
  return Own && ((int (*)(void))dlsym(Own, "openblas_get_num_threads"))() != 2;
}
