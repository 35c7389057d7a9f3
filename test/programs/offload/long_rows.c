// Lanes share the sums of long rows. All terms are whole numbers, so that any
// order gives the same result.
//
// WEFT-OPTIONS: --weft-reassociate
// WEFT-EXPECT: device_runs == 21 if emulator
// WEFT-STRESS: none

#include "../Inputs/cases.h"

#include <limits.h>

KERNEL void inScalar(int n, const int *start, const int *column,
                     const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 3 * y[i];
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += x[k] * x[column[k]];
    y[i] = sum / 4;
  }
}

KERNEL void inMemory(int n, const int *start, const int *column,
                     const double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (i % 5 != 2) {
      y[i] = -0.0;
      for (int k = start[i + 1] - 1; k >= start[i]; k--)
        y[i] -= x[column[k]];
    }
}

KERNEL void twoCounters(int n, const int *start, const int *column, int *y) {
  for (int i = 0; i < n; i++) {
    int bits = i, place = 0;
    for (unsigned k = start[i]; k < (unsigned)start[i + 1]; k++, place += 3)
      bits ^= column[k] * place;
    y[i] = bits;
  }
}

// The last lanes would overflow the counter.
KERNEL void nearLimit(int n, const int *start, const int *column, int *y) {
  for (int i = 0; i < n; i++)
    for (int k = INT_MAX - (start[i + 1] - start[i]); k < INT_MAX; k++)
      y[i] += column[INT_MAX - 1 - k];
}

// These three must stay in one thread.
KERNEL void horner(int n, const int *start, const int *column, int *y) {
  for (int i = 0; i < n; i++) {
    unsigned hash = 1;
    for (int k = start[i]; k < start[i + 1]; k++)
      hash = hash * 31 + column[k];
    y[i] = hash;
  }
}

KERNEL void feedsBack(int n, const int *start, const int *column, int *y) {
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      y[i] += column[k] & y[i] & 7;
}

KERNEL void usesCounter(int n, const int *start, const int *column, int *y) {
  for (int i = 0; i < n; i++) {
    int k, sum = 0;
    for (k = start[i]; k < start[i + 1]; k++)
      sum += column[k];
    y[i] = sum - k;
  }
}

SUPPORT int *starts(int n, int limit) {
  int *start = ints(n + 1, limit);
  for (int i = 0, sum = 0; i <= n; i++) {
    int length = i % 6 == 4 ? 0 : start[i] + limit / 2;
    start[i] = sum;
    sum += length;
  }
  return start;
}

SUPPORT double *wholeNumbers(int count) {
  double *x = doubles(count);
  for (int i = 0; i < count; i++)
    x[i] = (int)(x[i] * 100);
  return x;
}

SUPPORT void check(int n, int limit) {
  int *s, *c;
#define WITH(...) RUN(s = starts(n, limit), c = ints(s[n], s[n]), __VA_ARGS__)
  WITH(inScalar(n, s, c, wholeNumbers(s[n]), wholeNumbers(n)));
  WITH(inMemory(n, s, c, wholeNumbers(s[n]), wholeNumbers(n)));
  WITH(twoCounters(n, s, c, ints(n, 9)));
  WITH(nearLimit(n, s, c, ints(n, 9)));
  WITH(horner(n, s, c, ints(n, 9)));
  WITH(feedsBack(n, s, c, ints(n, 9)));
  WITH(usesCounter(n, s, c, ints(n, 9)));
}

int main(void) {
  check(50, 5);
  check(1, 200);
  check(77, 60);
}
