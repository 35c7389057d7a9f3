// Mean and variance of each column of a row-major table, a column at a time.

#include "harness.h"

#ifndef SIZE
#define SIZE 2500
#endif
#ifndef STEPS
#define STEPS 6
#endif

KERNEL void summarise(unsigned Rows, unsigned Columns, const double *Table,
                      double *Mean, double *Variance) {
  for (unsigned C = 0; C < Columns; ++C) {
    double Sum = 0;
    for (unsigned R = 0; R < Rows; ++R)
      Sum += Table[R * Columns + C];
    double Centre = Sum / Rows, Squares = 0;
    for (unsigned R = 0; R < Rows; ++R) {
      double Offset = Table[R * Columns + C] - Centre;
      Squares += Offset * Offset;
    }
    Mean[C] = Centre;
    Variance[C] = Squares / Rows;
  }
}

int main(void) {
  unsigned Rows = atRunTime(SIZE), Columns = Rows + 3;
  double *Table = randomDoubles(Rows * Columns);
  double *Mean = randomDoubles(Columns), *Variance = randomDoubles(Columns);
  double Start = now();
  for (int Step = 0; Step < STEPS; ++Step)
    summarise(Rows, Columns, Table, Mean, Variance);
  printSecondsSince(Start);
  printHash(Mean, sizeof(double) * Columns);
  printHash(Variance, sizeof(double) * Columns);
}
