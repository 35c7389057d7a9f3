// A product in each of the six loop orders, at sizes that are odd, empty, and
// larger than a packed block in each dimension.
//
// Each order has six harmless calls, three of them large, and two that overlap.
// One more large call comes first.
// WEFT-EXPECT: region_runs == 37 if stress
// WEFT-EXPECT: guard_failures == 12 if stress
// WEFT-EXPECT: region_runs >= 19
// WEFT-EXPECT: parallel_runs >= 19
// WEFT-EXPECT: guard_failures == 12
// WEFT-OPTIONS: --weft-cache=16K,128K,512K
// WEFT-STRESS: 0 1

#include "../Inputs/cases.h"

#define LOOP_i for (int i = 0; i < m; i++)
#define LOOP_j for (int j = 0; j < n; j++)
#define LOOP_k for (int k = 0; k < p; k++)
#define PRODUCT(x, y, z)                                                       \
  KERNEL void x##y##z(int m, int n, int p, double *c, const double *a,         \
                      const double *b) {                                       \
    LOOP_##x LOOP_##y LOOP_##z c[i * n + j] += a[i * p + k] * b[k * n + j];    \
  }

PRODUCT(i, j, k)
PRODUCT(i, k, j)
PRODUCT(j, i, k)
PRODUCT(j, k, i)
PRODUCT(k, i, j)
PRODUCT(k, j, i)

typedef void Product(int, int, int, double *, const double *, const double *);

SUPPORT void check(Product *f) {
  static const int sizes[][3] = {{1, 1, 1},     {7, 13, 5},     {9, 11, 0},
                                 {613, 37, 41}, {29, 1031, 43}, {67, 71, 777}};
  for (int s = 0; s < 6; s++) {
    int m = sizes[s][0], n = sizes[s][1], p = sizes[s][2];
    RUN(f(m, n, p, doubles(m * n), doubles(m * p), doubles(p * n)));
  }
  int n = 61;
  double *c = doublesIn(n * n, -0.01, 0.01);
  RUN(f(n, n, n, c, c, doublesIn(n * n, -0.01, 0.01)));
  c = doublesIn(2 * n * n - 1, -0.01, 0.01);
  RUN(f(n, n, n, c, doubles(n * n), c + n * n - 1));
}

int main(void) {
  // This is large enough for the process to start its threads.
  int n = 301;
  RUN(ijk(n, n, n, doubles(n * n), doubles(n * n), doubles(n * n)));
  check(ijk);
  check(ikj);
  check(jik);
  check(jki);
  check(kij);
  check(kji);
}
