// A convolution layer, with its sizes in a struct and a run-time window.

#include "harness.h"

#ifndef SIZE
#define SIZE 128
#endif

struct Layer {
  int Filters, Channels, Height, Width, Window;
};

KERNEL void convolve(const struct Layer *L, const float *In,
                     const float *Weight, float *Out) {
  int OutH = L->Height - L->Window + 1, OutW = L->Width - L->Window + 1;
  for (int F = 0; F < L->Filters; ++F)
    for (int Y = 0; Y < OutH; ++Y)
      for (int X = 0; X < OutW; ++X) {
        float Sum = 0;
        for (int C = 0; C < L->Channels; ++C)
          for (int U = 0; U < L->Window; ++U)
            for (int V = 0; V < L->Window; ++V)
              Sum +=
                  In[(C * L->Height + Y + U) * L->Width + X + V] *
                  Weight[((F * L->Channels + C) * L->Window + U) * L->Window +
                         V];
        Out[(F * OutH + Y) * OutW + X] = Sum;
      }
}

int main(void) {
  int N = atRunTime(SIZE), Window = atRunTime(3), Padded = N + Window - 1;
  struct Layer L = {atRunTime(48), atRunTime(32), Padded, Padded, Window};
  float *In = randomFloats(L.Channels * Padded * Padded);
  float *Weight = randomFloats(L.Filters * L.Channels * Window * Window);
  float *Out = randomFloats(L.Filters * N * N);
  double Start = now();
  convolve(&L, In, Weight, Out);
  printSecondsSince(Start);
  printHash(Out, sizeof(float) * L.Filters * N * N);
}
