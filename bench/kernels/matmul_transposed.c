// C = A'B' on flat pointers, with unsigned indices that may wrap.

#include "harness.h"

#ifndef SIZE
#define SIZE 700
#endif

KERNEL void multiplyTransposed(unsigned M, unsigned N, unsigned P,
                               const double *A, const double *B, double *C) {
  for (unsigned I = 0; I < M; ++I)
    for (unsigned J = 0; J < N; ++J) {
      C[I * N + J] = 0;
      for (unsigned K = 0; K < P; ++K)
        C[I * N + J] += A[K * M + I] * B[J * P + K];
    }
}

int main(void) {
  unsigned M = atRunTime(SIZE), N = M + 3, P = M + 5;
  double *A = randomDoubles(P * M), *B = randomDoubles(N * P);
  double *C = randomDoubles(M * N);
  double Start = now();
  multiplyTransposed(M, N, P, A, B, C);
  printSecondsSince(Start);
  printHash(C, sizeof(double) * M * N);
}
