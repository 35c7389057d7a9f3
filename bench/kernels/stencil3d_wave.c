// The wave equation in a box, by leapfrog steps on a flat 3-D grid.

#include "harness.h"

#ifndef SIZE
#define SIZE 160
#endif
#ifndef STEPS
#define STEPS 50
#endif

KERNEL void propagate(int Steps, int D, int H, int W, double Stiffness,
                      double *Pressure, double *Velocity) {
  for (int Step = 0; Step < Steps; ++Step) {
    for (int Z = 1; Z < D - 1; ++Z)
      for (int Y = 1; Y < H - 1; ++Y)
        for (int X = 1; X < W - 1; ++X) {
          int At = (Z * H + Y) * W + X;
          double Around = Pressure[At - 1] + Pressure[At + 1] +
                          Pressure[At - W] + Pressure[At + W] +
                          Pressure[At - H * W] + Pressure[At + H * W];
          Velocity[At] += Stiffness * (Around - 6 * Pressure[At]);
        }
    for (int Z = 1; Z < D - 1; ++Z)
      for (int Y = 1; Y < H - 1; ++Y)
        for (int X = 1; X < W - 1; ++X)
          Pressure[(Z * H + Y) * W + X] += Velocity[(Z * H + Y) * W + X];
  }
}

int main(void) {
  int D = atRunTime(SIZE), H = D + 1, W = D + 3;
  double *Pressure = randomDoubles(D * H * W);
  double *Velocity = randomDoubles(D * H * W);
  double Start = now();
  propagate(atRunTime(STEPS), D, H, W, 0.1, Pressure, Velocity);
  printSecondsSince(Start);
  printHash(Pressure, sizeof(double) * D * H * W);
}
