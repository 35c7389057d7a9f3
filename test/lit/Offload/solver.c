// Thirty steps of conjugate gradients scan and move the matrix once. It has
// 80,004 bytes with its pointers, and each vector 16,000. Three go to the device.

// RUN: %clang -O2 %s -o %t.plain && %t.plain 2000 30 > %t.expected

// In order, the sums stay on the host, which needs the vectors in every step.
// RUN: %offload %s -o %t && %emulate %t 2000 30 | diff - %t.expected
// RUN: FileCheck %s --check-prefixes=CHECK,STRICT < %t.json
// RUN: %offload --weft-reassociate %s -o %t.lax && %emulate %t.lax 2000 30 > /dev/null
// RUN: FileCheck %s --check-prefixes=CHECK,LAX < %t.json

// CHECK: "bytes_to_device": 128004,
// LAX-NEXT: "bytes_from_device": 64480,
// STRICT: "device_runs": 90,
// LAX: "device_runs": 120,
// CHECK: "index_scans": 1,

// Left to the cost model, one product is not even scanned, and many move.
// RUN: %weft-cc -O2 --weft-target=cuda,emulator --weft-reassociate -c %s -o %t.o
// RUN: %clangxx -I%weft-include %t.o %S/Inputs/posing.cpp %weft-lib/libweft_rt.a -o %t.auto
// DEFINE: %{auto} = env WEFT_DEVICE=auto OMP_NUM_THREADS=1 WEFT_STATS=%t.json %t.auto
// RUN: %{auto} 1000000 0 > /dev/null && FileCheck %s --check-prefix=ONCE < %t.json
// ONCE: "kernel_launches": 0,
// ONCE: "index_scans": 0
// RUN: %{auto} 100000 -420 > /dev/null && FileCheck %s --check-prefix=OFTEN < %t.json
// OFTEN: "kernel_launches": {{[1-9][0-9]+}},
// OFTEN-NEXT: "bytes_to_device": 4800004,
// OFTEN: "index_scans": 1,

// A product that is too small for a device follows the data that is there.
// RUN: %{auto} 100000 -420 coarse > /dev/null && FileCheck %s --check-prefix=COARSE < %t.json
// COARSE: "bytes_to_device": {{480....}},
// COARSE: "index_scans": 2,

// One entry far from the others would move 800 MB, as its scan shows.
// RUN: %{auto} 100000 -420 far > /dev/null && FileCheck %s --check-prefix=FAR < %t.json
// FAR: "bytes_to_device": 0,
// FAR: "index_scans": 1,

#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

struct Matrix {
  int Rows, *Start, *Column;
  double *Value;
};

KERNEL void multiply(const struct Matrix *a, const double *x, double *y) {
  for (int i = 0; i < a->Rows; i++) {
    double sum = 0;
    for (int k = a->Start[i]; k < a->Start[i + 1]; k++)
      sum += a->Value[k] * x[a->Column[k]];
    y[i] = sum;
  }
}

KERNEL double dot(int n, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

KERNEL void solve(const struct Matrix *a, int steps, double old, double *x,
                  double *r, double *p, double *q) {
  int n = a->Rows;
  for (int t = 0; t < steps; t++) {
    multiply(a, p, q);
    double alpha = old / dot(n, p, q), new = 0;
    for (int i = 0; i < n; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    for (int i = 0; i < n; i++)
      new += r[i] * r[i];
    double beta = new / old;
    for (int i = 0; i < n; i++)
      p[i] = r[i] + beta * p[i];
    old = new;
  }
}

KERNEL void repeat(const struct Matrix *a, const struct Matrix *coarse,
                   int times, const double *x, double *y) {
  for (int t = 0; t < times; t++) {
    multiply(a, x, y);
    if (coarse)
      multiply(coarse, x, y);
  }
}

// Usage: solver ROWS STEPS [coarse|far]. With STEPS <= 0, it only multiplies.
__attribute__((annotate("weft-off"))) int main(int argc, char **argv) {
  int n = atoi(argv[1]), steps = atoi(argv[2]), k = 0;
  struct Matrix a = {n, calloc(n + 1, sizeof(int)), calloc(3 * n, sizeof(int)),
                     calloc(3 * n, sizeof(double))};
  double *x = calloc(4 * n, sizeof *x), *r = x + n, *p = r + n, *q = p + n;
  for (int i = 0; i < n; i++) {
    for (int j = i - (i > 0); j <= i + (i < n - 1); j++)
      a.Column[k] = j, a.Value[k++] = i == j ? 2.01 : -1;
    a.Start[i + 1] = k;
    r[i] = p[i] = 1;
  }
  struct Matrix coarse = {10, a.Start, a.Column, a.Value};
  char kind = argc > 3 ? argv[3][0] : 0;
  if (kind == 'f')
    a.Column[0] = 1000 * n, p = calloc(1000 * n + 1, sizeof *p);
  if (steps > 0)
    solve(&a, steps, n, x, r, p, q);
  else
    repeat(&a, kind == 'c' ? &coarse : NULL, 1 - steps, p, x);
  for (int i = 0; i < 50; i++)
    printf("%a\n", x[i]);
}
