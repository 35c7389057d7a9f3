// Arrays and checks for the test programs. A case is one line:
//
//   RUN(scale(n, doubles(n), doubles(n)));
//
// Each array is filled with pseudo-random values and ends at an unmapped page;
// one whose size is a multiple of the page's also starts at one. RUN prints
// errno and a hash of every array, padding included, and then frees them all.

#ifndef WEFT_TEST_PROGRAMS_INPUTS_CASES_H
#define WEFT_TEST_PROGRAMS_INPUTS_CASES_H

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// A kernel knows nothing of its arguments, and only kernels count in the totals.
#define KERNEL static __attribute__((noinline, used))
#define SUPPORT static __attribute__((noinline, unused, annotate("weft-off")))

#define RUN(...) (errno = 0, (__VA_ARGS__), finishCase(#__VA_ARGS__))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { MaxArrays = 16 };
static struct {
  char *Start;
  size_t Bytes;
  int HoldsDoubles;
} Arrays[MaxArrays];
static int ArrayCount;

static inline uint64_t randomBits(void) {
  static uint64_t State = 1;
  State = State * 6364136223846793005ULL + 1442695040888963407ULL;
  return State >> 11;
}

/// In [-1, 1), with a full mantissa, so that a reordered sum changes the hash.
static inline double randomReal(void) {
  return (double)randomBits() * 0x1p-52 - 1;
}

SUPPORT void *allocate(size_t Bytes, int HoldsDoubles) {
  size_t Page = (size_t)sysconf(_SC_PAGESIZE);
  size_t Rounded = (Bytes + Page - 1) / Page * Page;
  char *Mapped = (char *)mmap(NULL, Rounded + 2 * Page, PROT_NONE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (ArrayCount == MaxArrays || Mapped == MAP_FAILED ||
      mprotect(Mapped + Page, Rounded, PROT_READ | PROT_WRITE) != 0)
    abort();
  Arrays[ArrayCount].Start = Mapped + Page;
  Arrays[ArrayCount].Bytes = Rounded;
  Arrays[ArrayCount++].HoldsDoubles = HoldsDoubles;
  return Mapped + Page + Rounded - Bytes;
}

SUPPORT double *doublesIn(size_t Count, double Low, double High) {
  double *Data = (double *)allocate(Count * sizeof *Data, 1);
  for (size_t I = 0; I < Count; ++I)
    Data[I] = Low + (High - Low) * (randomReal() + 1) / 2;
  return Data;
}

SUPPORT double *doubles(size_t Count) { return doublesIn(Count, -1, 1); }

SUPPORT float *floats(size_t Count) {
  float *Data = (float *)allocate(Count * sizeof *Data, 0);
  for (size_t I = 0; I < Count; ++I)
    Data[I] = (float)randomReal();
  return Data;
}

/// In [0, Limit).
SUPPORT int *ints(size_t Count, int Limit) {
  int *Data = (int *)allocate(Count * sizeof *Data, 0);
  for (size_t I = 0; I < Count; ++I)
    Data[I] = (int)((randomBits() >> 20) % (uint64_t)Limit);
  return Data;
}

/// A symmetric matrix whose diagonal dominates, so that it can be factorised.
SUPPORT double *dominant(size_t Size) {
  double *Data = doubles(Size * Size);
  for (size_t I = 0; I < Size; ++I) {
    for (size_t J = 0; J < I; ++J)
      Data[I * Size + J] = Data[J * Size + I];
    Data[I * Size + I] += (double)Size + 1;
  }
  return Data;
}

SUPPORT void finishCase(const char *Label) {
  printf("%s: errno %d", Label, errno);
  size_t Page = (size_t)sysconf(_SC_PAGESIZE);
  for (int N = 0; N < ArrayCount; ++N) {
    uint64_t Hash = 0;
    for (size_t At = 0; At < Arrays[N].Bytes; At += sizeof Hash) {
      uint64_t Word;
      __builtin_memcpy(&Word, Arrays[N].Start + At, sizeof Word);
      // The sign and payload of a computed NaN are unspecified.
      if (Arrays[N].HoldsDoubles && Word << 1 > 0xffe0000000000000ULL)
        Word = UINT64_MAX;
      Hash = (Hash ^ Word) * 0x9e3779b97f4a7c15ULL;
      Hash ^= Hash >> 29;
    }
    printf(" %016llx", (unsigned long long)Hash);
    munmap(Arrays[N].Start - Page, Arrays[N].Bytes + 2 * Page);
  }
  ArrayCount = 0;
  printf("\n");
  fflush(stdout);
}

#endif // WEFT_TEST_PROGRAMS_INPUTS_CASES_H
