// Calls product() once, and prints a hash of its result.

#include <stdio.h>
#include <string.h>

enum { N = 203 };
static double a[N * N], b[N * N], c[N * N];

void product(int n, double *c, const double *a, const double *b);

__attribute__((annotate("weft-off"))) int main(void) {
  static volatile int size = N;
  for (int i = 0; i < N * N; i++) {
    a[i] = i % 17 / 7.0;
    b[i] = i % 23 / 9.0 - 1;
  }
  product(size, c, a, b);
  unsigned long long hash = 0, bits;
  for (int i = 0; i < N * N; i++) {
    memcpy(&bits, &c[i], sizeof bits);
    hash = (hash ^ hash >> 29 ^ bits) * 0x100000001b3;
  }
  printf("%016llx\n", hash);
}
