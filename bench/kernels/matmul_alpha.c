// Dense product with leading dimensions, and alpha hoisted between two loops.

#include "harness.h"

#ifndef SIZE
#define SIZE 1400
#endif

KERNEL void multiplyAdd(int M, int N, int P, float Alpha, const float *A,
                        int StrideA, const float *B, int StrideB, float *C,
                        int StrideC) {
  for (int I = 0; I < M; ++I)
    for (int K = 0; K < P; ++K) {
      float Scaled = Alpha * A[I * StrideA + K];
      for (int J = 0; J < N; ++J)
        C[I * StrideC + J] += Scaled * B[K * StrideB + J];
    }
}

int main(void) {
  int M = atRunTime(SIZE), N = M + 3, P = M + 5;
  int StrideA = P + 1, StrideB = N + 2, StrideC = N + 7;
  float *A = randomFloats(M * StrideA), *B = randomFloats(P * StrideB);
  float *C = randomFloats(M * StrideC);
  double Start = now();
  multiplyAdd(M, N, P, 0.7f, A, StrideA, B, StrideB, C, StrideC);
  printSecondsSince(Start);
  printHash(C, sizeof(float) * M * StrideC);
}
