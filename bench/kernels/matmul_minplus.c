// Min-plus product: the cheapest route of two legs between each pair.

#include "harness.h"

#ifndef SIZE
#define SIZE 700
#endif

KERNEL void cheapestRoutes(int N, const float *First, const float *Second,
                           float *Route) {
  for (int From = 0; From < N; ++From)
    for (int To = 0; To < N; ++To) {
      float Best = Route[From * N + To];
      for (int Via = 0; Via < N; ++Via) {
        float Cost = First[From * N + Via] + Second[Via * N + To];
        if (Cost < Best)
          Best = Cost;
      }
      Route[From * N + To] = Best;
    }
}

int main(void) {
  int N = atRunTime(SIZE);
  float *First = randomFloats(N * N), *Second = randomFloats(N * N);
  float *Route = randomFloats(N * N);
  double Start = now();
  cheapestRoutes(N, First, Second, Route);
  printSecondsSince(Start);
  printHash(Route, sizeof(float) * N * N);
}
