__device__ __forceinline__ float tenth(float x) { return x * 0.1; }

__device__ __forceinline__ float shifted(float x) {
  return tenth(x) + 1.0f;
}
