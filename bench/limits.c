// Measures what the machine allows: arithmetic in registers, and bandwidth at
// several footprints. Then it times Jacobi sweeps that are far too large for
// the caches against a sweep that only copies the same arrays.
//
//   weft-cc -O3 -march=native -fopenmp bench/limits.c && ./a.out

#include "kernels/harness.h"
#include <omp.h>

#define UNTOUCHED __attribute__((noinline, annotate("weft-off")))

#ifdef __AVX512F__
enum { VectorBytes = 64 };
#elif defined(__AVX__)
enum { VectorBytes = 32 };
#else
enum { VectorBytes = 16 };
#endif
typedef double Vector __attribute__((vector_size(VectorBytes)));

enum { Tries = 5, Chains = 12, Rounds = 20000000, Steps = 32 };
static volatile double Sink, Half = 0.5;

#define BEST_SECONDS(Statement)                                                \
  ({                                                                           \
    double Best = 1e9;                                                         \
    for (int Try = 0; Try < Tries; ++Try) {                                    \
      double Start = now();                                                    \
      Statement;                                                               \
      double Seconds = now() - Start;                                          \
      Best = Seconds < Best ? Seconds : Best;                                  \
    }                                                                          \
    Best;                                                                      \
  })

// Enough independent chains to hide the latency of a multiply-add.
UNTOUCHED __attribute__((min_vector_width(512))) static void multiplyAdd(void) {
#pragma omp parallel
  {
    Vector Sums[Chains], Factor = (Vector){0} + Half;
    for (int N = 0; N < Chains; ++N)
      Sums[N] = Factor * N;
    for (int Round = 0; Round < Rounds; ++Round)
      for (int N = 0; N < Chains; ++N)
        Sums[N] = Sums[N] * Factor + Factor;
    for (int N = 1; N < Chains; ++N)
      Sums[0] += Sums[N];
    double Total = 0;
    for (size_t Lane = 0; Lane < VectorBytes / sizeof(double); ++Lane)
      Total += Sums[0][Lane];
#pragma omp master
    Sink = Total;
  }
}

UNTOUCHED static void readAll(long Passes, long Count, const long *A) {
  long Bits = 0;
#pragma omp parallel reduction(+ : Bits)
  for (long Pass = 0; Pass < Passes; ++Pass) {
#pragma omp for schedule(static) nowait
    for (long N = 0; N < Count; ++N)
      Bits += A[N];
  }
  Sink = Bits;
}

UNTOUCHED static void copyBackAndForth(long Passes, long Count, double *A,
                                       double *B) {
#pragma omp parallel
  for (long Pass = 0; Pass < Passes; ++Pass) {
    double *From = Pass % 2 ? B : A, *To = Pass % 2 ? A : B;
#pragma omp for simd schedule(static) nowait
    for (long N = 0; N < Count; ++N)
      To[N] = -From[N];
  }
}

KERNEL void jacobi2d(int N, double A[N][N], double B[N][N]) {
  for (int T = 0; T < Steps / 2; ++T) {
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        B[I][J] = (A[I - 1][J] + A[I + 1][J] + A[I][J - 1] + A[I][J + 1]) / 4;
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        A[I][J] = (B[I - 1][J] + B[I + 1][J] + B[I][J - 1] + B[I][J + 1]) / 4;
  }
}

#define NEIGHBOURS(X)                                                          \
  (X[I - 1][J][K] + X[I + 1][J][K] + X[I][J - 1][K] + X[I][J + 1][K] +         \
   X[I][J][K - 1] + X[I][J][K + 1])

KERNEL void jacobi3d(int N, double A[N][N][N], double B[N][N][N]) {
  for (int T = 0; T < Steps / 2; ++T) {
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        for (int K = 1; K < N - 1; ++K)
          B[I][J][K] = NEIGHBOURS(A) * (1.0 / 6);
    for (int I = 1; I < N - 1; ++I)
      for (int J = 1; J < N - 1; ++J)
        for (int K = 1; K < N - 1; ++K)
          A[I][J][K] = NEIGHBOURS(B) * (1.0 / 6);
  }
}

int main(void) {
  // A square and a cube with the same number of points.
  enum { Square = 4913, Cube = 289, Points = Square * Square };
  double *A = allocate(sizeof(double) * Points),
         *B = allocate(sizeof(double) * Points);
  for (long N = 0; N < Points; ++N)
    A[N] = B[N] = 1 + N % 7;

  double Flop = 2.0 * Chains * Rounds * VectorBytes / sizeof(double);
  printf("threads: %d\npeak: %.1f GFLOP/s in double\n", omp_get_max_threads(),
         omp_get_max_threads() * Flop / BEST_SECONDS(multiplyAdd()) / 1e9);

  puts("footprint, KiB   read, GB/s   read and write, GB/s");
  for (long Bytes = 32 << 10; Bytes <= 128 << 20; Bytes *= 2) {
    long Passes = (1 << 29) / Bytes, Count = Bytes / sizeof(double);
    printf("%14ld %12.0f %22.0f\n", Bytes >> 10,
           Passes * Bytes / 1e9 /
               BEST_SECONDS(readAll(Passes, Count, (long *)A)),
           Passes * Bytes / 1e9 /
               BEST_SECONDS(copyBackAndForth(Passes, Count / 2, A, B)));
  }

  double Copy = BEST_SECONDS(copyBackAndForth(Steps, Points, A, B));
  printf("%d sweeps of %d MB: a copy takes %.3f s\n", Steps,
         (int)(2e-6 * sizeof(double) * Points), Copy);
  printf("2-D Jacobi is %.2f times as fast\n",
         Copy / BEST_SECONDS(jacobi2d(Square, (void *)A, (void *)B)));
  printf("3-D Jacobi is %.2f times as fast\n",
         Copy / BEST_SECONDS(jacobi3d(Cube, (void *)A, (void *)B)));
}
