// A loop with a pragma is the user's to schedule; its neighbours are not.

// RUN: %weft-cc -O2 %avx2 -c %s -o %t.o -Rpass=weft -Rpass-missed=weft \
// RUN:   -fopenmp-simd -foptimization-record-file=%t.yaml 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:
// RUN: grep 'Name: *LoopPragma' %t.yaml | count 4

void optOut(int n, double *a, double *b) {
  // CHECK: .c:[[@LINE+1]]:3: remark: loop nest left alone: a pragma (vectorize) says how to compile the loop (line {{[0-9]+}}); remove the pragma to let Weft choose
  for (int j = 0; j < n; j++)
#pragma clang loop vectorize(disable)
    for (int i = 0; i < n; i++)
      a[i * n + j] *= 3;

  // CHECK: .c:[[@LINE+1]]:3: remark: loop nest optimised
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      b[i * n + j] *= 3;
}

void unrolled(int n, double *a) {
  // CHECK: remark: {{.*}}: a pragma (unroll) says
#pragma unroll 4
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

void interleaved(int n, double *a) {
  // CHECK: remark: {{.*}}: a pragma (interleave) says
#pragma clang loop interleave_count(2)
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

void simd(int n, double *a) {
  // CHECK: remark: {{.*}}: a pragma (vectorize) says
#pragma omp simd
  for (int i = 0; i < n; i++)
    a[i] *= 3;
}

// CHECK: remark: loop nest optimised
// CHECK-NOT: unrolled
// CHECK-SAME: [-Rpass=weft]
void notUnrolled(int n, double *restrict y, const double *a, const double *x) {
#pragma nounroll
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i * n + j] * x[j];
}
