// errno ends as the last failing library call in source order left it, and a
// call that the source skips sets nothing.
//
// Eleven calls, none of which needs the original loops.
// WEFT-EXPECT: region_runs == 11 if stress
// WEFT-EXPECT: guard_failures == 0 if stress
// WEFT-EXPECT: region_runs >= 4 if threads
// WEFT-EXPECT: parallel_runs >= 4

#include "../Inputs/cases.h"

#include <math.h>

KERNEL void roots(int n, double *out, const double *in) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      out[i * n + j] = sqrt(in[i * n + j]);
}

KERNEL void guardedRoots(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    if (in[i] >= 0)
      out[i] = sqrt(in[i]);
}

// sqrt can fail with EDOM, and exp with ERANGE.
KERNEL void twoCalls(int n, double *x, double *y) {
  for (int i = 0; i < n; i++) {
    x[i] = sqrt(x[i]);
    y[i] = exp(y[i]);
  }
}

KERNEL void powers(int n, double *out, const double *in) {
  for (int i = n - 1; i >= 0; i--)
    out[i] = pow(in[i], -0.75) + sin(in[i]);
}

enum { Side = 401, Count = Side * Side };

/// Harmless arguments, apart from one.
SUPPORT double *with(int at, double value) {
  double *data = doublesIn(Count, 1, 2);
  data[at] = value;
  return data;
}

int main(void) {
  RUN(roots(Side, doubles(Count), with(0, 1)));
  RUN(roots(Side, doubles(Count), with(Count - 1, -1)));
  RUN(roots(Side, doubles(Count), with(5, NAN)));
  RUN(errno = EINTR, roots(Side, doubles(Count), with(5, -0.0)));
  RUN(guardedRoots(Count, doubles(Count), doubles(Count)));
  RUN(twoCalls(Count, with(Count - 9, -1), with(3, 1e9)));
  RUN(twoCalls(Count, with(3, -1), with(Count - 9, 1e9)));
  RUN(twoCalls(Count, with(41, -1), with(40, 1e9)));
  RUN(twoCalls(Count, with(40, -1), with(40, 1e9)));
  for (int poleFirst = 0; poleFirst < 2; poleFirst++) {
    double *in = with(poleFirst ? Count - 2 : 1, 0);
    in[Count / 2] = -1;
    RUN(powers(Count, doubles(Count), in));
  }
}
