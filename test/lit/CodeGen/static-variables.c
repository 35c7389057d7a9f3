// A region leaves LLVM what it knows of the file's static variables, so a loop
// that Weft does not take needs no reload and no overlap test.

// RUN: %weft-cc -O2 %avx2 -S -emit-llvm -fno-discard-value-names %s -o %t
// RUN: not grep 'ptrtoint (ptr @step' %t
// RUN: llvm-extract --func=taken -S %t | grep 'call.*@taken.weft('
// RUN: llvm-extract --func=apart -S %t \
// RUN:   | FileCheck %s --implicit-check-not=vector.memcheck
// CHECK: fmul <4 x double>

// Pointers that may share a block, and a variable that a pointer may lead to,
// are still tested.
// RUN: llvm-extract --func=shared -S %t | grep vector.memcheck
// RUN: llvm-extract --func=copied -S %t | grep vector.memcheck
// RUN: llvm-extract --func=pooled -S %t | grep vector.memcheck
// RUN: grep 'ptrtoint (ptr @exposed' %t

#include <stdlib.h>

__attribute__((malloc)) double *fromPool(int n);

static double *x, *y, *first, *second, *copy, *pool;
static double step, exposed;

double *setUp(int n, double value) {
  x = malloc(sizeof(double) * n * n);
  y = malloc(sizeof(double) * n * n);
  first = second = malloc(sizeof(double) * n);
  copy = x;
  pool = fromPool(n);
  step = value;
  return &exposed;
}

void taken(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      y[i * n + j] += step * x[i * n + j] + exposed;
}

#define LEFT_ALONE(name, to, from)                                             \
  __attribute__((annotate("weft-off"))) void name(int n, int k) {              \
    for (int i = 0; i < n; i++)                                                \
      to[i] = step * from[i + k];                                              \
  }

LEFT_ALONE(apart, x, y)
LEFT_ALONE(shared, first, second)
LEFT_ALONE(copied, x, copy)
LEFT_ALONE(pooled, x, pool)
