// Arms of a branch that store to one element, and those whose stores must not
// wait for one another. The arrays of 509 doubles end at an unmapped page.
//
// Eleven calls, all harmless.
// WEFT-EXPECT: region_runs == 11 if stress
// WEFT-EXPECT: guard_failures == 0 if stress

#include "../Inputs/cases.h"

KERNEL void upwind(int n, double *flux, const double *u, const double *q) {
  for (int i = 1; i < n; i++)
    if (u[i] > 0)
      flux[i] = u[i] * q[i - 1];
    else
      flux[i] = u[i] * q[i] + 1;
}

KERNEL void threeWays(int n, double *a, const double *b, const int *kind) {
  for (int i = 0; i < n; i++)
    switch (kind[i]) {
    case 0:
      a[i] += b[i];
      break;
    case 1:
      a[i] *= b[i];
      break;
    default:
      a[i] = -b[i];
    }
}

// Where no arm runs, nothing may be stored.
KERNEL void someArms(int n, double *restrict a, const int *kind) {
  for (int i = 0; i < n; i++)
    if (kind[i] == 1)
      a[i] = i;
    else if (kind[i] == 2)
      a[i] -= 1;
}

KERNEL void overrides(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++) {
    out[i] = in[i] * 3;
    if (out[i] > 1)
      out[i] = 1;
  }
}

// In place, the second test reads what the first arm has stored.
KERNEL void readsBetween(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++) {
    if (in[i] < 0)
      out[i] = in[i] + 1;
    if (in[i] > 0.5)
      out[i] = in[i] * 2;
  }
}

KERNEL void bothArms(int n, double *restrict a, const double *b) {
  for (int i = 0; i < n; i++) {
    if (b[i] < 0.5)
      a[i] += 1;
    if (b[i] > -0.5)
      a[i] *= 3;
  }
}

// On the diagonal, the element in between is the same one.
KERNEL void mirrored(int n, double *restrict a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (b[i * n + j] < 0.5)
        a[i * n + j] = 1;
      a[j * n + i] = 2;
      if (b[i * n + j] > 0.75)
        a[i * n + j] = 3;
    }
}

SUPPORT int *kinds(int count, int limit) {
  int *kind = ints(count, 3);
  for (int i = limit; i < count; i++)
    kind[i] = 0;
  return kind;
}

int main(void) {
  enum { N = 200003 };
  RUN(upwind(N, doubles(N), doubles(N), doubles(N)));
  RUN(threeWays(N, doubles(N), doubles(N), ints(N, 4)));
  RUN(someArms(N, doubles(509), kinds(N, 509)));
  RUN(someArms(100, NULL, kinds(100, 0)));
  RUN(overrides(N, doubles(N), doubles(N)));
  RUN(readsBetween(N, doubles(N), doubles(N)));
  RUN(bothArms(N, doubles(N), doubles(N)));
  RUN(mirrored(67, doubles(67 * 67), doubles(67 * 67)));
  double *a = doubles(N);
  RUN(readsBetween(N, a, a));
  a = doubles(N);
  RUN(overrides(N, a, a));
  a = doubles(N);
  RUN(upwind(N, a, a, doubles(N)));
}
