// C = AB', already blocked by hand, with a local array of accumulators.

#include "harness.h"

#ifndef SIZE
#define SIZE 1000
#endif

enum { Block = 8 };

// M is a multiple of Block.
KERNEL void multiplyBlocked(int M, int N, int P, const float *A, const float *B,
                            float *C) {
  for (int Top = 0; Top < M; Top += Block)
    for (int J = 0; J < N; ++J) {
      float Sums[Block];
      for (int I = 0; I < Block; ++I)
        Sums[I] = 0;
      for (int K = 0; K < P; ++K) {
        float Shared = B[J * P + K];
        for (int I = 0; I < Block; ++I)
          Sums[I] += A[(Top + I) * P + K] * Shared;
      }
      for (int I = 0; I < Block; ++I)
        C[(Top + I) * N + J] = Sums[I];
    }
}

int main(void) {
  int N = atRunTime(SIZE), M = (N + Block - 1) / Block * Block, P = N + 5;
  float *A = randomFloats(M * P), *B = randomFloats(N * P);
  float *C = randomFloats(M * N);
  double Start = now();
  multiplyBlocked(M, N, P, A, B, C);
  printSecondsSince(Start);
  printHash(C, sizeof(float) * M * N);
}
