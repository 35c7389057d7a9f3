// Repeats that move inside gain nothing if there is only one, so the guard
// takes the second call alone.
//
// WEFT-EXPECT: region_runs == 1
// WEFT-EXPECT: guard_failures == 0

#include "../Inputs/cases.h"

KERNEL void update(int repeats, int n, int step, double *y, const double *x) {
  for (int r = 0; r < repeats; r++)
    for (int i = 0; i < n; i++)
      y[i * step] -= 0.5 * x[i * step];
}

int main(void) {
  enum { N = 100000 };
  RUN(update(1, N, 2, doubles(2 * N), doubles(2 * N)));
  RUN(update(20, N, 2, doubles(2 * N), doubles(2 * N)));
}
