// A floating-point sum runs on vectors only when the user allows it.

// DEFINE: %{compile} = %weft-cc -O2 %avx2 -S -emit-llvm %s -o -
// RUN: %{compile} | FileCheck %s --check-prefix=ORDERED
// ORDERED: @sum(
// ORDERED-NOT: fadd {{.*}}x double>
// RUN: %{compile} --weft-reassociate | FileCheck %s --check-prefix=FREE
// FREE: fadd reassoc <4 x double>

double sum(int n, const double *a) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += a[i];
  return total;
}

// One thread must run the same code as several, since LLVM may order the
// original's sums differently.
// RUN: %{compile} --weft-reassociate -Rpass-analysis=weft 2>&1 > /dev/null \
// RUN:   | FileCheck %s --check-prefix=ROWS
void rows(int n, const int *start, const double *a, double *y) {
  // ROWS: :[[@LINE+1]]:3: {{.*}}unless there is enough work,
  for (int i = 0; i < n; i++) {
    double total = 0;
    for (int k = start[i]; k < start[i + 1]; k++)
      total += a[k];
    y[i] = total;
  }
}
