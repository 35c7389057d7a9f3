#include "scale.cuh"

__global__ void other(float *p) { p[0] = tenth(p[1]); }
