// Ways to walk an array: with a halo, by bumping pointers, downwards, and in
// steps.
//
// Six kernels at three sizes, and two calls that overlap.
// WEFT-EXPECT: region_runs == 18 if stress
// WEFT-EXPECT: guard_failures == 2 if stress
// WEFT-EXPECT: region_runs >= 3 if threads

#include "../Inputs/cases.h"

KERNEL void halo(int n, double *out, const double *in) {
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++)
      out[i * (n + 2) + j] = in[(i - 1) * (n + 2) + j] +
                             in[(i + 1) * (n + 2) + j] +
                             in[i * (n + 2) + j - 1] + in[i * (n + 2) + j + 1];
}

KERNEL void bumped(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++, out += n) {
    const double *from = in + i;
    for (double *to = out; to != out + n; from += n)
      *to++ += *from;
  }
}

KERNEL void descending(int n, double *a) {
  for (int j = n - 1; j >= 0; j--)
    for (int i = n - 2; i >= 0; i--)
      a[i * n + j] += 0.5 * a[(i + 1) * n + j];
}

KERNEL void descendingUnsigned(size_t n, double *a) {
  for (size_t i = n; i-- > 0;)
    for (size_t j = n - 1; j > 0; j--)
      a[i * n + j] += 0.5 * a[i * n + j - 1];
}

KERNEL void stepped(int n, double *a) {
  for (int j = 1; j < n; j += 2)
    for (int i = n - 1; i >= 3; i -= 3)
      a[i * n + j] += a[(i - 3) * n + j] * a[i * n + j - 1];
}

KERNEL void reversed(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] += in[(n - 1 - i) * n + n - 1 - j];
}

SUPPORT void check(int n) {
  RUN(halo(n, doubles((n + 2) * (n + 2)), doubles((n + 2) * (n + 2))));
  RUN(bumped(n, doubles(n * n), doubles(n * n)));
  RUN(descending(n, doubles(n * n)));
  RUN(descendingUnsigned(n, doubles(n * n)));
  RUN(stepped(n, doubles(n * n)));
  RUN(reversed(n, doubles(n * n), doubles(n * n)));
}

int main(void) {
  check(1);
  check(18);
  check(515);
  double *a = doubles(32 * 32);
  RUN(halo(30, a, a));
  a = doubles(32 * 32);
  RUN(reversed(32, a, a));
}
