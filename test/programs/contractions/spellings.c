// Products as people write them: scalar sums, transposed operands, a hoisted
// factor, a bias that may be null, and batches.
//
// Six calls at each of four sizes, two of them large, and two that overlap.
// WEFT-EXPECT: region_runs == 24 if stress
// WEFT-EXPECT: guard_failures == 2 if stress
// WEFT-EXPECT: region_runs >= 12
// WEFT-EXPECT: parallel_runs >= 12
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

KERNEL void scalarSum(int m, int n, int p, float alpha, float beta, float *c,
                      const float *a, const float *b) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = alpha * sum + beta * c[i * n + j];
    }
}

KERNEL void bothTransposed(int m, int n, int p, double *c, const double *a,
                           const double *b) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[k * m + i] * b[j * p + k];
      c[i * n + j] = sum;
    }
}

KERNEL void hoistedFactor(int m, int n, int p, float alpha, float *c,
                          const float *a, const float *b) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++) {
      float part = alpha * a[i * p + k];
      for (int j = 0; j < n; j++)
        c[i * n + j] += part * b[k * n + j];
    }
}

KERNEL void biased(int m, int n, int p, float *c, const float *a,
                   const float *b, const float *bias) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = bias ? bias[j] : 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[j * p + k];
      c[i * n + j] = sum;
    }
}

KERNEL void batched(int count, int m, int n, int p, double *c, const double *a,
                    const double *b) {
  for (int t = 0; t < count; t++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < p; k++)
          c[(t * m + i) * n + j] +=
              a[(t * m + i) * p + k] * b[(t * p + k) * n + j];
}

SUPPORT void check(int m, int n, int p) {
  RUN(scalarSum(m, n, p, 1.3f, 0.7f, floats(m * n), floats(m * p),
                floats(p * n)));
  RUN(bothTransposed(m, n, p, doubles(m * n), doubles(m * p), doubles(p * n)));
  RUN(hoistedFactor(m, n, p, 1.3f, floats(m * n), floats(m * p),
                    floats(p * n)));
  RUN(biased(m, n, p, floats(m * n), floats(m * p), floats(p * n), floats(n)));
  RUN(biased(m, n, p, floats(m * n), floats(m * p), floats(p * n), NULL));
  RUN(batched(3, m, n, p, doubles(3 * m * n), doubles(3 * m * p),
              doubles(3 * p * n)));
}

int main(void) {
  check(3, 17, 2);
  check(5, 0, 9);
  check(131, 149, 157);
  check(53, 301, 523);
  int n = 50;
  double *c = doublesIn(n * n, -0.1, 0.1);
  RUN(bothTransposed(n, n, n, c, doublesIn(n * n, -0.1, 0.1), c));
  float *out = floats(n * n);
  RUN(biased(n, n, n, out, floats(n * n), floats(n * n), out + n));
}
