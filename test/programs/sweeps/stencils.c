// Sweeps in place, whose rows can run together only when skewed, and sweeps
// between two grids.
//
// Four kernels at four sizes, and one call with a single grid for two.
// WEFT-EXPECT: region_runs == 16 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 2

#include "../Inputs/cases.h"

KERNEL void fivePoint(int steps, int n, double a[n][n]) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]) / 4.1;
}

KERNEL void diagonals(int n, double a[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 2; j++)
      a[i][j] = (a[i - 1][j + 2] + a[i][j - 1] + a[i + 1][j - 1]) / 3.1;
}

// No skew helps: a row starts from the end of the one before.
KERNEL void mirrored(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = (a[i - 1][n - j] + a[i][j - 1]) / 2.1;
}

KERNEL void twoGrids(int steps, int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] =
            0.25 * (a[i - 1][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = b[i][j];
  }
}

SUPPORT void *grid(int n) { return doubles(n * n); }

SUPPORT void check(int n) {
  RUN(fivePoint(3, n, grid(n)));
  RUN(diagonals(n, grid(n)));
  RUN(mirrored(n, grid(n)));
  RUN(twoGrids(3, n, grid(n), grid(n)));
}

int main(void) {
  check(2);
  check(5);
  check(22);
  check(403);
  void *a = grid(30);
  RUN(twoGrids(2, 30, a, a));
}
