// What initialises a product, and what follows it element by element, runs in
// the product's own launch, whether it is in the same nest or a neighbour.
//
// Four kernels take one launch each, and the last two take two.
// WEFT-STRESS: 2
// WEFT-EXPECT: parallel_runs == 8 if O3

#include "../Inputs/cases.h"

#include <math.h>

#define PRODUCT(c)                                                             \
  for (int i = 0; i < m; i++)                                                  \
    for (int p = 0; p < k; p++)                                                \
      for (int j = 0; j < n; j++)                                              \
  c[i * n + j] += a[i * k + p] * b[p * n + j]
#define SIGNATURE(name)                                                        \
  KERNEL void name(int m, int n, int k, const double *a, const double *b,      \
                   const double *bias, double *c, double *y)

SIGNATURE(inOneNest) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = bias ? bias[j] : 0;
      for (int p = 0; p < k; p++)
        sum += a[i * k + p] * b[p * n + j];
      y[i * n + j] = sum / (1 + exp(-100 * sum));
    }
}

SIGNATURE(neighbours) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      c[i * n + j] = bias[j];
  PRODUCT(c);
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      y[i * n + j] = c[i * n + j] > 0 ? c[i * n + j] : 0.1 * c[i * n + j];
}

SIGNATURE(flat) {
  for (int x = 0; x < m * n; x++)
    c[x] = 0;
  PRODUCT(c);
  for (long x = 0; x < (long)m * n; x++)
    y[x] += c[x] * (double)x;
}

// The loop after it overwrites an operand, which other blocks still need.
SIGNATURE(feedsBack) {
  double *operand = (double *)b;
  PRODUCT(c);
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      operand[i * n + j] = 0.5 * c[i * n + j];
}

SIGNATURE(shifted) {
  PRODUCT(c);
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      y[i * n + j] = c[i * n + j] - c[i * n + n - 1 - j];
}

#define CASE(name, m, n, k, bias)                                              \
  RUN(name(m, n, k, doubles(m *k), doubles(k *n), bias, doubles(m *n),         \
           doubles(m *n)))

int main(void) {
  CASE(inOneNest, 201, 403, 397, doubles(403));
  CASE(inOneNest, 201, 403, 37, NULL);
  CASE(neighbours, 201, 403, 397, doubles(403));
  CASE(flat, 201, 403, 397, NULL);
  CASE(feedsBack, 397, 403, 397, NULL);
  CASE(shifted, 901, 403, 17, NULL);
  // A sum without terms still has its neighbours.
  CASE(inOneNest, 21, 33, 0, doubles(33));
  CASE(neighbours, 21, 33, 0, doubles(33));
  CASE(flat, 21, 33, 0, NULL);
  RUN(flat(-3, -5, 4, NULL, NULL, NULL, doubles(15), doubles(15)));
}
