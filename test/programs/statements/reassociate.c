// Sums under --weft-reassociate. The terms are small integers, so that every
// order gives the same bits, and a lost or repeated term shows.
//
// Three kernels at three sizes.
// WEFT-EXPECT: region_runs == 9 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-EXPECT: region_runs >= 1 if threads
// WEFT-OPTIONS: --weft-reassociate

#include "../Inputs/cases.h"

KERNEL void rowSums(int n, double *out, const double *a, const double *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i] += a[i * n + j] * x[j];
}

KERNEL double updateAndNorm(int n, double *y, const double *x) {
  double norm = 0;
  for (int i = 0; i < n; i++) {
    y[i] -= 2 * x[i];
    norm += y[i] * y[i];
  }
  return norm;
}

// Every partial sum is stored, so none may be skipped.
KERNEL void prefixSums(int n, double *a) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      a[i * n + j] = sum += a[i * n + j];
  }
}

SUPPORT double *wholeNumbers(int count) {
  double *data = doublesIn(count, -50, 50);
  for (int i = 0; i < count; i++)
    data[i] = (int)data[i];
  return data;
}

SUPPORT void check(int n) {
  RUN(rowSums(n, wholeNumbers(n), wholeNumbers(n * n), wholeNumbers(n)));
  RUN(printf("%a\n",
             updateAndNorm(n * n, wholeNumbers(n * n), wholeNumbers(n * n))));
  RUN(prefixSums(n, wholeNumbers(n * n)));
}

int main(void) {
  check(1);
  check(23);
  check(603);
}
