// Triangular products whose output is also an operand. The first three read
// only elements that are still unchanged; their twins read results.
//
// Five kernels at three sizes.
// WEFT-EXPECT: region_runs == 15 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-EXPECT: region_runs >= 3
// WEFT-OPTIONS: --weft-cache=16K,128K,512K
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

KERNEL void readsLaterRows(int n, double *b, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < n; k++)
        b[i * n + j] += a[k * n + i] * b[k * n + j];
      b[i * n + j] *= 1.5;
    }
}

KERNEL void readsEarlierRowsDescending(int n, double *b, const double *a) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < i; k++)
        b[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void readsLaterColumns(int n, double *b, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = j + 1; k < n; k++)
        b[i * n + j] += b[i * n + k] * a[k * n + j];
}

KERNEL void readsFinishedRows(int n, double *b, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < i; k++)
        b[i * n + j] -= a[i * n + k] * b[k * n + j];
}

KERNEL void readsItself(int n, double *b, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = i; k < n; k++)
        b[i * n + j] += a[i * n + k] * b[k * n + j];
}

SUPPORT void check(int n) {
  RUN(readsLaterRows(n, doubles(n * n), doubles(n * n)));
  RUN(readsEarlierRowsDescending(n, doubles(n * n), doubles(n * n)));
  RUN(readsLaterColumns(n, doubles(n * n), doubles(n * n)));
  RUN(readsFinishedRows(n, doubles(n * n), doubles(n * n)));
  RUN(readsItself(n, doubles(n * n), doubles(n * n)));
}

int main(void) {
  check(2);
  check(23);
  check(311);
}
