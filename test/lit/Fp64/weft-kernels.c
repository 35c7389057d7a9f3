// Weft's own kernels: during the compile, and in what it leaves behind.

// RUN: rm -rf %t && mkdir %t && cd %t && cp %s "café.c"
// DEFINE: %{compile} = %weft-cc -O2 --weft-target=cuda,rocm,emulator \
// DEFINE:   --weft-arch=sm_80,gfx90a -fno-caret-diagnostics café.c
// RUN: %{compile} -g -c -fPIC --weft-fp64=warn -Xclang -llvm-verify-each \
// RUN:   -o a.o 2>&1 | FileCheck %s --check-prefixes=CHECK,PASS --implicit-check-not=weft:
// RUN: not %{compile} -S -emit-llvm --weft-fp64=error -o a.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PASS --implicit-check-not=weft:
// RUN: %exits 1 weft fp64 a.o | FileCheck %s --check-prefixes=CHECK,TOOL

// CHECK: café.c:[[@LINE+6]]:
// PASS-SAME: weft: {{[0-9]+}} FP64 instructions: {{.*}}fmul double
// TOOL-SAME: mul.rn.f64, {{.*}} v_mul_f64
// PASS-NEXT: 0.1 is a double literal; write 0.1f
// CHECK: inlined at café.c:[[@LINE+8]]
// TOOL: units: a.o [gfx90a], a.o [sm_80]
static float tenth(float x) { return x * 0.1; }

// TOOL-NEXT: FP64 instructions on 1 line (2 units read).
void scale(int n, float *restrict y, const float *restrict x) {
  for (int i = 0; i < n; i++)
    y[i] = 1 +
           tenth(x[i]);
}

// This stays on the host.
double host(double x) { return x * 0.3; }

// Archives, stripped libraries and the host's IR hold the same images. Files
// without GPU code are skipped in a folder, and an error otherwise.
// RUN: mkdir out && %clang -c café.c -o out/host.o && llvm-ar rc out/lib.a a.o out/host.o
// RUN: %clang -S -emit-llvm café.c -o out/host.ll && %clang -S café.c -o out/host.s
// RUN: %clang -shared -s a.o -o out/lib.so
// RUN: %{compile} -S -emit-llvm -o out/weft.ll
// RUN: %exits 1 weft fp64 out | FileCheck %s --check-prefix=FOLDER
// FOLDER: units: out/lib.a(a.o) [gfx90a], out/lib.a(a.o) [sm_80], out/lib.so [gfx90a], out/lib.so [sm_80]
// FOLDER: with no source line in weft0_scale
// FOLDER-NEXT: units: out/weft.ll [gfx90a], out/weft.ll [sm_80]
// FOLDER-NEXT: on 1 line and in 1 function (6 units read).
// RUN: %exits 2 weft fp64 out/host.o 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: weft: error: out/host.o: it holds no GPU code
