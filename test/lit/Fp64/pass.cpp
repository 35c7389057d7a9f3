// The audit inside CUDA and HIP compiles, and the causes that it names.

// DEFINE: %{check} = FileCheck %s --implicit-check-not=weft: --implicit-check-not=';'
// DEFINE: %{quiet} = -S -fno-caret-diagnostics -fno-show-column
// RUN: %weft-cxx %for-cuda %{quiet} --weft-fp64=warn %s -o %t.ptx 2>&1 \
// RUN:   | %{check} -DLEVEL=warning --check-prefixes=CHECK,MOVE
// RUN: not %weft-cxx %for-hip --cuda-device-only %{quiet} --weft-fp64=error \
// RUN:   --weft-fp64-no-moves %s -o %t.s 2>&1 | %{check} -DLEVEL=error

// It changes no code, and is silent unless asked for, and on the host.
// RUN: %weft-cxx %for-cuda %{quiet} %s -o %t.plain.ptx 2>&1 | count 0
// RUN: cmp %t.ptx %t.plain.ptx
// RUN: %weft-cxx -O2 -D__device__= -D__global__= -S --weft-fp64=error %s -o %t.s

// RUN: echo pass.cpp > %t.allow
// RUN: not %weft-cxx %for-cuda %{quiet} --weft-fp64=warn %s -o %t.ptx \
// RUN:   --weft-fp64-allow=%t.absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: %weft-cxx %for-cuda %{quiet} --weft-fp64=error %s -o %t.ptx \
// RUN:   --weft-fp64-allow=%t.allow
// ABSENT: error: weft: {{.*}}.absent: cannot read it

// With no driver and no -g there are no lines.
// RUN: %clang %for-cuda %{quiet} -O0 -fpass-plugin=%plugin \
// RUN:   -mllvm -weft-fp64=warn %s -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BARE
// BARE: warning: weft: {{[0-9]+}} FP64 instructions with no source line in causes(float*, double*, int)

extern "C" __device__ double exp(double);

// CHECK: pass.cpp:[[@LINE+2]]: [[LEVEL]]: weft: {{.*}} 1 × fmul double
// CHECK-NEXT: inlined at {{.*}}pass.cpp:[[@LINE+15]]
__device__ inline double cubic(double t) { return t * t + t; }

__global__ void causes(float *p, double *q, int n) {
  // CHECK: pass.cpp:[[@LINE+2]]: [[LEVEL]]: weft: 3 FP64 instructions: 1 × fdiv double, 1 × fptrunc double to float, 1 × sitofp i32 to double
  // CHECK-NEXT: 3.0 is a double literal; write 3.0f
  p[0] = n / 3.0;
  // CHECK: pass.cpp:[[@LINE+2]]: [[LEVEL]]: weft: 2 FP64 instructions: 1 × fcmp double, 1 × fpext float to double
  // CHECK-NEXT: 1e-07 is a double literal; write 1e-07f
  p[1] = p[2] < -1e-7 ? 1 : 2;
  // CHECK: pass.cpp:[[@LINE+2]]: [[LEVEL]]: weft:
  // CHECK-NEXT: exp computes in double precision; call expf
  p[3] = exp(p[4]);
  // CHECK: pass.cpp:[[@LINE+2]]: [[LEVEL]]: weft:
  // CHECK-NEXT: a float argument of cubic is promoted to double; give cubic a float parameter
  p[5] = cubic(p[6]);
  // CHECK: pass.cpp:[[@LINE+2]]: [[LEVEL]]: weft:
  // CHECK-NEXT: a float is combined with a double variable; make the variable a float
  p[7] = p[8] * q[0];
  // The literal is not to blame.
  // CHECK: pass.cpp:[[@LINE+1]]: [[LEVEL]]: weft:
  q[1] = q[2] * 0.1;
  // MOVE: pass.cpp:[[@LINE+1]]: [[LEVEL]]: weft: 2 FP64 instructions: 1 × load double, 1 × store double
  q[3] = q[4];
  // LLVM does this in single precision, with the same result.
  p[9] = p[10] * 2.0;
}
