// Scatters and carried scalars, which keep their order and so their bits.
//
// Four kernels at two sizes; two of them also with arrays that collide.
// WEFT-EXPECT: region_runs == 8 if stress
// WEFT-EXPECT: guard_failures == 4 if stress
// WEFT-EXPECT: parallel_runs >= 4

#include "../Inputs/cases.h"

#include <math.h>

KERNEL void assemble(int count, const int *nodes, const double *x,
                     const double *stiffness, double *y) {
  for (int e = 0; e < count; e++) {
    double own[8];
    for (int k = 0; k < 8; k++)
      own[k] = x[nodes[8 * e + k]];
    for (int j = 0; j < 8; j++) {
      double force = 0;
      for (int k = 0; k < 8; k++)
        force += stiffness[8 * j + k] * own[k];
      y[nodes[8 * e + j]] += force;
    }
  }
}

// The last row for each target wins.
KERNEL void overwrite(int n, const int *target, const int *length,
                      const double *x, double *y) {
  for (int i = n - 1; i >= 0; i--) {
    double sum = 0;
    for (int k = 0; k < length[i]; k++)
      sum = sum * x[i] + k;
    if (length[i] != 3)
      y[target[i]] = sum;
  }
}

KERNEL double residual(int n, const int *length, const int *column,
                       const double *x, double *r) {
  double norm = 0.5, largest = 0;
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < length[i]; k++)
      sum += x[column[i + k]] * x[k];
    r[i] = sum;
    norm += sum * sum;
    largest = fabs(sum) > largest ? fabs(sum) : largest;
  }
  return norm + largest;
}

KERNEL double smoothed(int n, const int *length, const double *x, double *r) {
  double average = 0;
  for (int i = n - 1; i >= 0; i--) {
    double sum = 0;
    for (int k = 0; k < length[i]; k++)
      sum += x[i] / (k + 1) + x[i] * x[i];
    r[i] = sum;
    average = 0.999 * average + sum;
  }
  return average;
}

// Each row needs the sum so far, so this one is left alone.
KERNEL void running(int n, const int *length, const double *x, double *r) {
  double total = 0;
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < length[i]; k++)
      sum += x[i] * (k + 1) + x[i] * x[i];
    r[i] = total += sum;
  }
}

SUPPORT void check(int n) {
  double *x;
  RUN(assemble(n, ints(8 * n, n), doubles(n), doubles(64), doubles(n)));
  RUN(x = doubles(n), assemble(n, ints(8 * n, n), x, doubles(64), x));
  RUN(overwrite(n, ints(n, n / 2), ints(n, 20), doubles(n), doubles(n / 2)));
  RUN(printf("%a ", residual(n, ints(n, 20), ints(n + 20, n), doubles(n + 20),
                             doubles(n))));
  RUN(x = doubles(n + 20),
      printf("%a ", residual(n, ints(n, 20), ints(n + 20, n), x, x)));
  RUN(printf("%a ", smoothed(n, ints(n, 20), doubles(n), doubles(n))));
  RUN(running(n, ints(n, 20), doubles(n), doubles(n)));
}

int main(void) {
  check(9);
  check(30001);
}
