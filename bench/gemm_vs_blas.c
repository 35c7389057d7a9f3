// One timed and checked C += AB, for gemm_vs_blas.py. The arguments are the
// numbers of rows, columns and terms.
//
// -DREAL=float or double sets the type. -DUSE_OPENBLAS calls the library, and
// -DOUTER, -DMIDDLE and -DINNER (I, J and K) otherwise set the loop order.

#include "kernels/harness.h"
#include <limits.h>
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

KERNEL void multiply(int Rows, int Columns, int Terms, const REAL *A,
                     const REAL *B, REAL *C) {
  _Generic(*C, float: cblas_sgemm, double: cblas_dgemm)(
      CblasRowMajor, CblasNoTrans, CblasNoTrans, Rows, Columns, Terms, 1, A,
      Terms, B, Columns, 1, C, Columns);
}
#else
#define END_I Rows
#define END_J Columns
#define END_K Terms
#define LOOP(X) for (int X = 0; X < END_##X; ++X)
#define EXPANDED_LOOP(X) LOOP(X)

KERNEL void multiply(int Rows, int Columns, int Terms, const REAL *A,
                     const REAL *B, REAL *C) {
  EXPANDED_LOOP(OUTER)
    EXPANDED_LOOP(MIDDLE)
      EXPANDED_LOOP(INNER)
        C[I * Columns + J] += A[I * Terms + K] * B[K * Columns + J];
}
#endif

// Entries are small whole numbers, so that the product is exact in any order.
enum { MaxEntry = 8, MaxEdge = 200000, FewestCalls = 2 };
static const double FewestSeconds = 0.1;

static REAL *randomMatrix(int Rows, int Columns) {
  REAL *Matrix = allocate(sizeof(REAL) * Rows * Columns);
  for (int N = 0; N < Rows * Columns; ++N)
    Matrix[N] = randomInt(2 * MaxEntry + 1) - MaxEntry;
  return Matrix;
}

static double *apply(int Rows, int Columns, const REAL *Matrix,
                     const double *X) {
  double *Y = allocate(sizeof(double) * Rows);
  for (int Row = 0; Row < Rows; ++Row) {
    Y[Row] = 0;
    for (int Column = 0; Column < Columns; ++Column)
      Y[Row] += Matrix[Row * Columns + Column] * X[Column];
  }
  return Y;
}

// Freivalds' test, Cx = A(Bx), needs no second product.
static int isProduct(int Rows, int Columns, int Terms, const REAL *A,
                     const REAL *B, const REAL *C) {
  double *X = allocate(sizeof(double) * Columns);
  for (int N = 0; N < Columns; ++N)
    X[N] = 1 + randomInt(1000);
  double *Got = apply(Rows, Columns, C, X),
         *Expected = apply(Rows, Terms, A, apply(Terms, Columns, B, X));
  return memcmp(Got, Expected, sizeof(double) * Rows) == 0;
}

int main(int Argc, char **Argv) {
  long Edges[3];
  for (int N = 0; N < 3; ++N)
    Edges[N] = Argc == 4 ? atol(Argv[N + 1]) : 0;
  for (int N = 0; N < 3; ++N)
    if (Edges[N] < 1 || Edges[N] > MaxEdge ||
        Edges[N] * Edges[(N + 1) % 3] > INT_MAX) {
      fprintf(stderr, "give three sizes from 1 to %d, for matrices of under "
                      "2^31 elements\n", MaxEdge);
      return 2;
    }
  int Rows = Edges[0], Columns = Edges[1], Terms = Edges[2];
  REAL *A = randomMatrix(Rows, Terms), *B = randomMatrix(Terms, Columns),
       *C = randomMatrix(Rows, Columns);

  // The first call also pays for starting threads and mapping buffers.
  double Best = 0, End = now() + FewestSeconds;
  for (int Call = 0; Call < FewestCalls || now() < End; ++Call) {
    memset(C, 0, sizeof(REAL) * Rows * Columns);
    double Start = now();
    multiply(Rows, Columns, Terms, A, B, C);
    double Seconds = now() - Start;
    if (Call == 0 || Seconds < Best)
      Best = Seconds;
  }

  if (!isProduct(Rows, Columns, Terms, A, B, C)) {
    fprintf(stderr, "the product is wrong\n");
    return 1;
  }
#ifdef USE_OPENBLAS
  printf("%s %d\n", openblas_get_corename(), openblas_get_num_threads());
#endif
  fprintf(stderr, "kernel seconds: %.9f\n", Best);
}
