// Tiled nests whose results depend on the size of the tiles, and which so must
// keep them.

#include "../Inputs/tiles.h"

KERNEL void partialSums(int n, int t, double *y, const double *a) {
  TILES(k, n, t)
    for (int i = 0; i < n; i++) {
      double sum = 0;
      POINTS(k, n, t)
        sum += a[i * n + k];
      y[i] += sum;
    }
}

// The neighbour above and to the right may be in a later tile.
KERNEL void backwards(int n, int t, double *a) {
  TILES(i, n - 1, t) TILES(j, n - 1, t)
    POINTS(i, n - 1, t) POINTS(j, n - 1, t)
      a[(i + 1) * n + j] += a[i * n + j + 1];
}

KERNEL void overlapping(int n, int t, double *a) {
  TILES(i, n, t)
    for (int i = it; i < MIN(it + t + 1, n); i++)
      a[i] += 1;
}

KERNEL void gaps(int n, int t, double *a) {
  TILES(i, n, t)
    for (int i = it + 1; i < MIN(it + t, n); i++)
      a[i] += 1;
}

KERNEL void wholeTiles(int n, int t, double *a) {
  for (int it = 0; it + t <= n; it += t)
    for (int i = it; i < it + t; i++)
      a[i] += 1;
}

KERNEL void twoPasses(int n, int t, double *a, double *b) {
  TILES(i, n - 1, t) {
    POINTS(i, n - 1, t)
      b[i] = a[i] * 2;
    POINTS(i, n - 1, t)
      a[i] += b[i + 1];
  }
}

KERNEL void restarts(int n, int t, double *a) {
  TILES(i, n, t) {
    double sum = 0;
    POINTS(i, n, t)
      a[i] = sum += a[i];
  }
}

KERNEL void counted(int n, int t, double *a) {
  TILES(i, n, t)
    for (int i = it, k = 0; i < MIN(it + t, n); i++, k++)
      a[i] += k;
}

KERNEL void oneSum(int n, int t, double *y, const double *a) {
  TILES(i, n, t) TILES(j, n, t)
    POINTS(i, n, t) POINTS(j, n, t)
      y[0] += a[i * n + j];
}

KERNEL void otherSize(int n, int t, int u, double *a) {
  TILES(i, n, t)
    for (int i = it; i < MIN(it + u, n); i++)
      a[i] += 1;
}

// A size below one means no tiles.
KERNEL void optional(int n, int t, double *a) {
  for (int i = 0; i < n; i++)
    if (t > 0) {
      TILES(j, n, t) POINTS(j, n, t)
        a[j * n + i] += 1;
    } else {
      for (int j = 0; j < n; j++)
        a[j * n + i] += 2;
    }
}

int main(void) {
  enum { N = 131, Area = N * N };
  int sizes[] = {1, 7, 32, 1000};
  for (int number = 0; number < 4; number++) {
    int t = sizes[number];
    RUN(partialSums(N, t, doubles(N), doubles(Area)));
    RUN(backwards(N, t, doubles(Area)));
    RUN(overlapping(Area, t, doubles(Area)));
    RUN(gaps(Area, t, doubles(Area)));
    RUN(wholeTiles(Area, t, doubles(Area)));
    RUN(twoPasses(Area, t, doubles(Area), doubles(Area)));
    RUN(restarts(Area, t, doubles(Area)));
    RUN(counted(Area, t, doubles(Area)));
    RUN(oneSum(N, t, doubles(1), doubles(Area)));
    RUN(otherSize(Area, t, 5, doubles(Area)));
    RUN(optional(N, t - 7, doubles(Area)));
  }
}
