// Loops in which one iteration overwrites an element that all of them read.
//
// Five calls at each of three sizes.
// WEFT-EXPECT: region_runs == 15 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-EXPECT: region_runs >= 1
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

// Weights may be negative, so the pivot really changes.
KERNEL void shortestPaths(int n, double *d) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double through = d[i * n + k] + d[k * n + j];
        d[i * n + j] = d[i * n + j] < through ? d[i * n + j] : through;
      }
}

KERNEL void scaleRows(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * n + j] /= a[i * n + i];
}

KERNEL void backwards(int n, int k, double *a) {
  for (int j = n - 1; j > 0; j--)
    a[j - 1] = a[j - 1] * 0.5 + a[k];
}

SUPPORT void check(int n) {
  RUN(shortestPaths(n, doublesIn(n * n, -0.01, 1)));
  RUN(scaleRows(n, dominant(n)));
  RUN(backwards(n, 0, doubles(n)));
  RUN(backwards(n, n / 2, doubles(n)));
  RUN(backwards(n, n - 1, doubles(n)));
}

int main(void) {
  check(2);
  check(19);
  check(203);
}
