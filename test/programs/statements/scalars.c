// Scalars that are private to an iteration, that carry a value to the next,
// and that the code after the loops uses.
//
// Six kernels at four sizes.
// WEFT-EXPECT: region_runs == 24 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-EXPECT: region_runs >= 2 if threads
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

KERNEL void rotate(int n, double *x, double *y) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double first = x[i * n + j], second = y[i * n + j];
      x[i * n + j] = 0.6 * first - 0.8 * second;
      y[i * n + j] = 0.8 * first + 0.6 * second;
    }
}

KERNEL void filterRows(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++) {
    double last = 0, beforeLast = 0;
    for (int j = 0; j < n; j++) {
      double next = in[i * n + j] + 0.5 * last - 0.25 * beforeLast;
      beforeLast = last;
      out[i * n + j] = last = next;
    }
  }
}

// As filterRows(), but the state runs on from one row to the next.
KERNEL double filterAll(int n, double *out, const double *in) {
  double last = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = last = in[i * n + j] + 0.5 * last;
  return last;
}

KERNEL double lastRowSum(int n, double *out, const double *in) {
  double sum = -1;
  for (int i = 0; i < n; i++) {
    sum = 0;
    for (int j = 0; j < n; j++)
      sum += in[j * n + i];
    out[i] = sum;
  }
  return sum;
}

KERNEL int counters(int n, double *a) {
  int i, j = -7;
  for (i = 0; i < n; i += 2)
    for (j = 0; j < i; j++)
      a[j * n + i] *= 3;
  return i * 10000 + j;
}

KERNEL int lastPositive(int n, double *a) {
  int found = -1;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (a[i * n + j] > 0.9)
        found = i * n + j;
      a[i * n + j] *= 2;
    }
  return found;
}

SUPPORT void check(int n) {
  RUN(rotate(n, doubles(n * n), doubles(n * n)));
  RUN(filterRows(n, doubles(n * n), doubles(n * n)));
  RUN(printf("%a\n", filterAll(n, doubles(n * n), doubles(n * n))));
  RUN(printf("%a\n", lastRowSum(n, doubles(n), doubles(n * n))));
  RUN(printf("%d\n", counters(n, doubles(n * n))));
  RUN(printf("%d\n", lastPositive(n, doubles(n * n))));
}

int main(void) {
  check(0);
  check(1);
  check(19);
  check(501);
}
