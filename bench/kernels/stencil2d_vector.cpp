// A nine-point smoother on flat std::vectors, swapped after each step.

#include "harness.h"
#include <vector>

#ifndef SIZE
#define SIZE 1500
#endif
#ifndef STEPS
#define STEPS 200
#endif

KERNEL void smooth(int Steps, size_t H, size_t W, std::vector<float> &Grid,
                   std::vector<float> &Next) {
  for (int Step = 0; Step < Steps; ++Step) {
    for (size_t Y = 1; Y + 1 < H; ++Y)
      for (size_t X = 1; X + 1 < W; ++X) {
        size_t At = Y * W + X;
        float Sides = Grid[At - W] + Grid[At - 1] + Grid[At + 1] + Grid[At + W];
        float Corners = Grid[At - W - 1] + Grid[At - W + 1] + Grid[At + W - 1] +
                        Grid[At + W + 1];
        Next[At] = 0.4f * Grid[At] + 0.1f * Sides + 0.05f * Corners;
      }
    Grid.swap(Next);
  }
}

int main() {
  size_t H = atRunTime(SIZE), W = H + 3;
  std::vector<float> Grid(H * W);
  fillFloats(Grid.data(), Grid.size());
  std::vector<float> Next = Grid;
  double Start = now();
  smooth(atRunTime(STEPS), H, W, Grid, Next);
  printSecondsSince(Start);
  printHash(Grid.data(), sizeof(float) * Grid.size());
}
