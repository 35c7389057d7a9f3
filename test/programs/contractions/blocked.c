// Products that the user has blocked, and blocked nests whose order matters.
//
// Six calls at each of three sizes.
// WEFT-EXPECT: region_runs == 18 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

KERNEL void cacheBlocks(int m, int n, int p, double *c, const double *a,
                        const double *b) {
  for (int ii = 0; ii < m; ii += 16)
    for (int jj = 0; jj < n; jj += 24)
      for (int kk = 0; kk < p; kk += 32)
        for (int i = ii; i < MIN(ii + 16, m); i++)
          for (int j = jj; j < MIN(jj + 24, n); j++) {
            double sum = c[i * n + j];
            for (int k = kk; k < MIN(kk + 32, p); k++)
              sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum;
          }
}

// The last block is whole, so the arrays are longer than m says.
KERNEL void localSums(int m, int n, int p, double *c, const double *a,
                      const double *b, const double *bias) {
  for (int top = 0; top < m; top += 8)
    for (int j = 0; j < n; j++) {
      double sums[8];
      for (int u = 0; u < 8; u++)
        sums[u] = bias ? bias[j] : 0;
      for (int k = 0; k < p; k++)
        for (int u = 0; u < 8; u++)
          sums[u] += a[(top + u) * p + k] * b[j * p + k];
      for (int u = 0; u < 8; u++)
        c[(top + u) * n + j] = sums[u];
    }
}

// Each block's terms are summed on their own, which rounds differently.
KERNEL void partialSums(int m, int n, int p, double *c, const double *a,
                        const double *b) {
  for (int kk = 0; kk < p; kk += 32)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int k = kk; k < MIN(kk + 32, p); k++)
          sum += a[i * p + k] * b[k * n + j];
        c[i * n + j] += sum;
      }
}

// The blocks of k interleave with j in one sum.
KERNEL void twoSummedLoops(int m, int n, int p, double *c, const double *a,
                           const double *b) {
  for (int kk = 0; kk < p; kk += 4)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = kk; k < MIN(kk + 4, p); k++)
          c[i] += a[i * p + k] * b[k * n + j];
}

// Blocks overlap, so some terms count twice.
KERNEL void overlappingBlocks(int m, int n, int p, double *c, const double *a,
                              const double *b) {
  for (int kk = 0; kk < p; kk += 4)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = kk; k < MIN(kk + 6, p); k++)
          c[i * n + j] += a[i * p + k] * b[k * n + j];
}

SUPPORT void check(int m, int n, int p) {
  int whole = (m + 7) / 8 * 8;
  RUN(cacheBlocks(m, n, p, doubles(m * n), doubles(m * p), doubles(p * n)));
  RUN(localSums(m, n, p, doubles(whole * n), doubles(whole * p), doubles(n * p),
                doubles(n)));
  RUN(localSums(m, n, p, doubles(whole * n), doubles(whole * p), doubles(n * p),
                NULL));
  RUN(partialSums(m, n, p, doubles(m * n), doubles(m * p), doubles(p * n)));
  RUN(twoSummedLoops(m, n, p, doubles(m), doubles(m * p), doubles(p * n)));
  RUN(overlappingBlocks(m, n, p, doubles(m * n), doubles(m * p),
                        doubles(p * n)));
}

int main(void) {
  check(3, 5, 2);
  check(64, 48, 64);
  check(75, 101, 83);
}
