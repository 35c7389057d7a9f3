// Many small products, with size_t offsets built up by pointer additions.

#include "harness.h"

#ifndef SIZE
#define SIZE 96
#endif

KERNEL void multiplyBatches(size_t Batches, size_t N, const float *A,
                            const float *B, float *C) {
  for (size_t Batch = 0; Batch < Batches; ++Batch) {
    const float *Left = A + Batch * N * N;
    const float *Right = B + Batch * N * N;
    float *Result = C + Batch * N * N;
    for (size_t I = 0; I < N; ++I) {
      const float *Row = Left + I * N;
      for (size_t J = 0; J < N; ++J) {
        float Sum = 0;
        for (size_t K = 0; K < N; ++K)
          Sum += Row[K] * Right[K * N + J];
        Result[I * N + J] = Sum;
      }
    }
  }
}

int main(void) {
  size_t N = atRunTime(SIZE), Batches = 4 * N, Count = Batches * N * N;
  float *Pool = randomFloats(3 * Count);
  double Start = now();
  multiplyBatches(Batches, N, Pool, Pool + Count, Pool + 2 * Count);
  printSecondsSince(Start);
  printHash(Pool, sizeof(float) * 3 * Count);
}
