// A scaled sum whose output is one of its inputs, which fails an overlap test.

#include "harness.h"

#ifndef SIZE
#define SIZE 300
#endif
#ifndef STEPS
#define STEPS 5000
#endif

KERNEL void scaledSum(int Count, double Alpha, const double *X, const double *Y,
                      double *Out) {
  for (int I = 0; I < Count; ++I)
    Out[I] = Alpha * X[I] + Y[I];
}

int main(void) {
  int N = atRunTime(SIZE), Count = N * N;
  double *X = randomDoubles(Count), *Y = randomDoubles(Count);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    scaledSum(Count, 0.01, X, Y, Y);
  printSecondsSince(Start);
  printHash(Y, sizeof(double) * Count);
}
