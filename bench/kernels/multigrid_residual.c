// The residual of a 27-point stencil on a cube. Each line first sums its
// neighbouring lines into two scratch rows.

#include "harness.h"

#ifndef SIZE
#define SIZE 130
#endif
#ifndef STEPS
#define STEPS 40
#endif

enum { LongestLine = 1026 };

KERNEL void residual(int N, const double U[N][N][N], const double F[N][N][N],
                     const double *Weights, double R[N][N][N]) {
  double Faces[LongestLine], Edges[LongestLine];
#pragma omp parallel for private(Faces, Edges)
  for (int Z = 1; Z < N - 1; ++Z)
    for (int Y = 1; Y < N - 1; ++Y) {
      for (int X = 0; X < N; ++X) {
        Faces[X] =
            U[Z][Y - 1][X] + U[Z][Y + 1][X] + U[Z - 1][Y][X] + U[Z + 1][Y][X];
        Edges[X] = U[Z - 1][Y - 1][X] + U[Z - 1][Y + 1][X] +
                   U[Z + 1][Y - 1][X] + U[Z + 1][Y + 1][X];
      }
      for (int X = 1; X < N - 1; ++X)
        R[Z][Y][X] = F[Z][Y][X] - Weights[0] * U[Z][Y][X] -
                     Weights[1] * (U[Z][Y][X - 1] + U[Z][Y][X + 1] + Faces[X]) -
                     Weights[2] * (Faces[X - 1] + Faces[X + 1] + Edges[X]) -
                     Weights[3] * (Edges[X - 1] + Edges[X + 1]);
    }
}

int main(void) {
  _Static_assert(SIZE <= LongestLine, "the scratch rows are too short");
  int N = atRunTime(SIZE);
  size_t Points = (size_t)N * N * N;
  void *U = randomDoubles(Points), *F = randomDoubles(Points),
       *R = randomDoubles(Points);
  const double Weights[] = {0.3, -0.02, -0.01, -0.005};
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    residual(N, Step % 2 ? R : U, F, Weights, Step % 2 ? U : R);
  printSecondsSince(Start);
  printHash(U, sizeof(double) * Points);
}
