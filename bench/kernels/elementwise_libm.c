// A single loop of libm calls, each of which may set errno.

#include "harness.h"
#include <math.h>

#ifndef SIZE
#define SIZE 2500
#endif

KERNEL void dampedWave(size_t Count, double Decay, const double *Time,
                       double *Out) {
  for (size_t I = 0; I < Count; ++I)
    Out[I] = exp(-Decay * Time[I]) * sin(5 * Time[I]) + log(2 + Time[I]);
}

int main(void) {
  size_t N = atRunTime(SIZE), Count = N * N;
  double *Time = randomDoubles(Count), *Out = randomDoubles(Count);
  double Start = now();
  dampedWave(Count, 0.3, Time, Out);
  printSecondsSince(Start);
  printHash(Out, sizeof(double) * Count);
}
