// What keeps an irregular loop on the host.

// RUN: %offload -g -c %s -o %t.o -Rpass=weft -Rpass-missed=weft -fno-caret-diagnostics \
// RUN:   -ffp-contract=fast 2>&1 | grep offloaded | FileCheck %s

#include <math.h>

// CHECK: offloaded as 1 kernel: bounded the indirect accesses by a scan, ran loop 'i' on the grid
void gather(int n, const int *from, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[from[i]] * 3 > 1 ? 2 : y[i];
}

// CHECK: not offloaded: the bytes that a device would need cannot be bounded, as each row has a pointer, and maybe an allocation, of its own (line [[@LINE+4]]); keep all rows in one array
void ownRows(int n, const int *length, double **rows, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < length[i]; k++)
      y[i] += rows[i][k];
}

// CHECK: not offloaded: {{.*}} as one access chooses between arrays (line [[@LINE+3]])
void either(int n, const int *from, double *a, double *b, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = (from[i] & 1 ? a : b)[from[i]];
}

// CHECK: not offloaded: {{.*}} as its addresses depend on what it stores in 'y' (line [[@LINE+4]])
void readsBack(int n, const int *start, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      if (y[i] < 1)
        y[i] += x[k];
}

// CHECK: not offloaded: {{.*}} arithmetic that a device may round differently (line [[@LINE+3]])
void rounds(int n, const double *at, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = x[(int)(at[i] * at[i] + 0.5)];
}

// CHECK: not offloaded: it scatters, and a device's threads would not keep the updates in order
void scatters(int n, const int *to, const double *x, double *restrict y) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < 100; k++)
      sum = sum / 2 + x[i + k];
    y[to[i]] += sum;
  }
}

// CHECK: not offloaded: a device's exp may round differently
void decays(int n, const int *from, const double *x, double *y) {
  for (int i = 0; i < n; i++)
    y[i] = exp(x[from[i]]);
}
