// A vector of long doubles does not lie in memory as an array of them does.
//
// WEFT-STRESS: 0

#include "../Inputs/cases.h"

KERNEL void extended(int n, const double *a, const double *b, long double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] += sum;
    }
}

KERNEL void narrowed(int n, const long double *a, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += (float)a[i * n + k] * (float)a[k * n + j];
}

int main(void) {
  enum { N = 101 };
  static long double c[N * N];
  RUN(extended(N, doubles(N * N), doubles(N * N), c));
  RUN(narrowed(N, c, floats(N * N)));
  long double total = 0;
  for (int i = 0; i < N * N; i++)
    total += c[i];
  printf("%La\n", total);
}
