/* The rounding mode and flush-to-zero flags belong to the calling thread. Any
 * worker must use the values current at each call, not those it started with.
 * Only the rounding kernel uses FENV_ACCESS; the flush cases need x86 SSE. */
#include <fenv.h>
#include <stdio.h>
#include <xmmintrin.h>

enum { N = 1000, FLUSH_TO_ZERO = 0x8000 };
static volatile long size = N;
static float input[N][N], output[N][N];

/* Prints the FNV-1a hash of a block of memory. */
static void report(const char *label, const void *data, size_t size) {
  const unsigned char *bytes = data;
  unsigned long long hash = 0xcbf29ce484222325u;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ bytes[i]) * 0x100000001b3u;
  printf("%s %016llx\n", label, hash);
}

__attribute__((noinline)) void scale(long n, float factor) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      output[i][j] = input[i][j] * factor;
}

__attribute__((noinline)) void divide(long n, float divisor) {
#ifdef __clang__ /* GCC does not implement this pragma. */
#pragma STDC FENV_ACCESS ON
#endif
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      output[i][j] = input[i][j] / divisor;
}

int main(void) {
#ifdef __clang__
#pragma STDC FENV_ACCESS ON
#endif
  static volatile float tiny = 1e-37f, three = 3;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) /* One product in 16 will be subnormal. */
      input[i][j] = j % 16 ? (float)(1 + i + j) : 0.015625f;
  scale(size, tiny);
  report("gradual_underflow", output, sizeof output);

  unsigned saved = _mm_getcsr();
  _mm_setcsr(saved | FLUSH_TO_ZERO);
  scale(size, tiny);
  _mm_setcsr(saved);
  report("flush_to_zero", output, sizeof output);
  scale(size, tiny);
  report("gradual_again", output, sizeof output);

  divide(size, three);
  report("round_to_nearest", output, sizeof output);
  fesetround(FE_UPWARD);
  divide(size, three);
  fesetround(FE_TONEAREST);
  report("round_upward", output, sizeof output);
  return 0;
}

// REQUIRES: x86_64

// The three calls of scale() are taken, and divide() is left alone. The first
// two may be too little work for the process to start its threads.
// WEFT-OPTIONS: --weft-skip=main
// WEFT-EXPECT: region_runs == 3 if threads
// WEFT-EXPECT: guard_failures == 0
// WEFT-EXPECT: parallel_runs >= 1
// WEFT-STRESS: 0
// WEFT-EXPECT: parallel_runs >= 3 if stress
