// Distances between two sets of points, with a sqrt that may set errno.

#include "harness.h"
#include <math.h>

#ifndef SIZE
#define SIZE 2000
#endif

KERNEL void distances(int M, int N, int Dims, const double *From,
                      const double *To, double *Distance) {
  for (int I = 0; I < M; ++I)
    for (int J = 0; J < N; ++J) {
      double Squares = 0;
      for (int D = 0; D < Dims; ++D) {
        double Gap = From[I * Dims + D] - To[J * Dims + D];
        Squares += Gap * Gap;
      }
      Distance[I * N + J] = sqrt(Squares);
    }
}

int main(void) {
  int M = atRunTime(SIZE), N = M + 3, Dims = atRunTime(80);
  double *From = randomDoubles(M * Dims), *To = randomDoubles(N * Dims);
  double *Distance = randomDoubles(M * N);
  double Start = now();
  distances(M, N, Dims, From, To, Distance);
  printSecondsSince(Start);
  printHash(Distance, sizeof(double) * M * N);
}
