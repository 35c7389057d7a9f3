// LU factorisation in place, by Gaussian elimination without pivoting.

#include "harness.h"

#ifndef SIZE
#define SIZE 1500
#endif

KERNEL void factorise(int N, double *A, int Stride) {
  for (int Pivot = 0; Pivot < N; ++Pivot)
    for (int Row = Pivot + 1; Row < N; ++Row) {
      double Factor = A[Row * Stride + Pivot] / A[Pivot * Stride + Pivot];
      A[Row * Stride + Pivot] = Factor;
      for (int Column = Pivot + 1; Column < N; ++Column)
        A[Row * Stride + Column] -= Factor * A[Pivot * Stride + Column];
    }
}

int main(void) {
  int N = atRunTime(SIZE), Stride = N + 3;
  double *A = randomDoubles(N * Stride);
  // A dominant diagonal makes pivoting unnecessary.
  for (int I = 0; I < N; ++I)
    A[I * Stride + I] += N + 1;
  double Start = now();
  factorise(N, A, Stride);
  printSecondsSince(Start);
  printHash(A, sizeof(double) * N * Stride);
}
