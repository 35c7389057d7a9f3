// Neighbouring nests over the same arrays become one region and one loop. Each
// harmless call below is one run; a hazardous one fails the guard, or is not
// fused and takes a run for each nest.
//
// WEFT-STRESS: 0 2
// WEFT-EXPECT: region_runs == 19 if stress !emulator
// WEFT-EXPECT: guard_failures == 4 if stress !emulator

#include "../Inputs/cases.h"

#include <assert.h>
#include <math.h>

KERNEL void chain(int n, const double *x, double *t, double *u, double *y) {
  for (int i = 0; i < n; i++)
    t[i] = 2 * x[i];
  for (int i = 0; i < n; i++)
    u[i] = t[i] > 0 ? t[i] : 0;
  for (int i = 0; i < n; i++)
    y[i] = u[i] * t[i] + x[i];
}

// The second sum starts between the loops, and the first is stored there.
KERNEL void solverStep(int n, double alpha, double *r, const double *q,
                       double *norms) {
  double before = 0;
  for (int i = 0; i < n; i++)
    before += r[i] * r[i];
  norms[0] = before;
  for (int i = 0; i < n; i++)
    r[i] -= alpha * q[i];
  double after = 0;
  for (int i = 0; i < n; i++)
    after += r[i] * r[i];
  norms[1] = after;
}

KERNEL void planes(int n, int m, const double *a, double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[i * m + j] + 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      c[i * m + j] = b[i * m + j] * a[i * m + j];
}

// Fused, the last call to fail is the first loop's. errno must be the second's.
KERNEL void twoErrors(int n, const double *x, double *t, double *y) {
  for (int i = 0; i < n; i++)
    t[i] = log(n - 2.5 - i);
  for (int i = 0; i < n; i++)
    y[i] = exp(1000.0 - 100 * i) + t[i] * x[i];
}

// The second loop needs later iterations of the first.
KERNEL void looksAhead(int n, const double *x, double *t, double *y) {
  for (int i = 0; i < n; i++)
    t[i] = 2 * x[i];
  for (int i = 0; i < n; i++)
    y[i] = t[n - 1 - i] + 1;
}

// The statement between needs the first loop, and the second needs it.
KERNEL void changedBetween(int n, const double *x, double *t) {
  for (int i = 0; i < n; i++)
    t[i] = 2 * x[i];
  t[0] = t[n - 1];
  for (int i = 0; i < n; i++)
    t[i] += x[i];
}

// An array that is declared between the nests outlives them.
KERNEL void declaredBetween(double *t, double *out) {
  for (int i = 0; i < 4000; i++)
    t[i] *= 3;
  double kept[4000];
  for (int i = 0; i < 4000; i++) {
    assert(i < 5000);
    kept[i] = t[i] + 1;
  }
  fflush(stdout);
  *out = kept[(int)(100 * fabs(t[7]))];
}

// The loop around is not taken, because of its call.
KERNEL void insideSteps(int n, double *x, double *v) {
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < n; i++)
      v[i] -= 0.1 * x[i];
    for (int i = 0; i < n; i++)
      x[i] += 0.1 * v[i];
    printf("%a\n", x[step]);
  }
}

// The stack has room for one of these arrays at a time.
KERNEL void inTwoBlocks(double *a, double *b) {
  enum { Size = 600000 };
  {
    double t[Size];
    for (int i = 0; i < Size; i++)
      t[i] = a[i] * a[i];
    for (int i = 0; i < Size; i++)
      a[i] = t[Size - 1 - i] + 1;
  }
  {
    double u[Size];
    for (int i = 0; i < Size; i++)
      u[i] = a[i] * b[i];
    for (int i = 0; i < Size; i++)
      b[i] = u[Size - 1 - i] + 2;
  }
}

// The second nest's error path uses the first one's result.
KERNEL void reportsError(int n, int room, const double *x, double *t,
                         double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += t[i] = 2 * x[i];
  for (int i = 0; i < n; i++) {
    if (i >= room) {
      if (room > 5)
        puts("too long");
      printf("%a\n", sum);
      exit(1);
    }
    y[i] = t[i] + 1;
  }
  y[0] = sum;
}

// A workspace may hold floats for one nest, and doubles for the next.
KERNEL void changesType(int n, const float *in, double *t, double *out) {
  for (int i = 0; i < n; i++)
    t[i] = 2 * in[i];
  for (int i = 0; i < n; i++)
    out[i] = t[i] + 1;
}

int main(void) {
  enum { N = 100003, Rows = 301, Columns = 203 };
  double *p;
  RUN(chain(N, doubles(N), doubles(N), doubles(N), doubles(N)));
  RUN(p = doubles(N), chain(N, p, doubles(N), doubles(N), p));
  RUN(p = doubles(N + 1), chain(N, p, doubles(N), doubles(N), p + 1));
  RUN(solverStep(N, 0.5, doubles(N), doubles(N), doubles(2)));
  RUN(planes(Rows, Columns, doubles(N), doubles(N), doubles(N)));
  RUN(p = doubles(N), planes(Rows, Columns, doubles(N), p, p));
  RUN(twoErrors(N, doubles(N), doubles(N), doubles(N)));
  RUN(looksAhead(N, doubles(N), doubles(N), doubles(N)));
  RUN(changedBetween(N, doubles(N), doubles(N)));
  RUN(declaredBetween(doubles(4000), doubles(1)));
  RUN(p = (double *)floats(2 * N), changesType(N, (float *)p, doubles(N), p));
  RUN(inTwoBlocks(doubles(600000), doubles(600000)));
  RUN(reportsError(N, N, doubles(N), doubles(N), doubles(N)));
  RUN(insideSteps(N, doubles(N), doubles(N)));
  // The first nest runs by itself then, and the second fails its own guard.
  RUN(p = doubles(N + 1), planes(Rows, Columns, p, doubles(N), p + 1));
}
