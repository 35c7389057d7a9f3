// As much of CUDA and HIP as the tests need, so that no toolkit is.
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __forceinline__ inline __attribute__((always_inline))

#include "include/crt/math.h"
