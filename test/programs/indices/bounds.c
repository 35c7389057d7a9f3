// Bounds with minima, maxima and quotients, and a nest that is blocked by hand.
//
// Four kernels at three sizes, and one call that overlaps.
// WEFT-EXPECT: region_runs == 12 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 2 if threads

#include "../Inputs/cases.h"

KERNEL void window(int n, int radius, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    for (int k = MAX(0, i - radius); k < MIN(n, i + radius + 1); k++)
      out[i] += in[k];
}

KERNEL void trapezium(int m, int n, double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i <= MIN(j, m - 1); i++)
      a[i * n + j] = a[i * n + j] * 3 + i;
}

KERNEL void halves(int n, double *a) {
  for (int j = 0; j < n / 2; j++)
    for (int i = 0; i < n; i++) {
      double left = a[i * n + j];
      a[i * n + j] = a[i * n + n - 1 - j];
      a[i * n + n - 1 - j] = left;
    }
}

KERNEL void blocked(int n, double *out, const double *in) {
  for (int ii = 0; ii < n; ii += 8)
    for (int j = 0; j < n; j++)
      for (int i = ii; i < MIN(ii + 8, n); i++)
        out[i * n + j] += in[j * n + i];
}

SUPPORT void check(int n) {
  RUN(window(n, n / 3, doubles(n), doubles(n)));
  RUN(trapezium(n / 2 + 1, n, doubles((n / 2 + 1) * n)));
  RUN(halves(n, doubles(n * n)));
  RUN(blocked(n, doubles(n * n), doubles(n * n)));
}

int main(void) {
  check(1);
  check(21);
  check(603);
  double *a = doubles(50);
  RUN(window(50, 3, a, a));
}
