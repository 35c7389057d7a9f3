// Buffers that only irregular code writes, alike in every iteration.
//
// Three harmless calls and four hazardous ones, at each of two sizes.
// WEFT-STRESS: 0
// WEFT-EXPECT: region_runs == 6 if stress
// WEFT-EXPECT: guard_failures == 8 if stress
// WEFT-EXPECT: parallel_runs >= 3

#include "../Inputs/cases.h"

// The stages go back and forth between two buffers.
static double *transform(int n, const double *weights, double *from,
                         double *to) {
  for (int stride = 1; stride < n; stride *= 2) {
    for (int first = 0; first < n / 2; first += stride)
      for (int k = first; k < first + stride; k++) {
        to[first + k] = from[k] + from[k + n / 2];
        to[first + k + stride] = (from[k] - from[k + n / 2]) * weights[first];
      }
    double *done = to;
    to = from;
    from = done;
  }
  return from;
}

KERNEL void pencils(int planes, int count, int filled, int n, double *a,
                    double *line, double *spare, const double *weights) {
  for (int z = 0; z < planes; z++)
    for (int x = 0; x < count; x++) {
      for (int y = 0; y < filled; y++)
        line[y] = a[(z * n + y) * count + x];
      const double *result = transform(n, weights, line, spare);
      for (int y = 0; y < n; y++)
        a[(z * n + y) * count + x] = result[y];
    }
}

// The gather differs from row to row, so a dry run tests it.
KERNEL void permuted(int count, int n, const int *order, const int *from,
                     const double *x, double *a, double *line) {
  for (int i = count - 1; i >= 0; i--) {
    double scale = x[from[i]];
    for (int j = 0; j < n; j++)
      line[order[j]] = a[i * n + j];
    for (int j = 0; j < n; j++)
      a[i * n + j] = line[j] * scale;
  }
}

/// A reversal; with \p gaps, one element is left out.
SUPPORT int *reversal(int n, int gaps) {
  int *order = ints(n, 1);
  for (int j = gaps; j < n; j++)
    order[j] = n - 1 - j;
  return order;
}

SUPPORT void check(int count, int n) {
  double *x;
  int size = count * 7 * n;
  RUN(pencils(count, 7, n, n, doubles(size), doubles(n), doubles(n),
              doubles(n)));
  RUN(x = doubles(3 * n),
      pencils(count, 7, n, n, doubles(size), x, x + n, x + 2 * n));
  RUN(permuted(7 * count, n, reversal(n, 0), ints(7 * count, n), doubles(n),
               doubles(size), doubles(n)));

  RUN(pencils(count, 7, n - 1, n, doubles(size), doubles(n), doubles(n),
              doubles(n)));
  RUN(x = doubles(n), pencils(count, 7, n, n, doubles(size), doubles(n), x, x));
  RUN(permuted(7 * count, n, reversal(n, 1), ints(7 * count, n), doubles(n),
               doubles(size), doubles(n)));
  RUN(x = doubles(n), permuted(7 * count, n, reversal(n, 0), ints(7 * count, n),
                               x, doubles(size), x));
}

int main(void) {
  check(3, 8);
  check(301, 64);
}
