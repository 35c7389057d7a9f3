// Sparse matrix-vector product: loaded inner bounds and a gathered read.

#include "harness.h"

#ifndef SIZE
#define SIZE 500
#endif
#ifndef STEPS
#define STEPS 50
#endif

// With -DAPART=restrict, no gather needs a test.
#ifndef APART
#define APART
#endif

struct SparseMatrix {
  int Rows;
  int *RowStart, *Column;
  double *Value;
};

KERNEL void apply(const struct SparseMatrix *A, const double *X,
                  double *APART Y) {
  for (int Row = 0; Row < A->Rows; ++Row) {
    double Sum = 0;
    for (int At = A->RowStart[Row]; At < A->RowStart[Row + 1]; ++At)
      Sum += A->Value[At] * X[A->Column[At]];
    Y[Row] = Sum;
  }
}

// Rows of uneven length, some empty, with their entries in a band.
static struct SparseMatrix randomMatrix(int Rows, int Band) {
  enum { RowLimit = 24 };
  struct SparseMatrix A = {Rows, allocate(sizeof(int) * (Rows + 1)),
                           allocate(sizeof(int) * Rows * RowLimit),
                           allocate(sizeof(double) * Rows * RowLimit)};
  int At = 0;
  for (int Row = 0; Row < Rows; ++Row) {
    A.RowStart[Row] = At;
    for (int End = At + randomInt(RowLimit); At < End; ++At) {
      A.Column[At] = (Row + randomInt(Band)) % Rows;
      A.Value[At] = 0.5 * randomReal();
    }
  }
  A.RowStart[Rows] = At;
  return A;
}

int main(void) {
  int N = atRunTime(SIZE), Rows = N * N;
  struct SparseMatrix A = randomMatrix(Rows, 2 * N);
  double *X = randomDoubles(Rows), *Y = randomDoubles(Rows);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    apply(&A, Step % 2 ? Y : X, Step % 2 ? X : Y);
  printSecondsSince(Start);
  printHash(X, sizeof(double) * Rows);
  printHash(Y, sizeof(double) * Rows);
}
