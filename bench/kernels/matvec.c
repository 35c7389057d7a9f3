// Matrix-vector product with a leading dimension, feeding its result back.

#include "harness.h"

#ifndef SIZE
#define SIZE 2000
#endif
#ifndef STEPS
#define STEPS 40
#endif

KERNEL void apply(size_t N, double Scale, const double *A, size_t Stride,
                  const double *X, double *Y) {
  for (size_t I = 0; I < N; ++I) {
    double Sum = 0;
    for (size_t J = 0; J < N; ++J)
      Sum += A[I * Stride + J] * X[J];
    Y[I] = Scale * Sum;
  }
}

int main(void) {
  size_t N = atRunTime(SIZE), Stride = N + 3;
  double *A = randomDoubles(N * Stride);
  double *X = randomDoubles(N), *Y = randomDoubles(N);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step) {
    apply(N, 0.04, A, Stride, X, Y);
    apply(N, 0.04, A, Stride, Y, X);
  }
  printSecondsSince(Start);
  printHash(X, sizeof(double) * N);
}
