// Usage: sparse LENGTH BYTES SECONDS
//
// Products with a banded matrix in compressed rows of about LENGTH entries,
// whose values take BYTES. Prints a hash of the results and then, unless SECONDS
// is 0, the GB/s at which the matrix and both vectors are moved.
//
// Each product reads the signs of the one before, so all sums are of -1 and 1,
// and exact in any order.

#include "measure.h"

KERNEL void multiply(int Repeats, int Rows, const int *Start, const int *Column,
                     const double *Value, double *X, double *Y) {
  for (int R = 0; R < Repeats; ++R) {
    for (int Row = 0; Row < Rows; ++Row) {
      double Sum = 0;
      for (int At = Start[Row]; At < Start[Row + 1]; ++At)
        Sum += Value[At] * X[Column[At]];
      Y[Row] = Sum < 0 ? -1 : 1;
    }
    double *Old = X;
    X = Y, Y = Old;
  }
}

static int Rows, *Start, *Column;
static double *Value, *X, *Y;

SUPPORT void run(int Repeats) {
  multiply(Repeats, Rows, Start, Column, Value, X, Y);
}

SUPPORT double *signs(long Count) {
  double *Data = allocate(Count * sizeof(double));
  for (long I = 0; I < Count; ++I)
    Data[I] = 2 * randomInt(2) - 1;
  return Data;
}

SUPPORT void makeMatrix(int Length) {
  Start = allocate((Rows + 1L) * sizeof(int));
  Start[0] = 0;
  for (int Row = 0; Row < Rows; ++Row)
    Start[Row + 1] = Start[Row] + Length - 1 + randomInt(3);
  Column = allocate(Start[Rows] * sizeof(int));
  for (int Row = 0; Row < Rows; ++Row)
    for (int At = Start[Row]; At < Start[Row + 1]; ++At)
      Column[At] = (Row + 4 * (At - Start[Row]) + randomInt(4)) % Rows;
  Value = signs(Start[Rows]);
}

__attribute__((annotate("weft-off"))) int main(int Argc, char **Argv) {
  int Length = Argc == 4 ? atoi(Argv[1]) : 0;
  Rows = Length > 0 ? (int)(atol(Argv[2]) / (long)sizeof(double) / Length) : 0;
  if (Rows <= 0) {
    fprintf(stderr, "usage: %s LENGTH BYTES SECONDS\n", Argv[0]);
    return 2;
  }
  makeMatrix(Length);
  X = signs(Rows);
  Y = signs(Rows);
  run(2);
  printHash(X, Rows * sizeof(double));
  double Bytes = (double)Start[Rows] * (sizeof *Value + sizeof *Column) +
                 (double)Rows * (sizeof *Start + sizeof *X + sizeof *Y);
  if (atof(Argv[3]) > 0)
    printRate(run, Bytes, atof(Argv[3]));
}
