// Counts values in bins, or with -DWEIGHTED sums their weights, which needs
// --weft-reassociate. The weights are whole, so that any order gives one hash.

#include "harness.h"

#ifndef SIZE
#define SIZE 1500
#endif
#ifndef STEPS
#define STEPS 40
#endif

#ifdef WEIGHTED
typedef double Total;
#define WEIGHT(I) Weights[I]
#else
typedef long Total;
#define WEIGHT(I) 1
#endif

KERNEL void histogram(int Count, const float *Values, const float *Weights,
                      float Low, float Density, int Bins, Total *Totals) {
#pragma omp parallel for reduction(+ : Totals[ : Bins])
  for (int I = 0; I < Count; ++I) {
    int Bin = (int)((Values[I] - Low) * Density);
    if (Bin >= 0 && Bin < Bins)
      Totals[Bin] += WEIGHT(I);
  }
}

int main(void) {
  int Count = atRunTime(SIZE * SIZE), Bins = atRunTime(1000);
  float *Values = randomFloats(Count), *Weights = randomFloats(Count);
  for (int I = 0; I < Count; ++I)
    Weights[I] = (float)randomInt(100);
  Total *Totals = calloc(Bins, sizeof *Totals);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    histogram(Count, Values, Weights, -1, 0.5f * Bins, Bins, Totals);
  printSecondsSince(Start);
  printHash(Totals, sizeof *Totals * Bins);
}
