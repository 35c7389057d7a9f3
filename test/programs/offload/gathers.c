// Irregular loops on a device, each also with arguments that collide. Those of
// irregular/rows.c run there too.
//
// Ten kernels at two sizes. Each but the last has one hazardous call at each.
// Of two more calls, one stays on the host, and the last does so only with FMA.
// WEFT-EXPECT: device_runs == 22 if emulator O3
// WEFT-EXPECT: kernel_launches == 22 if emulator O3
// WEFT-EXPECT: device_runs == 23 if emulator O2
// WEFT-EXPECT: kernel_launches == 23 if emulator O2
// WEFT-STRESS: none

#include "../Inputs/cases.h"

#include <math.h>

KERNEL void gather(int n, const int *from, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[from[i] - 7];
}

KERNEL void wideIndices(size_t n, const size_t *start, const long *column,
                        double alpha, const double *value, const double *x,
                        double beta, double *y) {
  for (size_t i = 0; i < n; i++) {
    double sum = 0;
    for (size_t k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = alpha * sum + beta * y[i];
  }
}

KERNEL void ellpack(int n, int width, const int *column, const double *value,
                    const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    y[i] = 0;
    for (int k = 0; k < width; k++)
      if (column[k * n + i] > 0)
        y[i] += value[k * n + i] * x[column[k * n + i] - 1];
  }
}

static double distance(const double *a, const double *b) {
  double squares = -0.1;
  for (int d = 0; d < 3; d++)
    squares += (a[d] - b[d]) * (a[d] - b[d]);
  return sqrt(squares);
}

KERNEL void neighbours(int n, const int *start, const int *other,
                       const double *place, const double *mass, double *pull) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++)
      if (distance(place + 3 * i, place + 3 * other[k]) < 1)
        sum += mass[other[k]];
    pull[i] = sum;
  }
}

KERNEL void buckets(int n, const int *start, const int *column, const double *x,
                    double *y) {
  for (int i = 0; i < n; i++) {
    double sums[4];
    for (int b = 0; b < 4; b++)
      sums[b] = b;
    for (int k = start[i]; k < start[i + 1]; k++)
      sums[column[k] & 3] += x[column[k]];
    y[i] = sums[0] * sums[1] - sums[2] * sums[3];
  }
}

// The scan must follow the same chain, and stop where it meets an output.
KERNEL void chase(int n, const int *from, const int *next, int *end) {
  for (int i = 0; i < n; i++)
    end[i] = next[next[from[i]]] / 2;
}

KERNEL void ifPositive(int n, const int *from, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    if (y[i] > 0)
      y[i] -= x[from[i]];
}

struct Particle {
  double Place, Speed;
};

// The fields interleave, and do not collide.
KERNEL void fields(int n, const int *from, const double *x, struct Particle *p) {
  for (int i = 0; i < n; i++)
    p[i].Speed = p[from[i]].Place + x[from[i]];
}

static double Table[64];

KERNEL void lookUp(int n, const int *key, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = Table[key[i]] + 1;
}

KERNEL void escapes(int n, const double *c, int *steps) {
  for (int i = 0; i < n; i++) {
    int step = 0;
    for (double z = 0; step < 50 && z < 2; step++)
      z = z * z + c[i];
    steps[i] = step;
  }
}

// Inlining makes the factors constants, whose product LLVM rounds on its own.
static void offsets(int n, double a, double b, const int *from, const double *x,
                    double *y) {
  for (int i = 0; i < n; i++)
    y[i] = a * b + x[from[i]];
}

SUPPORT int *starts(int n) {
  int *start = ints(n + 1, 6);
  for (int i = 0, sum = 0; i <= n; i++) {
    int length = start[i];
    start[i] = sum;
    sum += length;
  }
  return start;
}

SUPPORT long *widen(int n, const int *narrow) {
  long *wide = (long *)allocate(n * sizeof *wide, 0);
  for (int i = 0; i < n; i++)
    wide[i] = narrow[i];
  return wide;
}

/// Each row but the first starts from the element that the first writes, which
/// is far out of range until then.
SUPPORT void chaseIntoOutput(int n) {
  int *next = ints(2 * n, n), *from = ints(n, 1);
  for (int i = 1; i < n; i++)
    from[i] = n;
  next[n] = 1 << 30;
  chase(n, from, next, next + n);
}

/// The two ends of the source have an unreadable page between them.
SUPPORT void gatherAcrossHole(int n) {
  long page = sysconf(_SC_PAGESIZE), last = 3 * page / sizeof(double) - 1;
  double *x = doubles(last + 1);
  int *from = ints(n, 2);
  for (int i = 0; i < n; i++)
    from[i] = 7 + from[i] * last;
  mprotect((char *)x + page, page, PROT_NONE);
  gather(n, from, x, doubles(n));
  mprotect((char *)x + page, page, PROT_READ);
}

SUPPORT void check(int n, int collides) {
  double *x;
  int *s;
#define WITH(...) RUN(s = starts(n), x = doubles(3 * n), __VA_ARGS__)
#define OUT (collides ? x : doubles(2 * n))
  WITH(gather(n, ints(n, n), x + 7, OUT));
  WITH(wideIndices(n, (size_t *)widen(n + 1, s), widen(s[n], ints(s[n], n)),
                   0.3, doubles(s[n]), x, -2, OUT));
  WITH(ellpack(n, 5, ints(5 * n, n), doubles(5 * n), x, OUT));
  WITH(neighbours(n, s, ints(s[n], n), doubles(3 * n), x, OUT));
  WITH(buckets(n, s, ints(s[n], n), x, OUT));
  RUN(collides ? chaseIntoOutput(n)
               : chase(n, ints(n, n), ints(n, n), ints(n, 1)));
  WITH(ifPositive(n, ints(n, n), x, OUT));
  WITH(fields(n, ints(n, n), x, (struct Particle *)OUT));
  WITH(lookUp(64, ints(64, 64), collides ? Table : x));
  WITH(escapes(n, x, ints(n, 1)));
}

int main(void) {
  for (int collides = 0; collides < 2; collides++) {
    check(37, collides);
    check(3001, collides);
  }
  RUN(gatherAcrossHole(99));
  RUN(offsets(999, 0.1, 0.3, ints(999, 9), doubles(9), doubles(999)));
}
