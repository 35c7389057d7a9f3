// Subscripts with a run-time row length, which only the guard can bound, and a
// loop whose only dependence is from a read to a later write.
//
// Each subscript runs once within its type, and once past either end of it.
// WEFT-STRESS: 0
// WEFT-EXPECT: region_runs == 4 if stress
// WEFT-EXPECT: guard_failures == 2 if stress

#include "../Inputs/cases.h"

KERNEL void rising(int n, int ld, double *restrict out, const double *in) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = in[(unsigned short)(i * ld + j)] / 3;
}

KERNEL void falling(int n, int ld, double *restrict out, const double *in) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] = in[(unsigned short)(30000 - i * ld + j)] / 3;
}

KERNEL void shift(int n, double a[n][n]) {
  for (int i = 0; i < n - 1; i++)
    for (int j = 1; j < n; j++)
      a[i][j] = a[i + 1][j - 1] / 3;
}

int main(void) {
  for (int ld = 200; ld <= 900; ld += 700) {
    RUN(rising(100, ld, doubles(10000), doubles(1 << 17)));
    RUN(falling(100, ld, doubles(10000), doubles(1 << 17) + (1 << 16)));
    RUN(shift(ld, (void *)doubles(ld * ld)));
  }
}
