// Products over a triangle in every orientation, and over a band.
//
// Seven shapes, each at three sizes and once with an overlap.
// WEFT-EXPECT: region_runs == 21 if stress
// WEFT-EXPECT: guard_failures == 7 if stress
// WEFT-EXPECT: region_runs >= 7
// WEFT-OPTIONS: --weft-cache=16K,128K,512K
// WEFT-STRESS: 0 1

#include "../Inputs/cases.h"

#define PRODUCT(name, jFrom, jTo, kFrom, kTo)                                  \
  KERNEL void name(int n, double *c, const double *a, const double *b) {       \
    for (int i = 0; i < n; i++)                                                \
      for (int j = jFrom; j < jTo; j++)                                        \
        for (int k = kFrom; k < kTo; k++)                                      \
          c[i * n + j] += a[i * n + k] * b[k * n + j];                         \
  }

PRODUCT(lowerOutput, 0, i + 1, 0, n)
PRODUCT(upperOutput, i + 1, n, 0, n)
PRODUCT(lowerLeft, 0, n, 0, i + 1)
PRODUCT(upperLeft, 0, n, i, n)
PRODUCT(lowerRight, 0, n, j, n)
PRODUCT(upperRight, 0, n, 0, j)
PRODUCT(banded, 0, n, MAX(0, i - 40), MIN(n, i + 30))

SUPPORT void check(void (*f)(int, double *, const double *, const double *)) {
  static const int sizes[] = {2, 19, 277};
  for (int s = 0; s < 3; s++) {
    int n = sizes[s];
    RUN(f(n, doubles(n * n), doubles(n * n), doubles(n * n)));
  }
  int n = 45;
  double *c = doublesIn(n * n, -0.01, 0.01);
  RUN(f(n, c, doublesIn(n * n, -0.1, 0.1), c));
}

int main(void) {
  check(lowerOutput);
  check(upperOutput);
  check(lowerLeft);
  check(upperLeft);
  check(lowerRight);
  check(upperRight);
  check(banded);
}
