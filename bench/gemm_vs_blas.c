// One timed and checked C += AB, for gemm_vs_blas.py. The size is the argument.
//
// -DREAL=float or double sets the type. -DUSE_OPENBLAS calls the library, and
// -DOUTER, -DMIDDLE and -DINNER (I, J and K) otherwise set the loop order.

#include "kernels/harness.h"
#include <string.h>

#ifndef REAL
#define REAL double
#endif
#ifndef OUTER
#define OUTER I
#define MIDDLE J
#define INNER K
#endif

#ifdef USE_OPENBLAS
#include <cblas.h>
#undef I // From complex.h, which cblas.h includes.

KERNEL void multiply(int N, const REAL *A, const REAL *B, REAL *C) {
  _Generic(*C, float: cblas_sgemm, double: cblas_dgemm)(
      CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, A, N, B, N, 1, C,
      N);
}
#else
KERNEL void multiply(int N, const REAL *A, const REAL *B, REAL *C) {
  for (int OUTER = 0; OUTER < N; ++OUTER)
    for (int MIDDLE = 0; MIDDLE < N; ++MIDDLE)
      for (int INNER = 0; INNER < N; ++INNER)
        C[I * N + J] += A[I * N + K] * B[K * N + J];
}
#endif

// Entries are small whole numbers, so that the product is exact in any order.
enum { MaxEntry = 8, MaxSize = 40000, Calls = 3 };

static REAL *randomMatrix(int N) {
  REAL *Matrix = allocate(sizeof(REAL) * N * N);
  for (int I = 0; I < N * N; ++I)
    Matrix[I] = randomInt(2 * MaxEntry + 1) - MaxEntry;
  return Matrix;
}

static double *apply(int N, const REAL *Matrix, const double *X) {
  double *Y = allocate(sizeof(double) * N);
  for (int I = 0; I < N; ++I) {
    Y[I] = 0;
    for (int J = 0; J < N; ++J)
      Y[I] += Matrix[I * N + J] * X[J];
  }
  return Y;
}

// Freivalds' test, Cx = A(Bx), needs no second product.
static int isProduct(int N, const REAL *A, const REAL *B, const REAL *C) {
  double *X = allocate(sizeof(double) * N);
  for (int I = 0; I < N; ++I)
    X[I] = 1 + randomInt(1000);
  double *Got = apply(N, C, X), *Expected = apply(N, A, apply(N, B, X));
  return memcmp(Got, Expected, sizeof(double) * N) == 0;
}

int main(int Argc, char **Argv) {
  int N = Argc == 2 ? atoi(Argv[1]) : 0;
  if (N < 1 || N > MaxSize) {
    fprintf(stderr, "give one size, from 1 to %d\n", MaxSize);
    return 2;
  }
  REAL *A = randomMatrix(N), *B = randomMatrix(N), *C = randomMatrix(N);

  // The first call also pays for starting threads and mapping buffers.
  double Best = 0;
  for (int Call = 0; Call < Calls; ++Call) {
    memset(C, 0, sizeof(REAL) * N * N);
    double Start = now();
    multiply(N, A, B, C);
    double Seconds = now() - Start;
    if (Call == 0 || Seconds < Best)
      Best = Seconds;
  }

  if (!isProduct(N, A, B, C)) {
    fprintf(stderr, "the product is wrong\n");
    return 1;
  }
#ifdef USE_OPENBLAS
  printf("%s %d\n", openblas_get_corename(), openblas_get_num_threads());
#endif
  fprintf(stderr, "kernel seconds: %.9f\n", Best);
}
