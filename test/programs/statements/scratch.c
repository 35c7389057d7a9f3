// Scratch rows, local arrays, and rows that memset and memcpy write.
//
// Five kernels at three sizes, and one call whose scratch row is in its input.
// WEFT-EXPECT: region_runs == 15 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 2 if threads
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

#include <string.h>

KERNEL void passedIn(int n, double *a, const double *b, double *row) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++)
        row[j] += a[i * n + k] * b[k * n + j];
    }
    for (int j = 0; j < n; j++)
      a[i * n + j] = row[j];
  }
}

// The row is not cleared, so it cannot be private.
KERNEL void carried(int n, double *a, double *row) {
  for (int i = 0; i < n; i++) {
    for (int j = 1; j < n; j++)
      row[j] = a[i * n + j];
    row[0] += row[n - 1];
    for (int j = 0; j < n; j++)
      a[i * n + j] = row[n - 1 - j];
  }
}

KERNEL void local(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++) {
    double moments[4] = {0};
    for (int j = 0; j < n; j++)
      for (int d = 0; d < 4; d++)
        moments[d] += in[i * n + j] * (d + j);
    for (int d = 0; d < 4; d++)
      out[i * 4 + d] = moments[3 - d];
  }
}

KERNEL void cleared(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++) {
    memset(c + i * n, 0, n * sizeof *c);
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

KERNEL void copied(int n, double *a, double *row) {
  for (int i = 0; i < n; i++) {
    memcpy(row, a + i * n, n * sizeof *a);
    for (int j = 1; j < n - 1; j++)
      a[i * n + j] = row[j - 1] + row[j + 1];
  }
}

SUPPORT void check(int n) {
  RUN(passedIn(n, doubles(n * n), doubles(n * n), doubles(n)));
  RUN(carried(n, doubles(n * n), doubles(n)));
  RUN(local(n, doubles(n * 4), doubles(n * n)));
  RUN(cleared(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  RUN(copied(n, doubles(n * n), doubles(n)));
}

int main(void) {
  check(1);
  check(14);
  check(203);
  double *b = doublesIn(20 * 20, -0.1, 0.1);
  RUN(passedIn(20, doubles(20 * 20), b, b + 40));
}
