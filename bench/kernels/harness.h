// Input, timing and output shared by the C and C++ kernels.
//
// Each kernel takes -DSIZE=n, an edge length; those that repeat also take
// -DSTEPS=n. It prints a hash of its output's bytes on stdout and its time on
// stderr.

#ifndef WEFT_BENCH_KERNELS_HARNESS_H
#define WEFT_BENCH_KERNELS_HARNESS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// "used" hides the callers, so that a kernel knows nothing of its arguments.
#define KERNEL static __attribute__((noinline, used))

/// Hides a size from the optimiser, even under LTO.
static inline int atRunTime(int Value) {
  volatile int Hidden = Value;
  return Hidden;
}

static inline uint64_t randomBits(void) {
  static uint64_t State = 1;
  State = State * 6364136223846793005ULL + 1442695040888963407ULL;
  return State >> 11;
}

/// In [-1, 1), with a full mantissa, so that a reordered sum changes the hash.
static inline double randomReal(void) {
  return (double)randomBits() * 0x1p-52 - 1;
}

/// In [0, Limit).
static inline int randomInt(int Limit) {
  return (int)((randomBits() >> 20) % (uint64_t)Limit);
}

static inline void fillDoubles(double *Data, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    Data[I] = randomReal();
}

static inline void fillFloats(float *Data, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    Data[I] = (float)randomReal();
}

static inline void *allocate(size_t Bytes) {
  void *Memory = malloc(Bytes ? Bytes : 1);
  if (!Memory) {
    fprintf(stderr, "cannot allocate %zu bytes\n", Bytes);
    exit(1);
  }
  return Memory;
}

// Outputs come from these too, which keeps page faults out of the timing.
static inline double *randomDoubles(size_t Count) {
  double *Data = (double *)allocate(Count * sizeof(double));
  fillDoubles(Data, Count);
  return Data;
}

static inline float *randomFloats(size_t Count) {
  float *Data = (float *)allocate(Count * sizeof(float));
  fillFloats(Data, Count);
  return Data;
}

static inline double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec + (double)Time.tv_nsec * 1e-9;
}

static inline void printSecondsSince(double Start) {
  fprintf(stderr, "kernel seconds: %.9f\n", now() - Start);
}

/// Prints the 64-bit FNV-1a hash of the bytes.
static inline void printHash(const void *Data, size_t Bytes) {
  uint64_t Hash = 0xcbf29ce484222325ULL;
  for (size_t I = 0; I < Bytes; ++I)
    Hash = (Hash ^ ((const unsigned char *)Data)[I]) * 0x100000001b3ULL;
  printf("%016llx\n", (unsigned long long)Hash);
}

#endif // WEFT_BENCH_KERNELS_HARNESS_H
