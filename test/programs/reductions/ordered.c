// Sums that keep their order, while their slow terms are computed ahead.
//
// WEFT-STRESS: 0
// WEFT-EXPECT: region_runs == 8 if stress
// WEFT-EXPECT: parallel_runs >= 2

#include "../Inputs/cases.h"

#include <math.h>

KERNEL double partition(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += exp(x[i]) * cos(x[i]);
  return sum;
}

KERNEL double potential(int n, const double *charge, const double *squared) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += charge[i] / sqrt(squared[i]) / (squared[i] + 1);
  return sum;
}

KERNEL double logAndNorm(int n, const double *x, double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++) {
    y[i] = log(x[i]);
    sum += y[i] * y[i];
  }
  return sum;
}

// Each term needs the sum so far.
KERNEL double damped(int n, const double *x) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] / (1 + sum * sum);
  return sum;
}

int main(void) {
  for (int n = 7; n < 100000; n *= 9999) {
    RUN(printf("%a ", partition(n, doubles(n))));
    RUN(printf("%a ", potential(n, doubles(n), doublesIn(n, 1, 2))));
    RUN(printf("%a ", logAndNorm(n, doublesIn(n, 1, 2), doubles(n))));
    RUN(printf("%a ", damped(n, doubles(n))));
  }
}
