// The names of products, each in three spellings, and a near miss for each.
//
// WEFT-STRESS: none
// WEFT-EXPECT: region_runs >= 24 if threads
// WEFT-EXPECT: device_runs >= 117 if emulator
//
// RUN: %weft-cc -O1 -fno-math-errno -c %s -o %t/names.o -Rpass=weft \
// RUN:   -fno-caret-diagnostics --weft-stress=0 --weft-steps=privatize 2>&1 \
// RUN:   | sed 's/ .-Rpass=weft.//' | FileCheck %s

#include "../Inputs/tensors.h"

#define PRODUCT(name)                                                          \
  KERNEL void name(int n, int m, int p, float *c, const float *a,              \
                   const float *b, const float *bias)

// CHECK: recognised matmul (float){{$}}
PRODUCT(matmul) {
  FOR(k, p) FOR(i, n) FOR(j, m) c[i * m + j] += b[k * m + j] * a[i * p + k];
}

// CHECK-NEXT: recognised matmul (float, transposed, with bias), elementwise (relu){{$}}
PRODUCT(linear) {
  FOR(i, n) FOR(j, m) {
    float sum = bias[j];
    FOR(k, p) sum += a[i * p + k] * b[j * p + k];
    c[i * m + j] = sum < 0 ? 0 : sum;
  }
}

// CHECK-NEXT: recognised matmul (float, batched, with bias){{$}}
PRODUCT(batches) {
  int h = n / 3, q = p / 3;
  FOR(t, 3) FOR(i, h) FOR(j, m) {
    float sum = 0;
    FOR(k, q) sum += a[(t * h + i) * q + k] * b[(t * q + k) * m + j];
    c[(t * h + i) * m + j] = bias[j] + sum;
  }
}

// CHECK-NEXT: recognised matmul (int8 into int32, transposed){{$}}
KERNEL void quantised(int n, int m, int p, int *c, const signed char *a,
                      const signed char *b) {
  FOR(i, n) FOR(j, m) {
    int sum = 0;
    FOR(k, p) sum += a[i * p + k] * b[j * p + k];
    c[i * m + j] = sum;
  }
}

// CHECK-NEXT: recognised reduction (sum){{$}}
PRODUCT(notMatmul) {
  FOR(i, n) FOR(j, m) FOR(k, p) c[i * m + j] += a[i * p + k] + b[k * m + j];
}

// CHECK-NEXT: recognised syrk (float){{$}}
PRODUCT(syrk) {
  FOR(i, n) FOR(j, i + 1) FOR(k, p) c[i * n + j] += a[i * p + k] * a[j * p + k];
}

// CHECK-NEXT: recognised syrk (float, transposed){{$}}
PRODUCT(gram) {
  FOR(i, n) for (int j = i; j < n; j++) {
    float sum = 0;
    FOR(k, p) sum += a[k * n + i] * a[k * n + j];
    c[i * n + j] = sum;
  }
}

// CHECK-NEXT: recognised syrk (float){{$}}
PRODUCT(downdate) {
  FOR(i, n) FOR(k, p) {
    float t = 2 * a[i * p + k];
    FOR(j, n) c[i * n + j] -= t * a[j * p + k];
  }
}

// CHECK-NEXT: recognised matmul (float, transposed){{$}}
PRODUCT(notSyrk) {
  FOR(i, n) FOR(j, n) FOR(k, p - 1) {
    c[i * n + j] += a[i * p + k] * a[j * p + k + 1];
  }
}

// CHECK-NEXT: recognised gemv (float){{$}}
PRODUCT(gemv) {
  FOR(i, n) {
    float sum = 0;
    FOR(k, p) sum += a[i * p + k] * b[k];
    c[i] = sum;
  }
}

// CHECK-NEXT: recognised gemv (float, transposed){{$}}
PRODUCT(gemvOfColumns) { FOR(i, n) FOR(k, p) c[i] += b[k] * a[k * n + i]; }

// CHECK-NEXT: recognised gemv (float, with bias){{$}}
PRODUCT(gemvWithBias) {
  FOR(i, n) {
    c[i] = bias[i];
    FOR(k, p) {
      float term = a[i * p + k] * b[k];
      c[i] = term + c[i];
    }
  }
}

// CHECK-NEXT: recognised reduction (sum){{$}}
PRODUCT(notGemv) { FOR(i, n) FOR(k, p) c[i] += a[i * p + k] * b[i]; }

// CHECK-NEXT: recognised dot (float){{$}}
PRODUCT(dot) {
  float sum = 0;
  FOR(k, n * p) sum += a[k] * b[k];
  *c = sum;
}

// CHECK-NEXT: recognised dot (float, batched){{$}}
PRODUCT(rowDots) { FOR(k, p) FOR(i, n) c[i] += a[i * p + k] * b[i * p + k]; }

// CHECK-NEXT: recognised dot (int8 into int32){{$}}
KERNEL void quantisedDot(int n, int m, int p, int *c, const signed char *a,
                         const signed char *b) {
  int sum = 0;
  for (const signed char *end = a + n * p; a < end;)
    sum += *a++ * *b++;
  *c = sum;
}

// CHECK-NEXT: recognised reduction (product){{$}}
PRODUCT(notDot) { FOR(i, n) FOR(k, p) c[i] *= a[i * p + k] * b[i * p + k]; }

int main(void) {
  static const int Sizes[][3] = {
      {131, 45, 301}, {1, 7, 3}, {0, 5, 5}, {6, 6, 0}};
  for (int s = 0; s < 4; s++) {
    int n = Sizes[s][0], m = Sizes[s][1], p = Sizes[s][2], k = MAX(n, m);
#define CASE(name)                                                             \
  BOTH(name(n, m, p, tensor(k *k), tensor(k *p), tensor(k *p), tensor(k)))
#define BYTES(name)                                                            \
  RUN(name(n, m, p, ints(k *k, 9), (signed char *)floats(k *p),                \
           (signed char *)floats(k *p)))
    CASE(matmul);
    CASE(linear);
    CASE(batches);
    CASE(notMatmul);
    CASE(syrk);
    CASE(gram);
    CASE(downdate);
    CASE(notSyrk);
    CASE(gemv);
    CASE(gemvOfColumns);
    CASE(gemvWithBias);
    CASE(notGemv);
    CASE(dot);
    CASE(rowDots);
    CASE(notDot);
    BYTES(quantised);
    BYTES(quantisedDot);
  }
}
