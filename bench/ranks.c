// A matrix product and a stencil, as sequential loops and, with -DEXPLICIT, as
// an MPI program. Both start and end with all data on rank 0, and print the
// seconds in between and a hash of the result.
//
// Usage: ranks product N | ranks stencil N STEPS

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef EXPLICIT
#include <mpi.h>
#endif

#define NOINLINE static __attribute__((noinline))
#define SUPPORT NOINLINE __attribute__((annotate("weft-off")))

NOINLINE void multiply(int rows, int n, double c[][n], double a[][n],
                       double b[][n]) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

static inline void smooth(int first, int end, int n, double out[][n],
                          double in[][n]) {
  for (int i = first; i < end; i++)
    for (int j = 1; j < n - 1; j++)
      out[i][j] = 0.2 * (in[i][j] + in[i - 1][j] + in[i + 1][j] + in[i][j - 1] +
                         in[i][j + 1]);
}

#ifndef EXPLICIT

static int Rank;

static void product(int n, void *c, void *a, void *b) { multiply(n, n, c, a, b); }

NOINLINE void stencil(int steps, int n, double a[][n], double b[][n]) {
  for (int t = 0; t < steps; t++) {
    smooth(1, n - 1, n, b, a);
    smooth(1, n - 1, n, a, b);
  }
}

#else

// Each rank has a band of rows. Rank 0 works in the whole arrays.
enum { MostRanks = 64 };
static int Rank, Ranks, Counts[MostRanks], Firsts[MostRanks];
static MPI_Datatype Row;

static int divideRows(int n) {
  MPI_Type_contiguous(n, MPI_DOUBLE, &Row);
  MPI_Type_commit(&Row);
  for (int r = 0; r < Ranks; r++) {
    Firsts[r] = n * r / Ranks;
    Counts[r] = n * (r + 1) / Ranks - Firsts[r];
  }
  return Counts[Rank];
}

/// With room for a row before and after.
static double *allocateRows(int rows, int n) {
  return (double *)malloc((size_t)(rows + 2) * n * sizeof(double)) + n;
}

static void scatter(void *band) {
  MPI_Scatterv(band, Counts, Firsts, Row, Rank ? band : MPI_IN_PLACE,
               Counts[Rank], Row, 0, MPI_COMM_WORLD);
}

static void gather(void *band) {
  MPI_Gatherv(Rank ? band : MPI_IN_PLACE, Counts[Rank], Row, band, Counts,
              Firsts, Row, 0, MPI_COMM_WORLD);
}

static void product(int n, void *c, void *a, void *b) {
  int rows = divideRows(n);
  if (Rank != 0)
    c = allocateRows(rows, n), a = allocateRows(rows, n), b = allocateRows(n, n);
  scatter(a);
  MPI_Bcast(b, n, Row, 0, MPI_COMM_WORLD);
  multiply(rows, n, c, a, b);
  gather(c);
}

NOINLINE void smoothRows(int first, int end, int n, void *out, void *in) {
  smooth(first, end, n, out, in);
}

static void sweep(int rows, int n, double out[][n], double in[][n]) {
  int above = Rank > 0 ? Rank - 1 : MPI_PROC_NULL;
  int below = Rank + 1 < Ranks ? Rank + 1 : MPI_PROC_NULL;
  MPI_Request halos[4];
  MPI_Irecv(in[-1], 1, Row, above, 0, MPI_COMM_WORLD, &halos[0]);
  MPI_Irecv(in[rows], 1, Row, below, 0, MPI_COMM_WORLD, &halos[1]);
  MPI_Isend(in[0], 1, Row, above, 0, MPI_COMM_WORLD, &halos[2]);
  MPI_Isend(in[rows - 1], 1, Row, below, 0, MPI_COMM_WORLD, &halos[3]);
  smoothRows(1, rows - 1, n, out, in);
  MPI_Waitall(4, halos, MPI_STATUSES_IGNORE);
  if (above != MPI_PROC_NULL)
    smoothRows(0, 1, n, out, in);
  if (below != MPI_PROC_NULL)
    smoothRows(rows - 1, rows, n, out, in);
}

static void stencil(int steps, int n, void *a, void *b) {
  int rows = divideRows(n);
  if (Rank != 0)
    a = allocateRows(rows, n), b = allocateRows(rows, n);
  scatter(a);
  scatter(b);
  for (int t = 0; t < steps; t++) {
    sweep(rows, n, b, a);
    sweep(rows, n, a, b);
  }
  gather(a);
  gather(b);
}

#endif

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

SUPPORT void *fill(size_t count) {
  double *data = malloc(count * sizeof *data);
  for (size_t i = 0; i < count; i++)
    data[i] = 1.0 / (1 + i % 1009);
  return data;
}

SUPPORT uint64_t hash(const void *data, size_t count) {
  uint64_t all = 0, word;
  for (size_t i = 0; i < count; i++) {
    memcpy(&word, (const char *)data + i * sizeof word, sizeof word);
    all = (all ^ word ^ all >> 29) * 0x9e3779b97f4a7c15ULL;
  }
  return all;
}

int main(int argc, char **argv) {
#ifdef EXPLICIT
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &Ranks);
#endif
  int n = atoi(argv[2]), isProduct = !strcmp(argv[1], "product");
  size_t count = Rank == 0 ? (size_t)n * n : 0;
  void *a = fill(count), *b = fill(count), *c = fill(isProduct * count);
  double start = now();
  if (isProduct)
    product(n, c, a, b);
  else
    stencil(atoi(argv[3]), n, a, b);
  double seconds = now() - start;
  if (Rank == 0)
    printf("kernel seconds: %f\n%llx\n", seconds,
           (unsigned long long)hash(isProduct ? c : a, count));
#ifdef EXPLICIT
  MPI_Finalize();
#endif
}
