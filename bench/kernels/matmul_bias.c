// A dense layer, with a null test on the bias in the middle of the nest.

#include "harness.h"

#ifndef SIZE
#define SIZE 400
#endif

KERNEL void denseLayer(int Batches, int Tokens, int Inputs, int Outputs,
                       const float *In, const float *Weight, const float *Bias,
                       float *Out) {
  for (int B = 0; B < Batches; ++B)
    for (int T = 0; T < Tokens; ++T) {
      const float *Source = In + (B * Tokens + T) * Inputs;
      float *Target = Out + (B * Tokens + T) * Outputs;
      for (int O = 0; O < Outputs; ++O) {
        float Sum = Bias ? Bias[O] : 0;
        for (int I = 0; I < Inputs; ++I)
          Sum += Source[I] * Weight[O * Inputs + I];
        Target[O] = Sum;
      }
    }
}

int main(void) {
  int Batches = atRunTime(2), Tokens = atRunTime(SIZE);
  int Narrow = Tokens + 3, Wide = 2 * Tokens, Rows = Batches * Tokens;
  float *Data = randomFloats(Rows * Narrow),
        *Hidden = randomFloats(Rows * Wide);
  float *Weight = randomFloats(Wide * Narrow), *Bias = randomFloats(Wide);
  double Start = now();
  denseLayer(Batches, Tokens, Narrow, Wide, Data, Weight, Bias, Hidden);
  denseLayer(Batches, Tokens, Wide, Narrow, Hidden, Weight, NULL, Data);
  printSecondsSince(Start);
  printHash(Data, sizeof(float) * Rows * Narrow);
}
