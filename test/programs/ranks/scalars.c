// What the ranks must hand back besides arrays: reductions, errno and flags.
//
// WEFT-EXPECT: rank_runs >= 36 if mpi
// WEFT-STRESS: none

#include "../Inputs/cases.h"

#include <fenv.h>
#include <math.h>

KERNEL long total(int n, const int *a, long start) {
  for (int i = 0; i < n; i++)
    start += a[i];
  return start;
}

KERNEL int lastOfTheLargest(int n, const int *a) {
  int most = -1, where = -1;
  for (int i = n - 1; i >= 0; i--)
    if (a[i] > most)
      most = a[i], where = i;
  return where;
}

KERNEL double change(int n, double *a, const double *b) {
  double most = 0;
  for (int i = 0; i < n; i++) {
    most = fmax(most, fabs(a[i] - b[i]));
    a[i] = b[i];
  }
  return most;
}

KERNEL double dot(int n, const double *a, const double *b) {
  double sum = 0.5;
  for (int i = n - 1; i >= 0; i--)
    sum += a[i] * b[i];
  return sum;
}

KERNEL void runningSum(int n, double *restrict sum, double *restrict a) {
  for (int i = 0; i < n; i++)
    a[i] = *sum += a[i];
}

KERNEL void logarithms(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[i] = log(a[i]);
}

KERNEL void thirds(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    a[i] = a[i] / b[i];
}

/// log(-1) sets EDOM, and log(0) ERANGE.
SUPPORT double *failing(int n, int domain, int range) {
  double *a = doublesIn(n, 1, 2);
  a[domain] = -1, a[range] = 0;
  return a;
}

int main(void) {
  for (int n = 2; n < 2000; n = n * 9 + 1) {
    RUN(printf("%ld ", total(n, ints(n, 1 << 30), 7)));
    RUN(printf("%d ", lastOfTheLargest(n, ints(n, 3))));
    RUN(printf("%a ", change(n, doubles(n), doubles(n))));
    RUN(printf("%a ", dot(n, doubles(n), doubles(n))));
    RUN(runningSum(n, doubles(1), doubles(n)));
    RUN(logarithms(n, failing(n, 0, n - 1)));
    RUN(logarithms(n, failing(n, n - 1, n / 2 - 1)));

    fesetround(FE_UPWARD);
    RUN(thirds(n, doubles(n), doubles(n)));
    fesetround(FE_TONEAREST);

    // Only the last rank divides by zero.
    double *a = doubles(n), *b = failing(n, 0, n - 1);
    feclearexcept(FE_ALL_EXCEPT);
    RUN(thirds(n, a, b), printf("%d ", fetestexcept(FE_DIVBYZERO) != 0));
  }
}
