// The rows of a wave stay in scalar registers. As the lanes of a vector, all
// would wait for the store of the row above.

// RUN: %weft-cc -O3 %avx2 -Rpass=weft -S -emit-llvm %s -o - 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='fadd <'
// CHECK: remark: {{.*}}skewed a loop{{.*}}unrolled and jammed loop 'i'
// CHECK: fadd double

void integrate(int m, int n, double *a) {
  for (int i = 1; i < m; i++) {
    double left = a[i * n], corner = a[(i - 1) * n];
    for (int j = 1; j < n; j++) {
      double above = a[(i - 1) * n + j];
      a[i * n + j] = left = above - corner + left;
      corner = above;
    }
  }
}
