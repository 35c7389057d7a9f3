// Dense product of flat std::vectors.

#include "harness.h"
#include <vector>

#ifndef SIZE
#define SIZE 700
#endif

KERNEL void multiply(size_t N, const std::vector<double> &A,
                     const std::vector<double> &B, std::vector<double> &C) {
  for (size_t I = 0; I < N; ++I)
    for (size_t J = 0; J < N; ++J)
      for (size_t K = 0; K < N; ++K)
        C[I * N + J] += A[I * N + K] * B[K * N + J];
}

int main() {
  size_t N = atRunTime(SIZE);
  std::vector<double> A(N * N), B(N * N), C(N * N);
  fillDoubles(A.data(), A.size());
  fillDoubles(B.data(), B.size());
  double Start = now();
  multiply(N, A, B, C);
  printSecondsSince(Start);
  printHash(C.data(), sizeof(double) * C.size());
}
