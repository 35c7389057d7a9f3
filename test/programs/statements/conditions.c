// Loads, stores and divisions that only a condition makes safe. The arrays of
// 512 doubles have an unmapped page on each side.
//
// Eight harmless calls, and one that overlaps.
// WEFT-EXPECT: region_runs == 8 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 1 if threads

#include "../Inputs/cases.h"

KERNEL void padded(int m, int n, double *out, const double *in) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int u = -1; u <= 1; u++)
        if (j + u >= 0 && j + u < n)
          out[i * n + j] += in[i * n + j + u];
}

KERNEL void chequered(int n, double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (i == j)
        a[i * n + j] = 1;
      else if ((i + j) % 2 == 0)
        a[i * n + j] -= a[j * n + j];
}

KERNEL void maskedLoad(int n, double *restrict out, const double *in,
                       const int *wanted) {
  for (int i = 0; i < n; i++)
    out[i] = wanted[i] ? in[i] * 2 : -1;
}

KERNEL void maskedStore(int n, double *restrict out, const int *wanted) {
  for (int i = 0; i < n; i++)
    if (wanted[i])
      out[i] = out[i] + i;
}

KERNEL void maskedDivision(int n, int *out, const int *divisor) {
  for (int i = 0; i < n; i++)
    if (divisor[i] != 0)
      out[i] /= divisor[i];
}

/// Flags of which none is set from Limit on.
SUPPORT int *flags(int count, int limit) {
  int *wanted = ints(count, 2);
  for (int i = limit; i < count; i++)
    wanted[i] = 0;
  return wanted;
}

int main(void) {
  RUN(padded(8, 64, doubles(512), doubles(512)));
  RUN(padded(512, 515, doubles(512 * 515), doubles(512 * 515)));
  RUN(chequered(45, doubles(45 * 45)));
  RUN(maskedLoad(300000, doubles(300000), doubles(509), flags(300000, 509)));
  RUN(maskedLoad(100, doubles(100), NULL, flags(100, 0)));
  RUN(maskedStore(300000, doubles(509), flags(300000, 509)));
  RUN(maskedStore(100, NULL, flags(100, 0)));
  RUN(maskedDivision(1003, ints(1003, 1000), ints(1003, 3)));
  double *a = doubles(512);
  RUN(padded(8, 64, a, a));
}
