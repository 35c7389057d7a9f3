#include "scale.cuh"

__device__ __noinline__ float square(double d) { return d * d; }

__global__ void inlined(float *p) {
  p[0] = shifted(p[1]);
  p[2] = shifted(p[3]);
}

__global__ void direct(float *p, double *q) {
  p[0] = square(p[1]);
  p[2] = sqrt((double)p[3]) + 0.25;
  q[0] = q[1];
}

// Neither mul.f64 in a comment nor the name counts.
extern "C" __global__ void add_f64(float *p) { p[0] = p[1] * 0.1f + sqrtf(p[2]); }
