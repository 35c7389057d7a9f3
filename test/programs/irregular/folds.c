// Histograms and scatters whose order is free. Floating-point terms are small
// integers, so that every order gives the same bits.
//
// Thirteen harmless calls and six hazardous ones, at each of two sizes.
// WEFT-OPTIONS: --weft-reassociate
// WEFT-STRESS: 0
// WEFT-EXPECT: region_runs == 26 if stress
// WEFT-EXPECT: guard_failures == 12 if stress
// WEFT-EXPECT: parallel_runs >= 8

#include "../Inputs/cases.h"

#include <limits.h>
#include <math.h>

KERNEL void count(int n, const int *key, int *h) {
  for (int i = 0; i < n; i++)
    h[key[i]]++;
}

// The ends are bins of their own, and the counts wrap around.
KERNEL void clipped(int n, const double *x, int bins, unsigned char *h) {
  for (int i = 0; i < n; i++)
    if (x[i] < -0.9)
      h[0] += 3;
    else
      h[(int)((x[i] + 1) / 2 * bins)] -= 1;
}

// Ties between zeros go to the first in one array and to the last in the other.
KERNEL void extremes(int n, const int *key, const double *x,
                     double *restrict low, double *restrict high, long *last) {
  for (int i = n - 1; i >= 0; i--) {
    if (x[i] < low[key[i]])
      low[key[i]] = x[i];
    high[key[i]] = x[i] >= high[key[i]] ? x[i] : high[key[i]];
    last[key[i]] = MAX(last[key[i]], i);
  }
}

KERNEL void transposed(int n, const int *start, const int *column,
                       const double *a, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      y[column[k]] += a[k] * x[i];
}

// It has another output, which must be put back after a collision.
KERNEL void springs(int n, const int *ends, const unsigned long *x,
                    double *stretch, unsigned long *force) {
  for (int e = 0; e < n; e++) {
    long pull = x[ends[2 * e]] - x[ends[2 * e + 1]];
    stretch[e] += pull;
    force[ends[2 * e]] -= pull;
    force[ends[2 * e + 1]] += pull;
  }
}

KERNEL void centroids(int n, int width, const int *label, const double *x,
                      double *sums, long *members) {
  for (int i = 0; i < n; i++) {
    for (int d = 0; d < width; d++)
      sums[label[i] * width + d] += x[i * width + d];
    members[label[i]]++;
  }
}

// One total runs through the inner loop, and one array is all accumulators.
KERNEL long totals(int n, const int *start, const int *column, const double *x,
                   double *restrict moments) {
  long odd = 7;
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++) {
      if (column[k] & 1)
        odd += k;
      moments[0] += x[column[k]];
      moments[1] += x[column[k]] * x[column[k]];
    }
  return odd;
}

// The inner loop's vector constants are live while a window is widened.
KERNEL void rowTotals(int n, const int *key, const int *start, const double *x,
                      long *h) {
  for (int i = 0; i < n; i += 4)
    for (int row = i; row < MIN(i + 4, n); row++)
      for (int k = start[row]; k < start[row + 1]; k++)
        h[key[row]] += (int)(x[k] * 64 + 0.5);
}

// These see the counts so far, or mix operations, and so are left alone.
KERNEL void ranks(int n, const int *restrict key, int *restrict h,
                  int *restrict rank) {
  for (int i = 0; i < n; i++)
    rank[i] = h[key[i]]++;
}

KERNEL void mixed(int n, const int *restrict key, unsigned *h) {
  for (int i = 0; i < n; i++) {
    h[key[i]] += 3;
    h[key[i] / 2] ^= 5;
  }
}

SUPPORT double *wholes(int count) {
  double *data = doublesIn(count, -3, 3);
  for (int i = 0; i < count; i++)
    data[i] = trunc(data[i]);
  return data;
}

SUPPORT unsigned long *words(int count) {
  return (unsigned long *)ints(2 * count, 9);
}

SUPPORT double *filled(int count, double value) {
  double *data = doubles(count);
  for (int i = 0; i < count; i++)
    data[i] = value;
  return data;
}

