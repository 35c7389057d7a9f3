// Sparse rows in their usual spellings, each also with arguments that collide.
//
// Eight kernels at two sizes. Each has one hazardous call at each.
// WEFT-EXPECT: region_runs == 16 if stress
// WEFT-EXPECT: guard_failures == 16 if stress
// WEFT-EXPECT: parallel_runs >= 8
//
// A device takes all but the one with a logarithm.
// WEFT-EXPECT: device_runs == 14 if emulator

#include "../Inputs/cases.h"

#include <math.h>

struct Matrix {
  int Rows;
  int *Start, *Column;
  double *Value;
};

KERNEL void accumulate(struct Matrix *m, const double *x, double *y) {
  for (int i = 0; i < m->Rows; i++)
    for (int k = m->Start[i]; k < m->Start[i + 1]; k++)
      y[i] += m->Value[k] * x[m->Column[k]];
}

KERNEL void relax(int n, const int *start, const int *column,
                  const double *value, const double *old, double *u) {
  for (int i = n - 1; i >= 0; i--)
    if (start[i] < start[i + 1] && value[start[i]] > -0.5) {
      double residual = 1;
      for (int k = start[i]; k < start[i + 1]; k++)
        residual -= value[k] * old[column[k]];
      u[i] += residual / value[start[i]];
    }
}

KERNEL void twoOutputs(int n, const int *start, const int *column,
                       const double *x, double *sums, float *logs) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += x[column[k]];
    sums[2 * i] = sum;
    logs[i] = (float)log(fabs(sum));
  }
}

KERNEL void scaleRows(int n, const int *start, double *value,
                      const double *by) {
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      value[k] = value[k] * by[i] + 1;
}

KERNEL void normalize(int n, const int *start, const double *value,
                      double *out) {
  for (int i = 0; i < n; i++) {
    double sum = 1;
    for (const double *p = value + start[i]; p != value + start[i + 1]; p++)
      sum += *p * *p;
    for (int k = start[i + 1] - 1; k >= start[i]; k--)
      out[k] = value[k] / sum;
  }
}

KERNEL void listedRows(int count, const int *rows, const int *start,
                       const double *value, double *y) {
  for (int i = 0; i < count; i++)
    for (int k = start[rows[i]]; k < start[rows[i] + 1]; k++)
      y[rows[i]] += value[k] * k;
}

KERNEL void timesDense(int n, int width, const int *start, const int *column,
                       const double *value, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      for (int j = 0; j < width; j++)
        c[i * width + j] += value[k] * b[column[k] * width + j];
}

KERNEL void searches(int n, const int *start, const int *column,
                     const int *wanted, int *found) {
  for (int i = 0; i < n; i++) {
    found[i] = -1;
    for (int k = start[i]; k < start[i + 1]; k++)
      if (wanted[column[k]] == 3) {
        found[i] = k;
        break;
      }
  }
}

SUPPORT struct Matrix matrix(int n) {
  int *start = ints(n + 1, 12);
  for (int i = 0, sum = 0; i <= n; i++) {
    int length = start[i];
    start[i] = sum;
    sum += length;
  }
  struct Matrix m = {n, start, ints(start[n], n), doubles(start[n])};
  return m;
}

/// Every other row, or with \p repeats some of them twice.
SUPPORT int *list(int count, int repeats) {
  int *rows = ints(count, 1);
  for (int i = 0; i < count; i++)
    rows[i] = 2 * (repeats ? i % (count - 5) : i);
  return rows;
}

SUPPORT void check(int n, int collides) {
  struct Matrix m;
  double *x;
  int *numbers;
#define WITH(...) RUN(m = matrix(n), x = doubles(9 * n), __VA_ARGS__)
#define OTHER(size) (collides ? x : doubles(size))
  WITH(accumulate(&m, x, OTHER(n)));
  WITH(relax(n, m.Start, m.Column, m.Value, x, OTHER(n)));
  WITH(twoOutputs(n, m.Start, m.Column, x, OTHER(2 * n), floats(n)));
  WITH(m.Start[n / 2] *= !collides, scaleRows(n, m.Start, m.Value, x));
  WITH(
      normalize(n, m.Start, m.Value, collides ? m.Value : doubles(m.Start[n])));
  WITH(listedRows(n / 2, list(n / 2, collides), m.Start, m.Value, x));
  WITH(timesDense(n, 9, m.Start, m.Column, m.Value, x, OTHER(9 * n)));
  WITH(numbers = ints(n, 9), searches(n, m.Start, m.Column, numbers,
                                      collides ? numbers : ints(n, 1)));
}

int main(void) {
  for (int collides = 0; collides < 2; collides++) {
    check(37, collides);
    check(40001, collides);
  }
}
