// Arrays, functions and types that are not what they seem to be.
//
// WEFT-STRESS: 0

#include "../Inputs/cases.h"

#include <string.h>

KERNEL void chosenArray(int n, int own, const double *x, const double *given,
                        double *y) {
  for (int i = 0; i < n; i++) {
    double w[16], sum = 0;
    for (int k = 0; k < 16; k++)
      w[k] = x[i + k] / 2;
    const double *p = own ? w : given;
    for (int k = 0; k < 16; k++)
      sum += p[k] * x[i + k];
    y[i] = sum;
  }
}

KERNEL void chosenElement(int n, int k, int first, const double *x,
                          double *restrict y) {
  for (int i = 0; i < n; i++) {
    double left[8], right[8];
    for (int j = 0; j < 8; j++)
      left[j] = x[i + j] * 2, right[j] = x[i + j] - 1;
    y[i] = (first ? left : right)[k];
  }
}

KERNEL void chosenFill(int n, const double *x, double *y, double *other) {
  double *t = malloc(n * sizeof *t);
  memset(other ? other : t, 0, n * sizeof *t);
  for (int i = 0; i < n; i++)
    t[i] = x[i] * 2 + 1;
  for (int i = 0; i < n; i++)
    y[i] = t[i] * t[i];
  free(t);
}

static double erf(double x) { return x + rand() % 100; }

KERNEL void ownFunction(int n, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = erf(x[i]) * 2;
}

KERNEL void narrow(int n, float *to, const double *from) {
  for (int i = 0; i < n; i++)
    to[i] = (float)(from[i] / 3);
}

KERNEL void widen(int n, double *to, const float *from) {
  for (int i = n - 1; i >= 0; i--)
    to[i] = from[i] / 3.0;
}

// Only the last of the sums is kept.
KERNEL void lastSum(int n, int m, int terms, const double *a,
                    double (*restrict c)[2]) {
  for (int i = 0; i < n; i++) {
    double w[64];
    for (int j = 0; j < m; j++)
      w[j] = c[i][1];
    for (int k = 0; k < terms; k++)
      for (int j = 0; j < m; j++)
        w[j] += a[i * 64 + j];
    for (int j = 0; j < m; j++)
      c[i][0] = w[j];
  }
}

KERNEL void clearedEnd(int n, long back, double (*a)[500], const double *b) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      a[i][j] = b[j] * 2 + i;
    memset(&a[i][n + back], 0, back * -8);
  }
}

int main(void) {
  enum { N = 300000 };
  RUN(chosenArray(N, 1, doubles(N + 16), doubles(16), doubles(N)));
  RUN(chosenElement(N, 3, 1, doubles(N + 8), doubles(N)));
  RUN(chosenFill(N, doubles(N), doubles(N), doubles(N)));
  RUN(ownFunction(N, doubles(N), doubles(N)));
  RUN(lastSum(300, 64, 50, doubles(300 * 64), (void *)doubles(600)));
  RUN(clearedEnd(500, -4, (void *)doubles(500 * 500), doubles(500)));
  void *block = doubles(N);
  RUN(narrow(N, block, block));
  block = floats(2 * N);
  RUN(widen(N, block, block));
}