SUPPORT double *zerosAndNaNs(int count) {
  double *data = doubles(count);
  for (int i = 0; i < count; i++)
    data[i] = fabs(data[i]) < 0.1 ? NAN : copysign(0, data[i]);
  return data;
}

SUPPORT int *starts(int n) {
  int *start = ints(n + 1, 20);
  for (int i = 0; i < n; i++)
    start[i + 1] += start[i];
  return start;
}

SUPPORT int *with(int *data, int at, int value) {
  data[at] = value;
  return data;
}

/// Two pages of bins with a read-only one between them, which no key hits.
SUPPORT void countAroundHole(int n) {
  int page = (int)sysconf(_SC_PAGESIZE) / sizeof(int);
  int *key = ints(n, 64), *h = ints(3 * page, 100);
  for (int i = 0; i < n; i++)
    key[i] += page - 32 + (key[i] >= 32) * page;
  mprotect(h + page, page * sizeof(int), PROT_READ);
  count(n, key, h);
}

/// The last key is also the first bin, and changes before its turn.
SUPPORT void countOwnKeys(int n) {
  int *key = ints(n + 2, 1);
  for (int i = 0; i < n; i++)
    key[i] = i != n / 2;
  count(n, key, key + n - 1);
}

// With seen == h, each update is read before the next one cancels it.
KERNEL long cancelling(int n, const int *key, long *h, const long *seen) {
  long total = 0;
  for (int i = 0; i < n; i++) {
    h[key[i / 2]] += i % 2 ? -1 : 1;
    total += seen[key[i / 2]];
  }
  return total;
}

SUPPORT void check(int n) {
  double *x;
  unsigned long *both;
  int entries = 20 * (n + 1);
  RUN(count(n, ints(n, 50), ints(50, 100)));
  RUN(countAroundHole(n));
  RUN(clipped(n, doubles(n), 40, (unsigned char *)ints(10, INT_MAX)));
  RUN(extremes(n, ints(n, 30), doubles(n), doubles(30), doubles(30),
               allocate(30 * sizeof(long), 0)));
  RUN(extremes(n, ints(n, 30), zerosAndNaNs(n), filled(30, 1), filled(30, -1),
               allocate(30 * sizeof(long), 0)));
  RUN(transposed(n, starts(n), ints(entries, 90), wholes(entries), wholes(n),
                 filled(99, -0.0)));
  // The output lies between its inputs.
  RUN(x = wholes(entries + 90 + n),
      transposed(n, starts(n), ints(entries, 90), x, x + entries + 90,
                 x + entries));
  RUN(springs(n, ints(2 * n, 70), words(70), wholes(n), words(70)));
  RUN(centroids(n, 11, ints(n, 5), wholes(11 * n), wholes(55),
                allocate(5 * sizeof(long), 0)));
  RUN(centroids(n, 0, ints(n, 5), NULL, NULL, allocate(5 * sizeof(long), 0)));
  RUN(printf("%ld ",
             totals(n, starts(n), ints(entries, 90), wholes(90), wholes(2))));
  RUN(transposed(n, ints(n + 1, 1), NULL, NULL, NULL, NULL));
  RUN(rowTotals(n, ints(n, 50), starts(n), doubles(entries),
                allocate(50 * sizeof(long), 0)));
  RUN(ranks(n, ints(n, 50), ints(50, 100), ints(n, 1)));
  RUN(mixed(n, ints(n, 50), (unsigned *)ints(50, 100)));

  RUN(countOwnKeys(n));
  long *bins;
  RUN(bins = allocate(50 * sizeof(long), 0),
      printf("%ld ", cancelling(n & ~1, ints(n, 50), bins, bins)));
  RUN(x = wholes(entries),
      transposed(n, starts(n), ints(entries, 3), x, wholes(n), x + 10 * n / 2));
  RUN(both = words(70), springs(n, ints(2 * n, 70), both, wholes(n), both));
  RUN(x = wholes(11 * n),
      centroids(n, 11, ints(n, 5), x, x + 11, allocate(5 * sizeof(long), 0)));
  // An outlier that the sample misses, and for which there is no room.
  RUN(count(n, with(ints(n, 50), 1, 1 << 20), ints((1 << 20) + 1, 100)));
}

int main(void) {
  check(300);
  check(60001);
}
