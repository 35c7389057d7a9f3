// Nests that are tiled by hand, with a size that is known only at run time.
//
// Six kernels are taken whole, at five sizes of tile; the last call overlaps.
// WEFT-EXPECT: region_runs == 30 if stress
// WEFT-EXPECT: guard_failures == 1 if stress

#include "../Inputs/tiles.h"

KERNEL void product(int n, int t, double *c, const double *a, const double *b) {
  TILES(i, n, t) TILES(k, n, t) TILES(j, n, t)
    POINTS(i, n, t) POINTS(k, n, t) POINTS(j, n, t)
      c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void resumedSums(int n, int t, double *c, const double *a,
                        const double *b) {
  TILES(k, n, t) TILES(j, n, t)
    for (int i = 0; i < n; i++)
      POINTS(j, n, t) {
        double sum = c[i * n + j];
        POINTS(k, n, t)
          sum += a[i * n + k] * b[k * n + j];
        c[i * n + j] = sum;
      }
}

KERNEL void transpose(size_t m, size_t n, size_t t, double *b, const double *a) {
  for (size_t it = 0; it < m; it += t)
    for (size_t jt = 0; jt < n; jt += 2 * t)
      for (size_t i = it; i < it + t && i < m; i++)
        for (size_t j = jt; j < jt + 2 * t && j < n; j++)
          b[j * m + i] = a[i * n + j];
}

KERNEL void stencil(int n, int t, double *b, const double *a) {
  for (int it = 1; it <= n - 2; it += t) {
    int last = MIN(it + t - 1, n - 2);
    for (int jt = 1; jt < n - 1; jt += t)
      for (int i = it; i <= last; i++)
        for (int j = jt; j < MIN(jt + t, n - 1); j++) {
          double rows = a[(i - 1) * n + j] / a[(i + 1) * n + j];
          b[i * n + j] = rows * (rows + a[i * n + j - 1]) + a[i * n + j + 1];
        }
  }
}

KERNEL void wave(int n, int t, double *a) {
  TILES(i, n - 1, t) TILES(j, n - 1, t)
    POINTS(i, n - 1, t) POINTS(j, n - 1, t)
      a[(i + 1) * n + j + 1] = (a[i * n + j + 1] + a[(i + 1) * n + j]) / 2;
}

KERNEL void strips(int steps, int n, int t, double *a, double *b) {
  for (int s = 0; s < steps; s++) {
    TILES(i, n - 1, t) POINTS(i, n - 1, t)
      b[i] = (a[i] + a[i + 1]) / 2;
    TILES(i, n - 1, t) POINTS(i, n - 1, t)
      a[i + 1] = b[i];
  }
}

int main(void) {
  enum { N = 131, Area = N * N };
  int sizes[] = {1, 7, 32, N, 1000};
  for (int number = 0; number < 5; number++) {
    int t = sizes[number];
    RUN(product(N, t, doubles(Area), doubles(Area), doubles(Area)));
    RUN(resumedSums(N, t, doubles(Area), doubles(Area), doubles(Area)));
    RUN(transpose(N, N + 9, t, doubles(N * (N + 9)), doubles(N * (N + 9))));
    RUN(stencil(N, t, doubles(Area), doubles(Area)));
    RUN(wave(N, t, doubles(Area)));
    RUN(strips(3, Area, t, doubles(Area), doubles(Area)));
  }
  double *a = doubles(Area);
  RUN(product(N, 7, a, a, doubles(Area)));
}
