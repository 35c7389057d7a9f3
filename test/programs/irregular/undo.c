// An output that many iterations have written gets its first value back when a
// late gather hits it.
//
// WEFT-EXPECT: guard_failures == 2 if stress
// WEFT-STRESS: 0

#include "../Inputs/cases.h"

KERNEL void upwards(int n, const int *from, const int *x, int *total) {
  for (int i = 0; i < n; i++)
    *total = *total / 2 + x[from[i]];
}

KERNEL void downwards(int n, const int *from, const int *x, int *total) {
  for (int i = n - 1; i >= 0; i--)
    *total = *total / 2 + x[from[i]];
}

/// Only the middle one is \p hit.
SUPPORT int *indices(int n, int hit) {
  int *from = ints(n, hit);
  from[n / 2] = hit;
  return from;
}

int main(void) {
  int *x;
  RUN(x = ints(10, 100), upwards(50, indices(50, 9), x, x + 9));
  RUN(x = ints(10, 100), downwards(50, indices(50, 9), x, x + 9));
}
