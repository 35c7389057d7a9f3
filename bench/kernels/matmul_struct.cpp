// Dense product of a matrix type, whose sizes are loaded inside the loops.

#include "harness.h"
#include <vector>

#ifndef SIZE
#define SIZE 700
#endif

namespace {
struct Matrix {
  int Rows, Columns;
  std::vector<double> Data;

  Matrix(int Rows, int Columns)
      : Rows(Rows), Columns(Columns), Data(size_t(Rows) * Columns) {
    fillDoubles(Data.data(), Data.size());
  }
  double &operator()(int I, int J) { return Data[I * Columns + J]; }
  double operator()(int I, int J) const { return Data[I * Columns + J]; }
};
} // namespace

KERNEL void multiply(const Matrix &A, const Matrix &B, Matrix &C) {
  for (int I = 0; I < A.Rows; ++I)
    for (int J = 0; J < B.Columns; ++J) {
      double Sum = 0;
      for (int K = 0; K < A.Columns; ++K)
        Sum += A(I, K) * B(K, J);
      C(I, J) = Sum;
    }
}

int main() {
  int M = atRunTime(SIZE), N = M + 3, P = M + 5;
  Matrix A(M, P), B(P, N), C(M, N);
  double Start = now();
  multiply(A, B, C);
  printSecondsSince(Start);
  printHash(C.Data.data(), sizeof(double) * C.Data.size());
}
