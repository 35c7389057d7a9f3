// Diffusion on a plate: a five-point stencil, copied back after each step.

#include "harness.h"

#ifndef SIZE
#define SIZE 1500
#endif
#ifndef STEPS
#define STEPS 100
#endif

KERNEL void diffuse(int Steps, int H, int W, double Rate, double Grid[H][W],
                    double Next[H][W]) {
  for (int Step = 0; Step < Steps; ++Step) {
    for (int Y = 1; Y < H - 1; ++Y)
      for (int X = 1; X < W - 1; ++X) {
        double Around =
            Grid[Y - 1][X] + Grid[Y + 1][X] + Grid[Y][X - 1] + Grid[Y][X + 1];
        Next[Y][X] = Grid[Y][X] + Rate * (Around - 4 * Grid[Y][X]);
      }
    for (int Y = 1; Y < H - 1; ++Y)
      for (int X = 1; X < W - 1; ++X)
        Grid[Y][X] = Next[Y][X];
  }
}

int main(void) {
  int H = atRunTime(SIZE), W = H + 3;
  void *Grid = randomDoubles(H * W), *Next = randomDoubles(H * W);
  double Start = now();
  diffuse(atRunTime(STEPS), H, W, 0.15, Grid, Next);
  printSecondsSince(Start);
  printHash(Grid, sizeof(double) * H * W);
}
