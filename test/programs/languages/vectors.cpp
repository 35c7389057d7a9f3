// Flat std::vector, by index, by iterator and inside a class.
//
// Three kernels at three sizes, one harmless call in place, and one that
// overlaps.
// WEFT-EXPECT: region_runs == 10 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 2
// WEFT-STRESS: 0 1

#include "../Inputs/cases.h"

#include <algorithm>
#include <vector>

using Vector = std::vector<double>;

class Matrix {
public:
  Matrix(size_t Size, Vector Values) : Size(Size), Values(std::move(Values)) {}
  size_t size() const { return Size; }
  double &operator()(size_t I, size_t J) { return Values[I * Size + J]; }
  double operator()(size_t I, size_t J) const { return Values[I * Size + J]; }
  const Vector &values() const { return Values; }

private:
  size_t Size;
  Vector Values;
};

KERNEL void multiply(Matrix &C, const Matrix &A, const Matrix &B) {
  for (size_t I = 0; I < C.size(); ++I)
    for (size_t J = 0; J < C.size(); ++J)
      for (size_t K = 0; K < A.size(); ++K)
        C(I, J) += A(I, K) * B(K, J);
}

KERNEL void addLarger(Vector &Y, const Vector &X) {
  for (size_t I = 0; I < Y.size(); ++I)
    Y[I] += std::max(X[I], Y[I]);
}

KERNEL void sumColumns(Vector &Sums, const Vector &A, int Rows) {
  const double *Column = A.data();
  for (double &Sum : Sums) {
    for (int I = 0; I < Rows; ++I)
      Sum += Column[I * Sums.size()];
    ++Column;
  }
}

SUPPORT Vector randomVector(size_t Count) {
  const double *Data = doublesIn(Count, -0.1, 0.1);
  return Vector(Data, Data + Count);
}

/// Puts a copy where RUN hashes it.
SUPPORT void show(const Vector &Values) {
  std::copy(Values.begin(), Values.end(), doubles(Values.size()));
}

SUPPORT void check(size_t N) {
  Matrix C(N, randomVector(N * N)), A(N, randomVector(N * N));
  RUN(multiply(C, A, A), show(C.values()));
  Vector Y = randomVector(N * N), Sums = randomVector(N);
  RUN(addLarger(Y, A.values()), show(Y));
  RUN(sumColumns(Sums, Y, N), show(Sums));
}

int main() {
  check(0);
  check(7);
  check(301);
  Vector Y = randomVector(1001);
  RUN(addLarger(Y, Y), show(Y));
  Matrix A(30, randomVector(30 * 30));
  RUN(multiply(A, A, A), show(A.values()));
}
