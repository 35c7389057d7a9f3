// Arrays that are partitioned, broadcast and moved from one layout to another.
//
// WEFT-EXPECT: rank_runs >= 100 if mpi
// WEFT-STRESS: none

#include "../Inputs/cases.h"

KERNEL void product(int n, int m, int p, double c[n][m], double a[n][p],
                    double b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

KERNEL void chain(int n, double *c, double *a, double *b) {
  product(n, n, n, (void *)c, (void *)a, (void *)b);
  product(n, n, n, (void *)a, (void *)c, (void *)c);
}

KERNEL void heat(int steps, int n, int m, double a[n][m], double b[n][m]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    for (int j = 0; j < m; j++)
      b[0][j] = b[n - 2][j] + t;
    b[n / 2][m / 2] += a[1][1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = b[i - 1][j - 1] - b[i + 1][j + 1] * 0.5;
  }
}

KERNEL void cube(int n, float out[n][n][n], float in[n][n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        out[i][j][k] = in[(i + 1) % n][j][k] + in[k][i][j];
}

// The first sweep can only be cut between rows, and the second between columns.
KERNEL void sweeps(int n, double a[n][n]) {
  for (int t = 0; t < 3; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++)
        a[i][j] += a[i][j - 1] * 0.5;
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] -= a[i - 1][j] * 0.25;
  }
}

KERNEL void triangle(int n, double c[n][n], double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[j][k];
}

KERNEL void backwardsWithGaps(int n, double *out, const double *in) {
  for (int i = n - 1; i >= 0; i--)
    out[2 * (n - 1 - i)] = in[i] * in[0];
}

KERNEL void clamp(int n, double *a) {
  for (int i = 0; i < n; i++)
    if (a[i] < 0)
      a[i] = 0;
}

static double Table[40][50], Scale[50];
static const double *Rows[40];

KERNEL void globals(const double *in, double *out) {
  for (int j = 0; j < 50; j++)
    Scale[j] = in[j];
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 50; j++)
      Table[i][j] = Scale[j] * i;
  // These addresses must be rank 0's.
  for (int i = 0; i < 40; i++)
    Rows[i] = i % 2 ? Table[i] : in + i;
  for (int i = 0; i < 40; i++)
    out[i] = Rows[i][3];
}

int main(void) {
  for (int n = 3; n < 100; n = n * 5 - 4) {
    int m = n + 6, nn = n * n;
    RUN(product(n, m, 9, (void *)doubles(n * m), (void *)doubles(n * 9),
                (void *)doubles(9 * m)));
    RUN(chain(n, doubles(nn), doubles(nn), doubles(nn)));
    RUN(heat(9, n, m, (void *)doubles(n * m), (void *)doubles(n * m)));
    RUN(cube(n, (void *)floats(nn * n), (void *)floats(nn * n)));
    RUN(sweeps(n, (void *)doubles(nn)));
    RUN(triangle(n, (void *)doubles(nn), (void *)doubles(nn)));
    RUN(backwardsWithGaps(n, doubles(2 * n - 1), doubles(n)));
    RUN(clamp(nn, doubles(nn)));

    // The outputs overlap the inputs.
    double *both = doubles(2 * nn + m * m);
    RUN(heat(2, n, m, (void *)both, (void *)(both + 1)));
    both = doubles(2 * nn);
    RUN(triangle(n, (void *)both, (void *)both));
  }
  RUN(globals(doubles(50), doubles(40)));

  // Nothing is written, so the array may be constant.
  double *fixed = doublesIn(512, 1, 2);
  mprotect((void *)((uintptr_t)fixed & -sysconf(_SC_PAGESIZE)), 4096, PROT_READ);
  RUN(clamp(512, fixed));
}
