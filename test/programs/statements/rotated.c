// By the link, LLVM has moved the array's birth to the end of the iteration
// before.
//
// WEFT-SOURCES: ../Inputs/callee.c
// WEFT-MATRIX: full
// WEFT-STRESS: none

#include "../Inputs/cases.h"

double weigh(double x);

KERNEL void pairs(long n, long m, const double *x, double *y) {
  for (long i = 0;; i++) {
    double w[2] = {x[i], 2 * x[i]}, sum = 0;
    if (i == n)
      break;
    for (long k = 0; k < m; k++)
      sum += weigh(w[k]);
    y[i] = sum;
  }
}

int main(void) {
  enum { N = 100000 };
  RUN(pairs(N, 2, doubles(N + 1), doubles(N)));
}
