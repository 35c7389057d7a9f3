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
