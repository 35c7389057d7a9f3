// Fourier transforms along the middle axis of a cube. Each pencil is copied
// into a buffer, and passes between that and a second one in every stage.

#include "harness.h"

#include <math.h>

#ifndef SIZE
#define SIZE 128
#endif
#ifndef STEPS
#define STEPS 8
#endif

struct Complex {
  double Re, Im;
};

static struct Complex Pencil[SIZE], Spare[SIZE];

// One stage of Stockham's transform, on sequences of \p Length.
static void butterflies(int Length, int Stride, const struct Complex *Roots,
                        const struct Complex *From, struct Complex *To) {
  int Half = Length / 2;
  for (int P = 0; P < Half; ++P) {
    struct Complex W = Roots[P * Stride];
    for (int Q = 0; Q < Stride; ++Q) {
      struct Complex A = From[Q + Stride * P],
                     B = From[Q + Stride * (P + Half)];
      double Re = A.Re - B.Re, Im = A.Im - B.Im;
      To[Q + Stride * 2 * P].Re = A.Re + B.Re;
      To[Q + Stride * 2 * P].Im = A.Im + B.Im;
      To[Q + Stride * (2 * P + 1)].Re = Re * W.Re - Im * W.Im;
      To[Q + Stride * (2 * P + 1)].Im = Re * W.Im + Im * W.Re;
    }
  }
}

// Returns the buffer that holds the result.
static struct Complex *transform(int N, const struct Complex *Roots,
                                 struct Complex *From, struct Complex *To) {
  for (int Length = N, Stride = 1; Length > 1; Length /= 2, Stride *= 2) {
    butterflies(Length, Stride, Roots, From, To);
    struct Complex *Done = To;
    To = From;
    From = Done;
  }
  return From;
}

KERNEL void transformPencils(int N, double Scale, const struct Complex *Roots,
                             struct Complex *Cube) {
#pragma omp parallel for private(Pencil, Spare)
  for (int Z = 0; Z < N; ++Z)
    for (int X = 0; X < N; ++X) {
      for (int Y = 0; Y < N; ++Y)
        Pencil[Y] = Cube[(Z * N + Y) * N + X];
      const struct Complex *Result = transform(N, Roots, Pencil, Spare);
      for (int Y = 0; Y < N; ++Y) {
        Cube[(Z * N + Y) * N + X].Re = Scale * Result[Y].Re;
        Cube[(Z * N + Y) * N + X].Im = Scale * Result[Y].Im;
      }
    }
}

int main(void) {
  // SIZE is rounded down to a power of two.
  int N = atRunTime(1 << (int)log2(SIZE));
  size_t Points = (size_t)N * N * N;
  struct Complex *Cube = (struct Complex *)randomDoubles(2 * Points);
  struct Complex *Roots = allocate(sizeof *Roots * N);
  for (int K = 0; K < N; ++K)
    Roots[K] = (struct Complex){cos(2 * M_PI * K / N), -sin(2 * M_PI * K / N)};
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    transformPencils(N, 1 / sqrt(N), Roots, Cube);
  printSecondsSince(Start);
  printHash(Cube, sizeof *Cube * Points);
}
