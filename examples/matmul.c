// A matrix product, written the way the textbook has it. Build it with clang
// and with weft-cc: the checksum stays the same and the time does not.

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifndef SIZE
#define SIZE 1100
#endif

static double A[SIZE][SIZE], B[SIZE][SIZE], C[SIZE][SIZE];

static void multiply(void) {
  for (int I = 0; I < SIZE; ++I)
    for (int J = 0; J < SIZE; ++J)
      for (int K = 0; K < SIZE; ++K)
        C[I][J] += A[I][K] * B[K][J];
}

// Of the bits, so that even a different rounding would show.
static unsigned long long checksum(void) {
  uint64_t Sum = 0;
  for (int I = 0; I < SIZE; ++I)
    for (int J = 0; J < SIZE; ++J) {
      uint64_t Bits;
      memcpy(&Bits, &C[I][J], sizeof Bits);
      Sum = Sum * 1000003 + Bits;
    }
  return Sum;
}

static double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return Time.tv_sec + Time.tv_nsec * 1e-9;
}

int main(void) {
  for (int I = 0; I < SIZE; ++I)
    for (int J = 0; J < SIZE; ++J) {
      A[I][J] = 1.0 / (1 + I + J);
      B[I][J] = (I - 2 * J) / 7.0;
    }

  double Start = now();
  multiply();
  fprintf(stderr, "kernel seconds: %.6f\n", now() - Start);
  printf("checksum: %016llx\n", checksum());
  return 0;
}
