// Out-of-place transposition: one side is strided in either loop order.

#include "harness.h"

#ifndef SIZE
#define SIZE 3000
#endif
#ifndef STEPS
#define STEPS 6
#endif

KERNEL void transpose(int Rows, int Columns, const double *In, double *Out) {
  for (int I = 0; I < Rows; ++I)
    for (int J = 0; J < Columns; ++J)
      Out[J * Rows + I] = In[I * Columns + J];
}

int main(void) {
  int Rows = atRunTime(SIZE), Columns = Rows + 8;
  double *In = randomDoubles(Rows * Columns);
  double *Out = randomDoubles(Rows * Columns);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    transpose(Rows, Columns, In, Out);
  printSecondsSince(Start);
  printHash(Out, sizeof(double) * Rows * Columns);
}
