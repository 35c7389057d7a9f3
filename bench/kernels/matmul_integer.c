// Quantised product: 16-bit inputs, summed in 32 bits.

#include "harness.h"

#ifndef SIZE
#define SIZE 900
#endif

KERNEL void multiply(size_t N, const int16_t *A, const int16_t *B, int32_t *C) {
  for (size_t I = 0; I < N; ++I)
    for (size_t J = 0; J < N; ++J) {
      int32_t Sum = 0;
      for (size_t K = 0; K < N; ++K)
        Sum += A[I * N + K] * B[K * N + J];
      C[I * N + J] = Sum;
    }
}

int main(void) {
  size_t N = atRunTime(SIZE);
  int16_t *A = allocate(sizeof *A * N * N), *B = allocate(sizeof *B * N * N);
  int32_t *C = allocate(sizeof *C * N * N);
  for (size_t I = 0; I < N * N; ++I) {
    A[I] = randomInt(511) - 255;
    B[I] = randomInt(511) - 255;
    C[I] = -1;
  }
  double Start = now();
  multiply(N, A, B, C);
  printSecondsSince(Start);
  printHash(C, sizeof *C * N * N);
}
