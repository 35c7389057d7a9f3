// Temporary arrays that a function keeps to itself. lit/CodeGen/buffers.cpp
// checks what happens to their memory. In each hazardous twin, someone else
// needs what the loops leave in the array.
//
// WEFT-STRESS: 0 3
// WEFT-EXPECT: guard_failures == 0 if stress !emulator

#include "../Inputs/cases.h"

#include <math.h>

#define EACH for (int i = 0; i < n; i++)
#define NEW(count) (double *)malloc((count) * sizeof(double))

KERNEL int checked(int n, const double *x, double *y) {
  double *t = NEW(n);
  if (!t)
    return 1;
  EACH t[i] = sqrt(x[i]);
  double *u = NEW(n);
  if (!u) {
    free(t);
    return 2;
  }
  EACH u[i] = t[i] * x[i];
  free(t);
  double v[n];
  EACH v[i] = u[i] + 1;
  EACH y[i] = v[i] / u[i];
  free(u);
  return 0;
}

static void scale(int n, double *to, const double *from, double by) {
  EACH to[i] = by * from[i];
}
static void rectify(int n, double *to, const double *from) {
  EACH to[i] = from[i] > 0 ? from[i] : 0;
}
KERNEL void called(int n, const double *x, double *y) {
  double *t = NEW(n), *u = NEW(n);
  scale(n, t, x, 3);
  rectify(n, u, t);
  scale(n, y, u, 0.1);
  free(t), free(u);
}

// A row of t is needed whole, and backwards.
KERNEL void rows(int n, int m, const double *x, double *y) {
  double *t = NEW(n * m);
  EACH for (int j = 0; j < m; j++) t[i * m + j] = x[i * m + j] * i;
  EACH for (int j = 0; j < m; j++) y[i * m + j] = t[i * m + m - 1 - j] + j;
  free(t);
}

// Nothing fuses, but v can take the place of t. With \p keep it cannot.
#define SMOOTH(name, keep)                                                     \
  KERNEL void name(int n, const double *x, double *y) {                        \
    double *t = NEW(n), *u = NEW(n), *v = NEW(n);                              \
    EACH t[i] = x[i] + x[n - 1 - i] / 2;                                       \
    EACH u[i] = t[i] + t[n - 1 - i] / 3;                                       \
    EACH v[i] = u[i] + u[n - 1 - i] / 5;                                       \
    EACH y[i] = v[i] + v[n - 1 - i] / 7 + keep;                                \
    free(t), free(u), free(v);                                                 \
  }
SMOOTH(inTurn, 0)
SMOOTH(together, t[n - 1 - i])

static double *Kept;
SUPPORT double peek(const double *p, int i) { return p[i]; }
SUPPORT void keep(double *p) { Kept = p; }

#define TWIN(name, allocation, before, first, after)                           \
  KERNEL double *name(int n, const double *x, double *y) {                     \
    double *t = allocation;                                                    \
    before;                                                                    \
    EACH first;                                                                \
    EACH y[i] = t[i] * x[i];                                                   \
    after;                                                                     \
    free(t);                                                                   \
    return NULL;                                                               \
  }
#define FIRST t[i] = x[i] + 2
TWIN(passed, NEW(n), keep(t), FIRST, y[0] = peek(Kept, n / 2))
TWIN(stored, NEW(n), Kept = t, FIRST, y[0] = peek(Kept, n / 2))
TWIN(returned, NEW(n), , FIRST, return t)
TWIN(readAfter, NEW(n), , FIRST, y[0] = t[n / 2])
TWIN(copiedAfter, NEW(n), , FIRST, __builtin_memmove(y, t, n / 2 * sizeof *t))
TWIN(zeroed, (double *)calloc(n, sizeof *t), , t[i] += x[i], )
TWIN(partly, (double *)calloc(n, sizeof *t), , if (x[i] > 0) FIRST, )
TWIN(chosen, NEW(n), double *p = x[0] > -2 ? t : y, FIRST, y[0] = p[n / 2])

// A short round reads what the long one before it wrote.
KERNEL void rounds(int n, const double *x, double *y) {
  double *t = NEW(n);
  for (int length = n; peek(x, 0) > -2 && length > n / 4; length /= 2) {
    for (int i = 0; i < length; i++)
      t[i] = x[i] * length;
    for (int i = 0; i < length; i++)
      y[i] += t[i];
    y[0] += t[n - 1];
  }
  free(t);
}

// The first loop must not wait for the second: its results, its errno and its
// inputs are at stake.
#define APART(name, first, between)                                            \
  KERNEL void name(int n, double *x, double *y, int leave) {                   \
    double *t = NEW(n);                                                        \
    EACH first;                                                                \
    between;                                                                   \
    EACH y[i] += t[i] * x[i];                                                  \
  out:                                                                         \
    free(t);                                                                   \
  }
APART(visible, y[i] = FIRST, if (leave) goto out)
APART(readOnExit, FIRST, if (leave) { y[0] = t[0]; goto out; })
APART(setsErrno, t[i] = sqrt(x[i] - 2), if (leave) goto out)
APART(changesInput, FIRST, if (leave) x[0] = 5)
APART(changesOutput, FIRST, if (leave) t[0] = 5)

SUPPORT void check(int n) {
  double *(*twins[])(int, const double *, double *) = {
      passed, stored, returned, readAfter, copiedAfter, zeroed, partly, chosen};
  void (*apart[])(int, double *, double *, int) = {
      visible, readOnExit, setsErrno, changesInput, changesOutput};
  RUN(checked(n, doubles(n), doubles(n)));
  RUN(called(n, doubles(n), doubles(n)));
  RUN(rows(19, n, doubles(19 * n), doubles(19 * n)));
  RUN(inTurn(n, doubles(n), doubles(n)));
  RUN(together(n, doubles(n), doubles(n)));
  RUN(rounds(n, doubles(n), doubles(n)));
  for (int k = 0; k < 8; k++) {
    double *t;
    RUN(t = twins[k](n, doubles(n), doubles(n)));
    printf("%a\n", t ? t[n / 2] : 0);
  }
  for (int k = 0; k < 10; k++)
    RUN(apart[k / 2](n, doubles(n), doubles(n), k % 2));
}

SUPPORT __attribute__((noreturn)) void giveUp(void) {
  printf("errno %d\n", errno);
  exit(0);
}

KERNEL void reportsErrno(int n, const double *x, double *y) {
  double *t = NEW(n);
  EACH t[i] = log(x[i]);
  if (n > 1000)
    giveUp();
  EACH y[i] = t[i] * t[i];
  free(t);
}

int main(void) {
  check(1);
  check(2503);
  RUN(reportsErrno(2000, doubles(2000), doubles(2000)));
}
