// The guard copes with arrays that only code which can never run touches.

// RUN: %weft-cc -O2 --weft-stress=0 -c %s -o /dev/null -Rpass=weft 2>&1 \
// RUN:   | FileCheck %s

float g[100][100];

void dead(const int *idx, float *a, const float *b, const float *c) {
  // CHECK: loop nest optimised
  for (int i = 2; i < 3; i++)
    for (int j = 0; j < 1 - i; j++) {
      float x = 0;
      for (int k = 0; k <= 27; k++)
        x = x < g[k][i] + b[idx[j]] ? x : g[k][i] + b[idx[j]];
      a[i] += x * c[j] + x;
    }
}
