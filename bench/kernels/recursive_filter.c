// An exponential filter, right then left along each row, carried in a scalar.

#include "harness.h"

#ifndef SIZE
#define SIZE 1500
#endif
#ifndef STEPS
#define STEPS 25
#endif

KERNEL void filterRows(int H, int W, float Gain, float *Image) {
  for (int Y = 0; Y < H; ++Y) {
    float Level = 0;
    for (int X = 0; X < W; ++X) {
      Level += Gain * (Image[Y * W + X] - Level);
      Image[Y * W + X] = Level;
    }
    for (int X = W - 1; X >= 0; --X) {
      Level += Gain * (Image[Y * W + X] - Level);
      Image[Y * W + X] = Level;
    }
  }
}

int main(void) {
  int H = atRunTime(SIZE), W = H + 3;
  float *Image = randomFloats(H * W);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    filterRows(H, W, 0.6f, Image);
  printSecondsSince(Start);
  printHash(Image, sizeof(float) * H * W);
}
