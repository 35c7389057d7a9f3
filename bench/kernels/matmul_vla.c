// Dense product of variable-length arrays, summed in a scalar.

#include "harness.h"

#ifndef SIZE
#define SIZE 700
#endif

KERNEL void multiply(int M, int N, int P, double A[M][P], double B[P][N],
                     double C[M][N]) {
  for (int I = 0; I < M; ++I)
    for (int J = 0; J < N; ++J) {
      double Sum = 0;
      for (int K = 0; K < P; ++K)
        Sum += A[I][K] * B[K][J];
      C[I][J] = Sum;
    }
}

int main(void) {
  int M = atRunTime(SIZE), N = M + 3, P = M + 5;
  void *A = randomDoubles(M * P), *B = randomDoubles(P * N);
  void *C = randomDoubles(M * N);
  double Start = now();
  multiply(M, N, P, A, B, C);
  printSecondsSince(Start);
  printHash(C, sizeof(double) * M * N);
}
