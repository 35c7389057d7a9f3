// A matrix in std::vectors stays on the device with what its scan has found,
// until something changes that the findings depend on.
//
// WEFT-EXPECT: device_runs >= 82 if emulator
// WEFT-EXPECT: index_scans == 7 if emulator
// WEFT-STRESS: none

#include "../Inputs/cases.h"

#include <vector>

using Vector = std::vector<double>;

struct Matrix {
  std::vector<int> Start, Column;
  Vector Value;
};

KERNEL void multiply(const Matrix &a, int rows, const Vector &x, Vector &y) {
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int k = a.Start[i]; k < a.Start[i + 1]; k++)
      sum += a.Value[k] * x[a.Column[k]];
    y[i] = sum;
  }
}

KERNEL void shift(int count, int *column) {
  for (int k = 0; k < count; k++)
    column[k] += 3;
}

enum { Rows = 500, Steps = 20 };

// One scan, wherever the vectors lie.
KERNEL void swapped(Matrix &a, Vector &x, Vector &y) {
  for (int t = 0; t < Steps; t++) {
    multiply(a, Rows, x, y);
    x.swap(y);
  }
}

// Two scans each.
KERNEL void changedByHost(Matrix &a, Vector &x, Vector &y) {
  for (int t = 0; t < Steps; t++) {
    multiply(a, Rows, x, y);
    x.swap(y);
    if (t == 9)
      a.Column[5] = 2 * Rows - 1;
  }
}

KERNEL void changedByDevice(Matrix &a, Vector &x, Vector &y) {
  for (int t = 0; t < Steps; t++) {
    multiply(a, Rows, x, y);
    x.swap(y);
    if (t == 9 || t == Steps - 1)
      shift(a.Column.size(), a.Column.data());
  }
}

KERNEL void twoSizes(Matrix &a, Vector &x, Vector &y) {
  for (int t = 0; t < Steps; t++) {
    multiply(a, t % 2 ? Rows : Rows / 2, x, y);
    x.swap(y);
  }
}

SUPPORT void check(void (*solve)(Matrix &, Vector &, Vector &)) {
  Matrix a{{0}, {}, {}};
  for (int i = 0; i < Rows; i++) {
    for (int k = 0; k < i % 7; k++) {
      a.Column.push_back(randomBits() % Rows);
      a.Value.push_back(randomReal());
    }
    a.Start.push_back(a.Column.size());
  }
  Vector x(2 * Rows, 1), y(2 * Rows, 2);
  solve(a, x, y);
  for (int i = 0; i < Rows; i++)
    printf("%a %a\n", x[i], y[i]);
}

int main() {
  check(swapped);
  check(changedByHost);
  check(changedByDevice);
  check(twoSizes);
}
