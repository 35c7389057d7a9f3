// Products of one matrix with vectors that share a pass over it, and a twin
// whose second product needs all of the first.
//
// WEFT-EXPECT: region_runs >= 3
// WEFT-STRESS: 1

#include "../Inputs/cases.h"

KERNEL void normal(int m, int n, double a[m][n], const double *x, double *t,
                   double *y) {
  for (int i = 0; i < m; i++) {
    t[i] = 0;
    for (int j = 0; j < n; j++)
      t[i] += a[i][j] * x[j];
    for (int j = 0; j < n; j++)
      y[j] += a[i][j] * t[i];
  }
}

KERNEL void bothWays(int n, double a[n][n], const double *x, double *u,
                     double *v) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      u[i] += a[i][j] * x[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      v[i] += a[j][i] * x[j];
}

KERNEL void twice(int n, double a[n][n], const double *x, double *u,
                  double *v) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      u[i] += a[i][j] * x[j];
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      v[i] += a[i][j] * u[j];
}

SUPPORT void check(int m, int n) {
  RUN(normal(m, n, (void *)doubles(m * n), doubles(n), doubles(m), doubles(n)));
  RUN(bothWays(m, (void *)doubles(m * m), doubles(m), doubles(m), doubles(m)));
  RUN(twice(m, (void *)doubles(m * m), doubles(m), doubles(m), doubles(m)));
}

int main(void) {
  check(5, 3);
  check(531, 77);
}
