// An outer loop too short to occupy the threads shares them with the next,
// unless that one carries a dependence.
//
// Five calls, three of them large and independent along two loops.
// WEFT-EXPECT: region_runs == 5 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-EXPECT: parallel_runs >= 3

#include "../Inputs/cases.h"

KERNEL void planes(int count, int m, int n, double *a) {
  for (int t = 0; t < count; t++)
    for (int i = 0; i < m; i++)
      for (int j = 1; j < n; j++)
        a[(t * m + i) * n + j] += a[(t * m + i) * n + j - 1] / (t + i + 2);
}

KERNEL void coupledRows(int count, int m, int n, double *a) {
  for (int t = 0; t < count; t++)
    for (int i = 1; i < m; i++)
      for (int j = 1; j < n; j++)
        a[(t * m + i) * n + j] +=
            (a[(t * m + i - 1) * n + j] + a[(t * m + i) * n + j - 1]) / 3;
}

int main(void) {
  // The first call is large enough for the process to start its threads.
  RUN(planes(1, 1601, 803, doubles(1601 * 803)));
  RUN(planes(3, 211, 403, doubles(3 * 211 * 403)));
  RUN(planes(101, 3, 403, doubles(101 * 3 * 403)));
  RUN(planes(3, 0, 5, NULL));
  RUN(coupledRows(3, 211, 203, doubles(3 * 211 * 203)));
}
