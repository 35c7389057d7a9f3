// The product with a sparse matrix's transpose, which scatters and so needs
// --weft-reassociate. All values are whole, so that any order gives one hash.

#include "harness.h"

#ifndef SIZE
#define SIZE 300
#endif
#ifndef STEPS
#define STEPS 50
#endif
#ifndef ROW_LIMIT
#define ROW_LIMIT 54
#endif

struct SparseMatrix {
  int Rows, Columns;
  int *RowStart, *Column;
  double *Value;
};

KERNEL void applyTransposed(const struct SparseMatrix *A, const double *X,
                            double *Y) {
#pragma omp parallel for reduction(+ : Y[ : A->Columns])
  for (int Row = 0; Row < A->Rows; ++Row)
    for (int At = A->RowStart[Row]; At < A->RowStart[Row + 1]; ++At)
      Y[A->Column[At]] += A->Value[At] * X[Row];
}

int main(void) {
  int N = atRunTime(SIZE), Rows = N * N, Band = 2 * N, At = 0;
  struct SparseMatrix A = {Rows, Rows + Band,
                           allocate(sizeof(int) * (Rows + 1)),
                           allocate(sizeof(int) * Rows * ROW_LIMIT),
                           allocate(sizeof(double) * Rows * ROW_LIMIT)};
  double *X = randomDoubles(Rows), *Y = randomDoubles(A.Columns);
  for (int Row = 0; Row < Rows; ++Row) {
    A.RowStart[Row] = At;
    for (int End = At + randomInt(ROW_LIMIT); At < End; ++At) {
      A.Column[At] = Row + randomInt(Band);
      A.Value[At] = randomInt(100);
    }
    X[Row] = randomInt(100);
  }
  A.RowStart[Rows] = At;
  for (int Column = 0; Column < A.Columns; ++Column)
    Y[Column] = randomInt(100);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    applyTransposed(&A, X, Y);
  printSecondsSince(Start);
  printHash(Y, sizeof(double) * A.Columns);
}
