// Exits that report an error. The guard rules them out, and where one would be
// taken the original loops run, so that the same elements are written by then.
//
// Six kernels at two sizes. The last failing call's exit depends on the data, and
// its loop is too light for a dry run.
// WEFT-EXPECT: region_runs == 12 if stress
// WEFT-EXPECT: guard_failures == 8 if stress
// WEFT-EXPECT: region_runs >= 3 if threads

#include "../Inputs/cases.h"

#include <assert.h>
#include <setjmp.h>

static jmp_buf Recovery;

SUPPORT __attribute__((noreturn)) void fail(int i, int j, double value) {
  printf("failed at %d, %d with %a\n", i, j, value);
  longjmp(Recovery, 1);
}

#define TRY(...) RUN(({ if (!setjmp(Recovery)) __VA_ARGS__; }))

KERNEL void affine(int n, int rows, double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      assert(a != NULL && n > 0);
      if (i >= rows)
        fail(i, j, 0);
      a[i * n + j] += 0.5 * j;
    }
}

static inline double *element(double *a, int index, int size) {
  if (index < 0 || index >= size)
    fail(index, size, 0);
  return a + index;
}

KERNEL void flat(int n, int size, double *a, const double *scale) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double *at = element(a, i * n + j, size);
      *at *= *scale;
    }
}

// The sum is used both in the message and after the loops.
KERNEL double summing(int n, int limit, double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i + j > limit)
        fail(i, j, sum);
      sum += a[i * n + j];
      a[i * n + j] *= 3;
    }
  return sum;
}

// The test of the loop comes after the check, and the load in between.
KERNEL void bottomTested(int n, double *a, const double *scale) {
  int i = 0;
  do {
    if (!scale)
      fail(i, 0, 0);
    a[i] *= *scale;
  } while (++i < n);
}

// The check of the first iteration protects the load in the second.
KERNEL void checkedLate(int n, double *a, const double *scale) {
  for (int i = 0; i < n; i++) {
    if (i > 0)
      a[i] *= *scale;
    if (!scale)
      fail(i, 0, 0);
  }
}

KERNEL void sharedMessage(int n, int rows, int columns, double *a) {
  int i, j = -1;
  for (i = 0; i < n; i++) {
    if (i == rows)
      goto error;
    for (j = 0; j < n; j++)
      a[i * n + j] += i;
  }
  if (n <= columns)
    return;
error:
  fail(i, j, 0);
}

KERNEL void dataDependent(int n, double *a) {
  for (int i = 0; i < n; i++) {
    if (a[i] > 0.99)
      fail(i, 0, a[i]);
    a[i] *= 2;
  }
}

SUPPORT void check(int n) {
  RUN(affine(n, n, doubles(n * n)));
  RUN(flat(n, n * n, doubles(n * n), doubles(1)));
  RUN(printf("%a\n", summing(n, 2 * n - 2, doubles(n * n))));
  RUN(bottomTested(n * n, doubles(n * n), doubles(1)));
  RUN(checkedLate(n * n, doubles(n * n), doubles(1)));
  TRY(sharedMessage(n, n, 100, doubles(n * n)));
}

SUPPORT void checkFailures(int n) {
  TRY(affine(n, n - 1, doubles(n * (n - 1))));
  TRY(flat(n, n * n - 1, doubles(n * n - 1), doubles(1)));
  TRY(flat(n, 0, doubles(1), NULL));
  TRY(summing(n, 2 * n - 3, doubles(n * n)));
  TRY(bottomTested(n * n, doubles(n * n), NULL));
  TRY(checkedLate(n * n, doubles(n * n), NULL));
  TRY(sharedMessage(n, 7, n, doubles(n * n)));
  TRY(sharedMessage(n, 0, n, doubles(n * n)));
  TRY(dataDependent(n * n, doubles(n * n)));
}

int main(void) {
  check(9);
  check(515);
  checkFailures(515);
}
