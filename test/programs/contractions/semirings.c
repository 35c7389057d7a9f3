// Contractions with other types and operations. Padding a panel with zeros
// would spoil the minimum, and would trap in the division.
//
// Five kernels at three sizes, and one call that overlaps.
// WEFT-EXPECT: region_runs == 15 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 4
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

#define EACH                                                                   \
  for (int i = 0; i < n; i++)                                                  \
    for (int j = 0; j < n; j++)                                                \
      for (int k = 0; k < n; k++)

KERNEL void wrapping(int n, unsigned *c, const unsigned *a, const unsigned *b) {
  EACH c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void widening(int n, int *restrict c, const signed char *a,
                     const short *b) {
  EACH c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void dividing(int n, int *c, const int *a, const int *b) {
  EACH c[i * n + j] += a[i * n + k] / (b[k * n + j] + 1);
}

KERNEL void minPlus(int n, double *c, const double *a, const double *b) {
  EACH c[i * n + j] = MIN(c[i * n + j], a[i * n + k] + b[k * n + j]);
}

// It looks like minPlus(), but each round needs the one before.
KERNEL void shortestPaths(int n, int *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        d[i * n + j] = MIN(d[i * n + j], d[i * n + k] + d[k * n + j]);
}

SUPPORT void check(int n) {
  RUN(wrapping(n, (unsigned *)ints(n * n, 9), (unsigned *)ints(n * n, 1 << 30),
               (unsigned *)ints(n * n, 1 << 30)));
  short *b = allocate(n * n * sizeof *b, 0);
  for (int i = 0; i < n * n; i++)
    b[i] = (short)randomBits();
  RUN(widening(n, ints(n * n, 9), (signed char *)floats(n * n), b));
  RUN(dividing(n, ints(n * n, 9), ints(n * n, 1000), ints(n * n, 9)));
  RUN(minPlus(n, doublesIn(n * n, 3, 9), doublesIn(n * n, 1, 2),
              doublesIn(n * n, 1, 2)));
  RUN(shortestPaths(n, ints(n * n, 1000)));
}

int main(void) {
  check(1);
  check(21);
  check(157);
  double *d = doublesIn(40 * 40, 0, 9);
  RUN(minPlus(40, d, d, d));
}
