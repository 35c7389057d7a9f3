// A size that only inlining makes constant reaches the threads' code, which then
// need not divide.
//
// RUN: %weft-cc -O2 -S -emit-llvm -o - %s | FileCheck %s
//
// CHECK-LABEL: define internal void @wrap.weft.task(
// CHECK: srem {{.*}}i32{{.*}}1013

static void wrap(int n, const int *by, int *restrict out, const int *in) {
  int m = *by;
  for (int i = 0; i < n; i++)
    out[i] = in[i] % m;
}

void run(int n, int *out, const int *in) {
  int by = 1013;
  wrap(n, &by, out, in);
}
