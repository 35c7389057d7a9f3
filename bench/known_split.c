// Four loops whose shares of the time the program measures for itself. They
// alternate faster than a profiler samples, in turns of random length.
//
// Usage: known_split [ROUNDS [LOOPS]]

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PARTS = 4, LENGTH = 1 << 22 };

static double data[LENGTH];
static int successor[LENGTH];
static volatile double sink;

__attribute__((noinline)) static void divide(int count) {
  double x = sink;
  for (int i = 0; i < count; i++)
    x = 1 / (x + 2);
  sink = x;
}

__attribute__((noinline)) static void stream(int count) {
  double *part = data + rand() % (LENGTH - 8 * count);
  for (int i = 0; i < 8 * count; i++)
    part[i] = 0.5 * part[i] + 1;
}

__attribute__((noinline)) static void chase(int count) {
  int place = rand() % LENGTH;
  for (int i = 0; i < count / 64; i++)
    place = successor[place];
  sink = place;
}

__attribute__((noinline)) static void mix(int count) {
  unsigned long state = count;
  for (int i = 0; i < count / 2; i++)
    state = (state ^ state >> 29) * 6364136223846793005;
  sink = state;
}

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

int main(int argc, char **argv) {
  static const char *const names[PARTS] = {"divide", "stream", "chase", "mix"};
  static void (*const parts[PARTS])(int) = {divide, stream, chase, mix};
  int rounds = argc > 1 ? atoi(argv[1]) : 1000;
  int used = argc > 2 ? atoi(argv[2]) : PARTS;
  for (unsigned i = 0; i < LENGTH && used > 1; i++) {
    successor[i] = (1664525 * i + 1013904223) % LENGTH;
    data[i] = i;
  }

  double spent[PARTS] = {0}, total = 0;
  for (int round = 0; round < rounds; round++)
    for (int part = 0; part < PARTS && part < used; part++) {
      double start = cpu_seconds();
      parts[part](50000 + rand() % 100000);
      double seconds = cpu_seconds() - start;
      spent[part] += seconds;
      total += seconds;
    }
  for (int part = 0; part < PARTS; part++)
    printf("%s %.2f\n", names[part], 100 * spent[part] / total);
}
