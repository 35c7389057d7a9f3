// Dense product of fixed-size global arrays, summed in place.

#include "harness.h"

#ifndef SIZE
#define SIZE 700
#endif

double A[SIZE][SIZE], B[SIZE][SIZE], C[SIZE][SIZE];

KERNEL void multiply(int N) {
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      for (int K = 0; K < N; ++K)
        C[I][J] += A[I][K] * B[K][J];
}

int main(void) {
  for (int I = 0; I < SIZE; ++I) {
    fillDoubles(A[I], SIZE);
    fillDoubles(B[I], SIZE);
    fillDoubles(C[I], SIZE);
  }
  double Start = now();
  multiply(atRunTime(SIZE));
  printSecondsSince(Start);
  printHash(C, sizeof C);
}
