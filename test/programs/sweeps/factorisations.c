// Imperfect triangular nests in which every loop carries a dependence.
//
// Six kernels at three sizes, and a Cholesky factorisation that fails.
// WEFT-EXPECT: region_runs == 19 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-EXPECT: region_runs >= 2
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

#include <math.h>

KERNEL void luByRows(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

KERNEL void eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = a[i][k] / a[k][k];
      for (int j = k; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
}

KERNEL void cholesky(int n, double a[n][n]) {
  for (int j = 0; j < n; j++) {
    double pivot = a[j][j];
    for (int k = 0; k < j; k++)
      pivot -= a[j][k] * a[j][k];
    a[j][j] = sqrt(pivot);
    for (int i = j + 1; i < n; i++) {
      double sum = a[i][j];
      for (int k = 0; k < j; k++)
        sum -= a[i][k] * a[j][k];
      a[i][j] = sum / a[j][j];
    }
  }
}

KERNEL void substituteBack(int n, double a[n][n], double *x) {
  for (int i = n - 1; i >= 0; i--) {
    for (int j = n - 1; j > i; j--)
      x[i] -= a[j][i] * x[j];
    x[i] /= a[i][i];
  }
}

KERNEL void solveMany(int n, int m, double l[n][n], double b[n][m]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < i; k++)
        b[i][j] -= l[i][k] * b[k][j];
      b[i][j] /= l[i][i];
    }
}

KERNEL void substitute(int n, double l[n][n], double *x) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++)
      x[i] -= l[i][j] * x[j];
    x[i] /= l[i][i];
  }
}

SUPPORT void check(int n) {
  RUN(luByRows(n, (void *)dominant(n)));
  RUN(eliminate(n, (void *)dominant(n)));
  RUN(cholesky(n, (void *)dominant(n)));
  RUN(substituteBack(n, (void *)dominant(n), doubles(n)));
  RUN(solveMany(n, n + 3, (void *)dominant(n), (void *)doubles(n * (n + 3))));
  RUN(substitute(n, (void *)dominant(n), doubles(n)));
}

int main(void) {
  check(1);
  check(18);
  check(301);
  RUN(cholesky(20, (void *)doubles(20 * 20)));
}
