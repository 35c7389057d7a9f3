// Two layers applied row by row, through one scratch row that all rows reuse.

#include "harness.h"

#ifndef SIZE
#define SIZE 600
#endif

KERNEL void twoLayers(int Rows, int Width, int Hidden, const float *Up,
                      const float *Down, float *Scratch, float *Data) {
  for (int R = 0; R < Rows; ++R) {
    for (int H = 0; H < Hidden; ++H) {
      float Sum = 0;
      for (int I = 0; I < Width; ++I)
        Sum += Data[R * Width + I] * Up[I * Hidden + H];
      Scratch[H] = Sum > 0 ? Sum : 0;
    }
    for (int H = 0; H < Hidden; ++H)
      for (int I = 0; I < Width; ++I)
        Data[R * Width + I] += Scratch[H] * Down[H * Width + I];
  }
}

int main(void) {
  int Width = atRunTime(SIZE), Rows = 2 * Width, Hidden = Width + 5;
  float *Up = randomFloats(Width * Hidden),
        *Down = randomFloats(Hidden * Width);
  float *Scratch = randomFloats(Hidden), *Data = randomFloats(Rows * Width);
  double Start = now();
  twoLayers(Rows, Width, Hidden, Up, Down, Scratch, Data);
  printSecondsSince(Start);
  printHash(Data, sizeof(float) * Rows * Width);
  // The caller can see the last row's scratch, so it is an output too.
  printHash(Scratch, sizeof(float) * Hidden);
}
