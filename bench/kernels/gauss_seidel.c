// Gauss-Seidel sweeps for Poisson's equation: every loop carries a dependence.

#include "harness.h"

#ifndef SIZE
#define SIZE 1200
#endif
#ifndef STEPS
#define STEPS 40
#endif

KERNEL void relax(int Sweeps, int N, double Source[N][N], double Field[N][N]) {
  for (int Sweep = 0; Sweep < Sweeps; ++Sweep)
    for (int Y = 1; Y < N - 1; ++Y)
      for (int X = 1; X < N - 1; ++X)
        Field[Y][X] = 0.25 * (Source[Y][X] + Field[Y - 1][X] + Field[Y + 1][X] +
                              Field[Y][X + 1] + Field[Y][X - 1]);
}

int main(void) {
  int N = atRunTime(SIZE);
  void *Source = randomDoubles(N * N), *Field = randomDoubles(N * N);
  double Start = now();
  relax(atRunTime(STEPS), N, Source, Field);
  printSecondsSince(Start);
  printHash(Field, sizeof(double) * N * N);
}
