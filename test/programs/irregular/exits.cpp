// Error exits that depend on data. Where one is taken, the outputs and errno are
// as the original loop leaves them.
//
// Four kernels at two sizes, three of them with and without a failure, and two
// more failures.
// WEFT-STRESS: 0
// WEFT-EXPECT: region_runs == 10 if stress
// WEFT-EXPECT: guard_failures == 8 if stress
// WEFT-EXPECT: parallel_runs >= 4

#include "../Inputs/cases.h"

#include <cassert>
#include <cmath>
#include <stdexcept>
#include <vector>

KERNEL void product(int n, const int *start, const int *column,
                    const std::vector<double> &x, double *y) {
  for (int i = 0; i < n; i++) {
    assert(i < n && start[i] >= 0);
    for (int k = start[i]; k < start[i + 1]; k++) {
      assert(column[k] >= 0);
      y[i] += x[column[k]] / (k + 1);
    }
  }
}

// Later iterations set errno, but the original does not get to them.
KERNEL void logarithms(int n, const int *limit, const double *x, double *y) {
  for (int i = 0; i < n; i++) {
    if (limit[i] > 100)
      throw i;
    y[i] = std::log(x[i]) + y[i];
  }
}

KERNEL void assemble(int count, const int *nodes, const double *x,
                     const double *stiffness, double *y) {
  for (int e = 0; e < count; e++) {
    double own[4];
    for (int k = 0; k < 4; k++)
      own[k] = x[nodes[4 * e + k]];
    if (own[0] + own[1] > 5)
      throw e;
    for (int j = 0; j < 4; j++) {
      double force = 0;
      for (int k = 0; k < 4; k++)
        force += stiffness[4 * j + k] * own[k];
      y[nodes[4 * e + j]] += force;
    }
  }
}

// Its stores cannot be taken back, so a dry run looks for the exit.
KERNEL void blocks(int n, const int *from, const double *x, double *out) {
  for (int i = 0; i < n; i++) {
    if (from[i] >= 100)
      throw i;
    for (int j = 0; j < 16; j++)
      out[16 * i + j] += x[from[i]] * j / (j + 1);
  }
}

// Nothing lies past the terminator, so no later iteration may start.
KERNEL void terminated(int n, const int *text, double *y) {
  for (int i = 0; i < n; i++) {
    if (text[i] < 0)
      throw i;
    y[i] = std::exp(text[i]);
  }
}

// The scale may be loaded only once a row has passed its check.
KERNEL void scaled(int n, const int *valid, const double *scale, double *y) {
  for (int i = 0; i < n; i++) {
    if (valid[i] > 0)
      throw i;
    y[i] = std::exp(*scale * i);
  }
}

template <typename T> SUPPORT T *with(T *data, int at, T value) {
  data[at] = value;
  return data;
}

SUPPORT int *starts(int n) {
  int *start = ints(n + 1, 20);
  for (int i = 0; i < n; i++)
    start[i + 1] += start[i];
  return start;
}

#define TRY(...)                                                               \
  try {                                                                        \
    RUN(__VA_ARGS__);                                                          \
  } catch (int at) {                                                           \
    printf("stopped at %d ", at);                                              \
    finishCase(#__VA_ARGS__);                                                  \
  } catch (const std::out_of_range &error) {                                   \
    printf("%s ", error.what());                                               \
    finishCase(#__VA_ARGS__);                                                  \
  }

SUPPORT void check(int n, int bad) {
  const double *values = doubles(100);
  std::vector<double> x(values, values + 100);
  TRY(product(n, starts(n), ints(20 * (n + 1), 100), x, doubles(n)));
  TRY(logarithms(n, with(ints(n, 100), n / 3, bad),
                 with(doublesIn(n, 1, 2), n - 1, -1.0), doubles(n)));
  TRY(assemble(n, with(ints(4 * n, n), 4 * (n / 3), n),
               with(doubles(n + 1), n, bad / 50.0), doubles(16),
               doubles(n + 1)));
  TRY(blocks(n, with(ints(n, 100), n / 3, bad), doubles(100), doubles(16 * n)));
}

int main() {
  for (int n : {30, 30001}) {
    check(n, 99);
    check(n, 999);
  }
  TRY(terminated(90000, with(ints(9, 5), 8, -1), doubles(8)));
  TRY(scaled(90000, starts(90000) + 1, nullptr, doubles(90000)));
}
