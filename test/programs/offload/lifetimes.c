// Memory comes and goes in unusual ways while a device holds data.
//
// WEFT-EXPECT: device_runs >= 12 if emulator
// WEFT-STRESS: none

#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART static __attribute__((noinline))
#define EACH(n) for (int i = 0; i < (n); i++)

enum { Long = 65536, Short = 512 };
double In[Long], Out[Long];
int Wanted[Long];
void *volatile Kept;

__attribute__((noinline, malloc, alloc_size(1))) void *withHeader(size_t bytes) {
  size_t *header = malloc(bytes + 2 * sizeof *header);
  header[0] = bytes;
  return header + 2;
}

APART void freesHeader(void) {
  double *t = withHeader(Long * sizeof *t);
  EACH(Long) t[i] = In[i] * 2 + 1;
  EACH(Long) Out[i] = t[Long - 1 - i] + t[i] * i;
  free((size_t *)t - 2);
}

APART void piles(int count) {
  double *last = In;
  do {
    double *t = alloca(Short * sizeof *t);
    EACH(Short) t[i] = last[Short - 1 - i] * 2 + count;
    EACH(Short) Out[i] += t[Short - 1 - i];
    last = t;
  } while (--count > 0);
}

APART double *zeros(size_t count) { return calloc(count, sizeof(double)); }

// The copy of a reaches into the block that is then handed out as zeros.
APART void reusesTail(int one) {
  double *a = malloc(4000 * sizeof *a);
  char *old = Kept = malloc(100000);
  Kept = malloc(100000);
  Kept = memset(old, 0x40, 100000);
  free(Kept);
  EACH(4000) a[i] = i * one;
  EACH(16384) if (Wanted[i]) Out[i] = a[i];
  double *z = zeros(6000 + (Out[3] > 0));
  EACH(64) In[i] = z[i + 2000] + Out[i];
}

APART int next(int k) { return k * 3 + 1; }

APART int endsInTailCall(int k) {
  EACH(Short) In[i] = i + k;
  In[3] = 9;
  EACH(Short) Out[i] = In[Short - 1 - i] * 2;
  __attribute__((musttail)) return next(k);
}
int (*volatile Indirect)(int) = endsInTailCall;

static void show(void) { printf("%a %a\n", In[7], Out[7]); }

int main(int one, char **arguments) {
  EACH(200) Wanted[i] = one;
  show();
  reusesTail(one);
  show();
  EACH(Long) In[i] = i * one;
  freesHeader();
  show();
  EACH(Long) In[i] += one;
  piles(one + 2);
  show();
  printf("%d\n", Indirect(one));
  show();
}
