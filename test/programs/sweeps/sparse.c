// Sparse products, whose rows are opaque tasklets. A gather from the output is
// found as it happens, and undone.
//
// Eight harmless calls, and three that gather from the
// output.
// WEFT-EXPECT: region_runs == 8 if stress
// WEFT-EXPECT: guard_failures == 3 if stress
// WEFT-EXPECT: region_runs >= 3 if threads
// WEFT-EXPECT: parallel_runs >= 3
// WEFT-STRESS: 0 1

#include "../Inputs/cases.h"

typedef struct {
  int rows;
  int *start, *column;
  double *value;
} Matrix;

KERNEL void product(int rows, const int *start, const int *column,
                    const double *value, const double *x, double *y) {
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

KERNEL void accumulate(const Matrix *a, const double *x, double *y) {
  for (int i = 0; i < a->rows; i++) {
    double sum = y[i];
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      sum += a->value[k] * x[a->column[k]];
    y[i] = sum;
  }
}

// An empty row writes nothing.
KERNEL void accumulateInMemory(const Matrix *a, const double *x, double *y) {
  for (int i = 0; i < a->rows; i++)
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      y[i] += a->value[k] * x[a->column[k]];
}

// It scatters, so it is left alone.
KERNEL void transposed(const Matrix *a, const double *x, double *y) {
  for (int i = 0; i < a->rows; i++)
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      y[a->column[k]] += a->value[k] * x[i];
}

/// Rows are shorter than \p limit, and some are empty.
SUPPORT Matrix withRowsBelow(int limit, int rows) {
  int *start = ints(rows + 1, limit);
  start[0] = 0;
  for (int i = 0; i < rows; i++)
    start[i + 1] += start[i];
  return (Matrix){rows, start, ints(start[rows], rows), doubles(start[rows])};
}

SUPPORT Matrix sparse(int rows) { return withRowsBelow(9, rows); }

int main(void) {
  int n = 50000;
  Matrix a = sparse(n);
  RUN(product(n, a.start, a.column, a.value, doubles(n), doubles(n)));
  a = sparse(n);
  RUN(accumulate(&a, doubles(n), doubles(n)));
  a = sparse(n);
  double *both = doubles(2 * n);
  RUN(accumulate(&a, both, both + n));
  a = sparse(3);
  RUN(accumulate(&a, doubles(3), doubles(3)));
  RUN(product(0, NULL, NULL, NULL, NULL, NULL));
  a = sparse(n);
  RUN(transposed(&a, doubles(n), doubles(n)));
  a = sparse(n);
  RUN(accumulateInMemory(&a, doubles(n), doubles(n)));

  a = sparse(n);
  both = doubles(n);
  RUN(accumulate(&a, both, both));
  // Only the very last entry reads an output.
  a = sparse(n);
  both = doubles(2 * n);
  a.column[a.start[n] - 1] = n;
  RUN(accumulate(&a, both, both + n));

  // Long rows run in pairs, and an odd one is left over.
  n = 1501;
  a = withRowsBelow(130, n);
  RUN(product(n, a.start, a.column, a.value, doubles(n), doubles(n)));
  a = withRowsBelow(130, n);
  RUN(accumulate(&a, doubles(n), doubles(n)));
  a = withRowsBelow(400, n);
  both = doubles(2 * n);
  for (int i = 100; i < n; i += 100)
    a.column[a.start[i]] = n + i - 50;
  RUN(accumulate(&a, both, both + n));
}
