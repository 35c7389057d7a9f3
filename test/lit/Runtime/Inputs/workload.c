// One region of each kind that has its own support in the runtime.

#include <stdlib.h>

#define KERNEL static __attribute__((noinline))

enum { Side = 120, Count = Side * Side * 8, Bins = 64 };

KERNEL void multiply(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void smooth(int n, const double *in, double *out) {
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      out[i * n + j] = in[i * n + j - n] / 3 + in[i * n + j + 1];
}

KERNEL void gather(int n, const int *starts, const int *columns,
                   const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; k++)
      sum += x[columns[k]];
    y[i] = sum;
  }
}

KERNEL void count(int n, const int *keys, long *bins) {
  for (int i = 0; i < n; i++)
    bins[keys[i] % Bins] += keys[i] / 7;
}

KERNEL double dot(int n, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

struct Data {
  double a[Count], b[Count], c[Count];
  int starts[Count / 8 + 1], columns[Count];
  long bins[Bins];
};

/// The most memory that work() needs.
const size_t WorkBytes = sizeof(struct Data);

/// Returns a checksum, and calls nothing but Weft's runtime.
__attribute__((annotate("weft-off"))) double work(void *Memory) {
  struct Data *d = Memory;
  for (int i = 0; i < Count; i++) {
    d->a[i] = i % 13 / 7.0, d->b[i] = i % 11 / 3.0, d->c[i] = 0;
    d->columns[i] = i * 31 % Count, d->starts[i / 8] = i / 8 * 8;
    d->bins[i % Bins] = 0;
  }
  d->starts[Count / 8] = Count;
  multiply(Side, d->a, d->b, d->c);
  smooth(2 * Side, d->c, d->a);
  gather(Count / 8, d->starts, d->columns, d->a, d->b);
  count(Count, d->columns, d->bins);
  double Total = dot(Count, d->a, d->b);
  for (int i = 0; i < Bins; i++)
    Total += d->bins[i] * (i + 1.0);
  return Total;
}
