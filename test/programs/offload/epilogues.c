// What starts and what follows a product runs in the product's kernel. Each call
// is one launch, but for the last, whose second nest reads across the outputs.
//
// WEFT-STRESS: none
// WEFT-EXPECT: kernel_launches == 8 if emulator !stress

#include "../Inputs/cases.h"

#include <math.h>

#define FOR(i, n) for (int i = 0; i < n; i++)

KERNEL void layer(int m, int n, int p, const float *x, const float *w,
                  const float *bias, float *y) {
  float *c = (float *)malloc(m * n * sizeof *c);
  FOR(i, m) FOR(j, n) {
    c[i * n + j] = 0;
    FOR(k, p) c[i * n + j] += x[i * p + k] * w[k * n + j];
  }
  FOR(i, m) FOR(j, n) c[i * n + j] += bias[j];
  FOR(i, m) FOR(j, n) y[i * n + j] = c[i * n + j] > 0 ? c[i * n + j] : 0;
  free(c);
}

KERNEL void scaled(int m, int n, int p, const double *a, const double *b,
                   double *c) {
  FOR(i, m) FOR(j, n) {
    double sum = i;
    FOR(k, p) sum += a[i * p + k] * b[j * p + k];
    double root = sqrt(sum);
    c[i * n + j] = root * root + c[i * n + j] / 3;
  }
}

KERNEL void mirrored(int m, int n, int p, const double *a, const double *b,
                     double *c, double *y) {
  FOR(i, m) FOR(j, n) FOR(k, p) c[i * n + j] += a[i * p + k] * b[k * n + j];
  FOR(i, m) FOR(j, n) y[i * n + j] = c[i * n + n - 1 - j] + c[i * n + j];
}

SUPPORT void check(int m, int n, int p) {
  RUN(layer(m, n, p, floats(m * p), floats(p * n), floats(n), floats(m * n)));
  RUN(scaled(m, n, p, doubles(m * p), doubles(p * n), doubles(m * n)));
  RUN(mirrored(m, n, p, doubles(m * p), doubles(p * n), doubles(m * n),
               doubles(m * n)));
}

int main(void) {
  check(3, 5, 1);
  check(261, 259, 19);
}
