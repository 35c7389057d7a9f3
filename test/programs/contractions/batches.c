// Products whose rows, or whose terms, are counted by two loops, and one that is
// blocked by hand around a variable-length array and an optional bias.
//
// Six kernels, two of them with and without a bias, at three sizes; then empty
// loops whose bounds have a positive product. Rows that overlap fail the guard.
// WEFT-EXPECT: region_runs == 25 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: parallel_runs >= 5 if threads

#include "../Inputs/cases.h"

KERNEL void rows(int B, int T, int n, int ld, float *y, const float *x,
                 const float *w) {
  for (int b = 0; b < B; b++)
    for (int t = 1; t <= T; t++)
      for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
          y[(b * T + t - 1) * ld + j] +=
              x[(b * T + t - 1) * n + k] * w[k * n + j];
}

KERNEL void terms(int B, int T, int n, float *w, float *bias, const float *x,
                  const float *y) {
  for (int i = 0; i < n; i++)
    for (int b = 0; b < B; b++)
      for (int t = 0; t < T; t++) {
        float d = y[b * T * n + t * n + i];
        if (bias)
          bias[i] += d;
        for (int j = 0; j < n; j++)
          w[i * n + j] += x[b * T * n + t * n + j] * d;
      }
}

// The last row of each batch is skipped, so the rows are not one run.
KERNEL void gapped(int B, int T, int n, float *y, const float *x,
                   const float *w) {
  for (int b = 0; b < B; b++)
    for (int t = 0; t < T - 1; t++)
      for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
          y[(b * T + t) * n + j] += x[(b * T + t) * n + k] * w[k * n + j];
}

// The rows are one run, but each batch reads what the one before has written.
KERNEL void chained(int B, int T, int n, float *y, const float *w) {
  for (int b = 1; b < B; b++)
    for (int t = 0; t < T; t++)
      for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
          y[(b * T + t) * n + j] += y[((b - 1) * T + t) * n + k] * w[k * n + j];
}

KERNEL void blocked(int m, int n, float *y, const float *x, const float *w,
                    const float *bias) {
  int height = 4;
  for (int top = 0; top < m; top += height)
    for (int j = 0; j < n; j++) {
      float sums[height];
      for (int i = 0; i < height; i++)
        sums[i] = bias ? bias[j] : 0;
      for (int k = 0; k < n; k++)
        for (int i = 0; i < height; i++)
          sums[i] += x[(top + i) * n + k] * w[j * n + k];
      for (int i = 0; i < height; i++)
        y[(top + i) * n + j] = sums[i];
    }
}

// Each row holds three parts, each of several heads whose size is a quotient.
KERNEL void heads(int T, int n, int count, float *x, const float *weights) {
  int size = n / count;
  for (int t = 0; t < T; t++)
    for (int h = 0; h < count; h++)
      for (int s = 0; s <= t; s++)
        for (int i = 0; i < size; i++)
          x[s * 3 * n + 2 * n + h * size + i] +=
              weights[(h * T + t) * T + s] * x[t * 3 * n + n + h * size + i];
}

SUPPORT void check(int B, int T, int n) {
  int all = B * T * n;
  RUN(rows(B, T, n, n, floats(all), floats(all), floats(n * n)));
  RUN(terms(B, T, n, floats(n * n), floats(n), floats(all), floats(all)));
  RUN(terms(B, T, n, floats(n * n), NULL, floats(all), floats(all)));
  RUN(gapped(B, T, n, floats(all), floats(all), floats(n * n)));
  RUN(chained(B, T, n, floats(all), floats(n * n)));
  RUN(blocked(B * T, n, floats(all), floats(all), floats(n * n), floats(n)));
  RUN(blocked(B * T, n, floats(all), floats(all), floats(n * n), NULL));
  RUN(heads(T, n, 3, floats(3 * T * n), floats(3 * T * T)));
}

int main(void) {
  check(4, 1, 3);
  check(3, 12, 37);
  check(4, 53, 250);
  RUN(rows(-3, -5, 20, 20, floats(300), floats(300), floats(400)));
  RUN(rows(3, 5, 20, 19, floats(300), floats(300), floats(400)));
}
