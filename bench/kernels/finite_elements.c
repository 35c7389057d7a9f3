// The Laplacian on a mesh of distorted bricks, without a matrix. Each element
// gathers its corners, integrates at eight points, and scatters the result.

#include "harness.h"

#ifndef SIZE
#define SIZE 50
#endif
#ifndef STEPS
#define STEPS 6
#endif

// Slopes holds the gradient of each corner's shape function at each point.
KERNEL void applyLaplacian(int Elements, int Nodes, const int (*Corners)[8],
                           const double (*Place)[3],
                           const double (*Slopes)[8][3], const double *U,
                           double *Y) {
#pragma omp parallel for reduction(+ : Y[ : Nodes])
  for (int E = 0; E < Elements; ++E) {
    double At[8][3], Own[8], Force[8];
    for (int C = 0; C < 8; ++C) {
      for (int D = 0; D < 3; ++D)
        At[C][D] = Place[Corners[E][C]][D];
      Own[C] = U[Corners[E][C]];
      Force[C] = 0;
    }
    for (int P = 0; P < 8; ++P) {
      double J[3][3], Cofactor[3][3], Slope[3], Gradient[3], Flux[3];
      for (int A = 0; A < 3; ++A) {
        J[A][0] = J[A][1] = J[A][2] = Slope[A] = 0;
        for (int C = 0; C < 8; ++C) {
          for (int D = 0; D < 3; ++D)
            J[A][D] += Slopes[P][C][A] * At[C][D];
          Slope[A] += Slopes[P][C][A] * Own[C];
        }
      }
      for (int A = 0; A < 3; ++A)
        for (int D = 0; D < 3; ++D)
          Cofactor[A][D] =
              J[(A + 1) % 3][(D + 1) % 3] * J[(A + 2) % 3][(D + 2) % 3] -
              J[(A + 1) % 3][(D + 2) % 3] * J[(A + 2) % 3][(D + 1) % 3];
      double Volume = J[0][0] * Cofactor[0][0] + J[0][1] * Cofactor[0][1] +
                      J[0][2] * Cofactor[0][2];
      if (Volume <= 0) {
        fprintf(stderr, "element %d is inside out\n", E);
        exit(1);
      }
      for (int D = 0; D < 3; ++D)
        Gradient[D] = (Cofactor[0][D] * Slope[0] + Cofactor[1][D] * Slope[1] +
                       Cofactor[2][D] * Slope[2]) /
                      Volume;
      for (int A = 0; A < 3; ++A)
        Flux[A] = Cofactor[A][0] * Gradient[0] + Cofactor[A][1] * Gradient[1] +
                  Cofactor[A][2] * Gradient[2];
      for (int C = 0; C < 8; ++C)
        for (int A = 0; A < 3; ++A)
          Force[C] += Slopes[P][C][A] * Flux[A];
    }
    for (int C = 0; C < 8; ++C)
      Y[Corners[E][C]] += Force[C];
  }
}

static double sideOf(int Corner, int Axis) {
  return Corner >> Axis & 1 ? 1 : -1;
}

int main(void) {
  int N = atRunTime(SIZE), M = N + 1, Elements = N * N * N, Nodes = M * M * M;
  int (*Corners)[8] = allocate(sizeof *Corners * Elements);
  for (int E = 0; E < Elements; ++E)
    for (int C = 0; C < 8; ++C)
      Corners[E][C] =
          ((E / N / N + C / 4) * M + E / N % N + C / 2 % 2) * M + E % N + C % 2;
  double (*Place)[3] = allocate(sizeof *Place * Nodes);
  for (int Node = 0; Node < Nodes; ++Node)
    for (int D = 0, Rest = Node; D < 3; ++D, Rest /= M)
      Place[Node][D] = Rest % M + 0.1 * randomReal();
  double Slopes[8][8][3];
  for (int P = 0; P < 8; ++P)
    for (int C = 0; C < 8; ++C)
      for (int A = 0; A < 3; ++A) {
        Slopes[P][C][A] = sideOf(C, A) / 8;
        for (int D = 0; D < 3; ++D)
          if (D != A)
            Slopes[P][C][A] *=
                1 + 0.5773502691896258 * sideOf(C, D) * sideOf(P, D);
      }
  double *U = randomDoubles(Nodes), *Y = randomDoubles(Nodes);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    applyLaplacian(Elements, Nodes, Corners, Place, Slopes, U, Y);
  printSecondsSince(Start);
  printHash(Y, sizeof(double) * Nodes);
}
