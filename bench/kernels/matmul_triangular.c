// Product of two lower-triangular matrices: both inner bounds move.

#include "harness.h"

#ifndef SIZE
#define SIZE 1200
#endif

KERNEL void multiplyLower(int N, double A[N][N], double B[N][N],
                          double C[N][N]) {
  for (int I = 0; I < N; ++I)
    for (int J = 0; J <= I; ++J) {
      double Sum = 0;
      for (int K = J; K <= I; ++K)
        Sum += A[I][K] * B[K][J];
      C[I][J] = Sum;
    }
}

int main(void) {
  int N = atRunTime(SIZE);
  void *A = randomDoubles(N * N), *B = randomDoubles(N * N);
  void *C = randomDoubles(N * N);
  double Start = now();
  multiplyLower(N, A, B, C);
  printSecondsSince(Start);
  printHash(C, sizeof(double) * N * N);
}
