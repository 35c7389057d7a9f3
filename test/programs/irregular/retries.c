// A region that keeps failing while it runs rests, and later tries again. Six
// hazardous calls, of which the fifth is left out, earn a pause of three; so
// seven of the ten harmless calls run Weft's code.
//
// WEFT-STRESS: none
// WEFT-EXPECT: region_runs == 7 if threads
// WEFT-EXPECT: guard_failures == 9 if threads

#include "../Inputs/cases.h"

enum { Rows = 20000, Width = 9 };

KERNEL void multiply(int n, const int *start, const int *column,
                     const double *value, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++)
      sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

SUPPORT void call(int isInPlace) {
  int *start = ints(Rows + 1, 1);
  for (int i = 0; i <= Rows; i++)
    start[i] = i * Width;
  double *x = doubles(Rows), *y = isInPlace ? x : doubles(Rows);
  RUN(multiply(Rows, start, ints(Rows * Width, Rows), doubles(Rows * Width), x,
               y));
}

int main(void) {
  for (int number = 0; number < 16; number++)
    call(number < 6);
}
