/* The program already uses OpenMP (build with -fopenmp). A plain loop called
 * inside a region must run in full for each caller, add no barrier to the
 * caller's team, and leave the program's OpenMP settings as they were. */
#include <omp.h>
#include <stdio.h>

enum { N = 600, TILES = 5 };
static volatile long size = N;
static double tiles[TILES][N][N];

/* Prints the FNV-1a hash of a block of memory. */
static void report(const char *label, const void *data, size_t size) {
  const unsigned char *bytes = data;
  unsigned long long hash = 0xcbf29ce484222325u;
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ bytes[i]) * 0x100000001b3u;
  printf("%s %016llx\n", label, hash);
}

__attribute__((noinline)) void step(long n, double a[N][N], double factor) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      a[i][j] = a[i][j] * factor + (double)(i + 3 * j);
}

int main(void) {
  omp_set_num_threads(3);
  omp_set_schedule(omp_sched_dynamic, 2);
  step(size, tiles[0], 0.1);
  report("outside_region", tiles, sizeof tiles);

#pragma omp parallel
  {
#pragma omp for schedule(runtime)
    for (int t = 0; t < TILES; t++)
      step(size - t, tiles[t], 0.3);
#pragma omp single
    step(size, tiles[1], 0.7);
#pragma omp critical
    step(size, tiles[2], 0.0); /* Gives one result for any team size. */
  }
  report("inside_region", tiles, sizeof tiles);

  omp_sched_t kind;
  int chunk;
  omp_get_schedule(&kind, &chunk);
  printf("threads %d chunk %d\n", omp_get_max_threads(), chunk);
  return 0;
}

// WEFT-FLAGS: -fopenmp

// Only the first call, outside the program's own region, may use threads.
// WEFT-OPTIONS: --weft-skip=main
// WEFT-THREADS: own
// WEFT-EXPECT: region_runs >= 1
// WEFT-EXPECT: guard_failures == 0
// WEFT-EXPECT: parallel_runs <= 1
// WEFT-STRESS: 0
// WEFT-EXPECT: parallel_runs == 1 if stress
