// LLVM rounds differently once it has unrolled a loop, or inlined it into code
// with FMA. Those nests are left alone, and their harmless twins are not.
//
// WEFT-STRESS: 0
// WEFT-EXPECT: region_runs >= 7 if stress

#include "../Inputs/cases.h"

#include <math.h>

#define ROWS(name, length, value)                                              \
  KERNEL void name(int n, const double *x, double *y) {                        \
    for (int i = 0; i < n; i++)                                                \
      for (int j = 0; j < length; j++)                                         \
        y[i * length + j] = value;                                             \
  }

static const double Fixed[6] = {0.1, 0.7, 1.3, 1.9, 2.3, 3.1};
static double NeverWritten[6] = {0.1, 0.7, 1.3, 1.9, 2.3, 3.1};

ROWS(powers, 8, pow(x[i], j))
ROWS(weights, 8, x[i] * (j * 0.1 + 0.3))
ROWS(table, 6, x[i] + Fixed[j] * 0.3)
ROWS(variable, 6, x[i] + NeverWritten[j] * 0.3)
ROWS(vectorised, 128, x[i] + j * 0.1)
ROWS(remaining, 5000, (x[i] + j * 0.1) / 7)

ROWS(exact, 8, (x[i] + j * 3.0) / 7)
ROWS(loaded, 6, (x[i] * Fixed[j] + 0.3) / 7)
static const int Signs[6] = {1, -1, -1, 1, 0, 2};
ROWS(corners, 6, x[i] / (4 + Signs[j] * Fixed[j]))
ROWS(lengthy, 5120, (x[i] + j * 0.1) / 7)

KERNEL void around(int n, const double *x, double *y) {
  for (int j = 0; j < 8; j++)
    for (int i = 0; i < n; i++)
      y[j * n + i] = x[i] + j * 0.1;
}

KERNEL void filled(int n, const double *x, double *y) {
  double own[3];
  own[0] = 0.1, own[1] = 0.7, own[2] = 1.3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++)
      y[i * 3 + j] = x[i] + own[j] * 0.3;
}

void passed(int n, const double *x, double *y, const double *w, double step) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 6; j++)
      y[i * 6 + j] = x[i] + w[j] * step;
}

#define RAISE(name)                                                            \
  void name(int n, const double *x, double *y, double power) {                 \
    for (int i = 0; i < n; i++)                                                \
      y[i] = pow(x[i], power);                                                 \
    for (int i = 1; i < n; i++)                                                \
      y[i + n] = y[i] - y[i - 1];                                              \
    for (int i = 1; i < n; i++)                                                \
      y[i + 2 * n] = y[i + n] / y[n + i - 1];                                  \
  }
RAISE(squared)
static RAISE(adiabatic)

static inline __attribute__((always_inline)) void scale(int n, const double *x,
                                                        double *y) {
  for (int i = 0; i < n; i++)
    y[i] = (x[i] * 0.3 + y[i]) / 7;
}

#ifdef __x86_64__
#define WITH_FMA __attribute__((target("fma")))
#define HAS_FMA __builtin_cpu_supports("fma")
#else
#define WITH_FMA
#define HAS_FMA 1
#endif
WITH_FMA KERNEL void dispatched(int n, const double *x, double *y) {
  scale(n, x, y);
}

#define CASE(name, n, length) RUN(name(n, doubles(n), doubles(n * length)))

int main(void) {
  CASE(powers, 50000, 8);
  CASE(weights, 50000, 8);
  CASE(table, 50000, 6);
  CASE(variable, 50000, 6);
  CASE(vectorised, 5000, 128);
  CASE(around, 50000, 8);
  CASE(exact, 50000, 8);
  CASE(loaded, 50000, 6);
  CASE(corners, 50000, 6);
  CASE(lengthy, 100, 5120);
  CASE(remaining, 100, 5000);
  CASE(filled, 50000, 3);
  RUN(passed(50000, doubles(50000), doubles(300000), Fixed, 0.3));
  RUN(squared(50000, doubles(50000), doubles(150000), 2));
  RUN(adiabatic(50000, doublesIn(50000, 1, 2), doubles(150000), 1.4));
  if (HAS_FMA)
    CASE(dispatched, 400000, 1);
}
