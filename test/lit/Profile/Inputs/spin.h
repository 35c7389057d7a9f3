#include <time.h>

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

// Repeats a statement until it is sure to have samples, however busy the
// machine is.
#define SPIN for (double end = cpu_seconds() + 0.12; cpu_seconds() < end;)
