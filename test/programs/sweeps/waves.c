// Sweeps that are tiled through time, and twins whose data flows too far.
//
// Seven kernels at three sizes, and one call with a single grid for two.
// WEFT-EXPECT: region_runs == 21 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 5
// WEFT-STRESS: 0 1

#include "../Inputs/cases.h"

KERNEL void fields(int steps, int n, double e[n][n], double h[n][n],
                   const double *source) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++)
      e[0][j] = source[t];
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        e[i][j] -= 0.5 * (h[i][j] - h[i - 1][j]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 1; j < n; j++)
        h[i][j] -= 0.7 * (e[i + 1][j] - e[i][j - 1]);
  }
}

KERNEL void wideLine(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      b[i] = 0.3 * (a[i - 2] + a[i] + a[i + 1]);
    for (int i = 2; i < n - 2; i++)
      a[i] = 0.3 * (b[i - 1] + b[i] + b[i + 2]);
    a[n - 1] = a[n - 2];
  }
}

// One end feeds the other, so no tile can start before the rest.
KERNEL void ring(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.3 * (a[i - 1] + a[i] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i];
    a[0] = a[n - 2];
  }
}

KERNEL void cube(int steps, int n, float a[n][n][n], float b[n][n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          b[i][j][k] = 0.3f * (a[i - 1][j][k] + a[i][j + 1][k] + a[i][j][k - 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        for (int k = 1; k < n - 1; k++)
          a[i][j][k] = 0.3f * (b[i + 1][j][k] + b[i][j - 1][k] + b[i][j][k + 1]);
  }
}

KERNEL void editDistance(int n, int m, int d[n][m], const int *x,
                         const int *y) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      d[i][j] = MIN(MIN(d[i - 1][j], d[i][j - 1]) + 1,
                    d[i - 1][j - 1] + (x[i] != y[j]));
}

KERNEL void fold(int n, unsigned t[n][n]) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      t[i][j] = MAX(t[i][j], t[i][j - 1]);
      for (int k = i + 1; k < j; k++)
        t[i][j] = MAX(t[i][j], t[i][k] + t[k + 1][j]);
    }
}

// A minimum and a maximum do not commute.
KERNEL void foldMixed(int n, unsigned t[n][n]) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      t[i][j] = MAX(t[i][j], t[i][j - 1]);
      for (int k = i + 1; k < j; k++)
        t[i][j] = MIN(t[i][j], t[i][k] + t[k + 1][j]);
    }
}

SUPPORT void *grid(int n) { return doubles(n * n); }
SUPPORT void *block(int n) { return floats(n * n * n); }

SUPPORT void check(int steps, int n) {
  RUN(fields(steps, n, grid(n), grid(n), doubles(steps)));
  RUN(wideLine(steps, n * n, grid(n), grid(n)));
  RUN(ring(steps, n * n, grid(n), grid(n)));
  RUN(cube(steps, n / 7, block(n / 7), block(n / 7)));
  RUN(editDistance(n, 5 * n, (void *)ints(5 * n * n, 9), ints(n, 4),
                   ints(5 * n, 4)));
  RUN(fold(n, (void *)ints(n * n, 1000)));
  RUN(foldMixed(n, (void *)ints(n * n, 1000)));
}

int main(void) {
  check(1, 3);
  check(9, 29);
  check(37, 403);
  void *a = grid(30);
  RUN(wideLine(5, 900, a, a));
}
