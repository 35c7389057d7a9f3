// For each step, a nest that gains from it. A macro selects one.

#if defined(PRIVATIZE)
void kernel(int n, double *restrict a, double *restrict row) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      row[j] = 1 / a[i * n + j];
    for (int j = 0; j < n; j++)
      a[i * n + j] = row[n - 1 - j];
  }
}
#elif defined(DISTRIBUTE)
void kernel(int n, double *restrict sums, const double *a) {
  for (int j = 0; j < n; j++) {
    sums[j] = 0;
    for (int i = 0; i < n; i++)
      sums[j] += a[i * n + j];
  }
}
#elif defined(FUSE)
void kernel(int n, double *restrict a, double *restrict b) {
  for (int j = 0; j < n; j++) {
    for (int i = 0; i < n; i++)
      a[i * n + j] *= 3;
    for (int i = 0; i < n; i++)
      b[i * n + j] += a[i * n + j];
  }
}
#elif defined(SPLIT)
void kernel(int n, float *restrict a, float *restrict b, int *restrict c) {
  for (int i = 1; i < n; i++) {
    c[i] += c[i - 1];
    a[i] = 1 / b[i] / a[i];
  }
}
#elif defined(JOIN)
void kernel(int n, double *restrict a, double *restrict b) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      a[i * n + j] *= 3;
    for (int j = 0; j < n; j++)
      b[i * n + j] += a[i * n + j];
  }
}
#elif defined(INTERCHANGE)
void kernel(int n, double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i * n + j] *= 3;
}
#elif defined(SKEW)
void kernel(int n, double a[n][n]) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i + 1][j]) / 3;
}
#elif defined(TILE)
void kernel(double (*restrict out)[8192], const double (*in)[8192]) {
  for (int i = 0; i < 8192; i++)
    for (int j = 0; j < 8192; j++)
      out[i][j] = in[j][i];
}
#elif defined(UNROLL_AND_JAM)
void kernel(int n, double *restrict a) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i * n + j] = a[(i - 1) * n + j] / a[i * n + j - 1];
}
#elif defined(ROWS)
void kernel(int n, double *restrict a) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i * n + j] += 1 / a[i * n + j - 1];
}
#elif defined(VECTORIZE)
void kernel(int n, float *restrict out, const float *in, const float *taps) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 64; k++)
      out[i] += in[i + k] * taps[k];
}
#elif defined(CONTRACT)
#include "product.c"
#elif defined(PARALLELIZE)
void kernel(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] = 1 / a[i * n + j];
}
#elif defined(COLLAPSE)
void kernel(int n, double a[2][n][n]) {
  for (int t = 0; t < 2; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[t][i][j] = 1 / a[t][i][j];
}
#endif
