// Approximate functions come from a vector library, and give each element the
// same bits wherever a vector, a remainder or a thread's share ends.
//
// REQUIRES: x86_64
//
// DEFINE: %{calls} = %weft-cc -O2 %avx2 -S -emit-llvm -DKERNELS %s -o -
// RUN: %{calls} -ffast-math --weft-libmvec=2.35 \
// RUN:   | FileCheck %s --check-prefixes=EXP,TANH
// RUN: %{calls} -fapprox-func -fno-math-errno --weft-libmvec=2.22 \
// RUN:   | FileCheck %s --check-prefix=EXP --implicit-check-not=v_tanhf
// RUN: %{calls} -ffast-math -fveclib=SVML \
// RUN:   | FileCheck %s --check-prefix=SVML --implicit-check-not=_ZGVdN8v_
// EXP-DAG: call <8 x float> @_ZGVdN8v_expf(
// EXP-DAG: call <4 x double> @_ZGVdN4vv_pow(
// TANH-DAG: call <8 x float> @_ZGVdN8v_tanhf(
// SVML: call <8 x float> @__svml_expf8(
//
// RUN: %{calls} -fno-math-errno --weft-libmvec=2.35 | not grep _ZGV
// RUN: %{calls} -fapprox-func --weft-libmvec=2.35 | not grep _ZGV
// RUN: %{calls} -ffast-math --weft-libmvec=none | not grep _ZGV
// RUN: %weft-cc -ffast-math --sysroot=/ %s --weft-dry-run | not grep mvec
// RUN: %clang -O2 -ffast-math -fpass-plugin=%plugin -S -DKERNELS %s -o - \
// RUN:   | not grep _ZGV
//
// RUN: %weft-cc -O2 -ffast-math -c %s -o %t.o
// RUN: llvm-nm %t.o | grep _ZGVbN4v_expf
// RUN: %weft-cc %t.o -lm -o %t
// RUN: env OMP_NUM_THREADS=1 %t > %t.out
// RUN: env OMP_NUM_THREADS=7 %t | diff %t.out -
// RUN: FileCheck %s < %t.out
// RUN: %weft-cc -static %t.o -lm -o %t && %t | diff %t.out -
// RUN: %weft-cc -O2 -ffast-math --weft-target=serial -c %s -o %t.o
// RUN: %clang %t.o -lm -o %t && %t | FileCheck %s
// CHECK: 0 uneven, 0 inaccurate

#include <math.h>
#include <stdio.h>

__attribute__((noinline)) void curves(int n, float *y, const float *x) {
  for (int i = 0; i < n; i++)
    y[i] = expf(x[i]) + tanhf(x[i]);
}

#ifdef KERNELS
void powers(int n, double *y, const double *x) {
  for (int i = 0; i < n; i++)
    y[i] = pow(y[i], x[i]);
}
#else
__attribute__((noinline)) void layer(int n, float *y, const float *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += x[i * n + k] * x[k * n + j];
      y[i * n + j] = expf(sum);
    }
}

enum { Side = 203, Size = Side * Side, Tail = 200 };
static float x[Size], whole[Size], part[Size];

__attribute__((annotate("weft-off"))) int main(void) {
  for (int i = 0; i < Size; i++)
    x[i] = (float)(i * 7919 % 1009) / 1009 - 0.4f;
  int uneven = 0, inaccurate = 0;
  curves(Size, whole, x);
  for (int i = 0; i < Size; i++)
    inaccurate += fabs(whole[i] - (exp(x[i]) + tanh(x[i]))) > 2e-6;
  // Each of the last elements in turn ends a remainder.
  for (int n = Size - Tail; n < Size; n++) {
    curves(n, part, x);
    uneven += part[n - 1] != whole[n - 1];
  }
  printf("%d uneven, %d inaccurate\n", uneven, inaccurate);

  layer(Side, part, x);
  for (int i = 0; i < Size; i++)
    printf("%a %a\n", whole[i], part[i]);
}
#endif
