// Its folder makes this a toolkit's header.
__device__ __forceinline__ double sqrt(double x) { return __builtin_sqrt(x); }
__device__ __forceinline__ float sqrtf(float x) { return __builtin_sqrtf(x); }
