// LLVM still vectorises the original loop, which runs when the guard fails.

// RUN: %weft-cc -O2 %avx2 -S -emit-llvm %s -o - \
// RUN:   | llvm-extract --func=blend -S | FileCheck %s
// CHECK-DAG: call {{.*}} @blend.weft(
// CHECK-DAG: fdiv <4 x double>

void blend(int n, double *out, const double *in) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[i * n + j] /= in[i * n + j];
}
