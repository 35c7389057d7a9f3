// WEFT_CHECK reports where Weft's code and the original loops differ. To make
// them differ, the end of a region is hooked to spoil some elements.

// DEFINE: %{build} = %weft-cc -O2 --weft-stress=0 %s -lm -Wl,--wrap=weft_rt_count
// RUN: %{build} -g --weft-target=emulator -o %t
// RUN: %t none > %t.right
// RUN: env WEFT_CHECK=1 %t none 2> %t.err | diff %t.right -
// RUN: FileCheck %s --check-prefix=SAME --match-full-lines < %t.err
// SAME: weft: check: region runs: 6 matched

// The program goes on with the original's results, but its status is 1. Each
// region is reported once.
// RUN: not env WEFT_CHECK=1 %t spoil 2> %t.err | diff %t.right -
// RUN: FileCheck %s --check-prefix=WRONG --match-full-lines < %t.err
// RUN: %t spoil | not diff -q %t.right -

// RUN: env WEFT_CHECK=1 %t nan 2>&1 >/dev/null | FileCheck %s --check-prefix=SAME

// In shared memory, the gaps may be another process's. A child checks for itself.
// RUN: env WEFT_CHECK=1 %t shared 2>&1 | grep 'region runs: 1 matched$'
// RUN: not env WEFT_CHECK=1 %t child 2>&1 | grep 'region runs: 0 matched, 1 failed'

// A device's results are compared too.
// RUN: env WEFT_CHECK=1 WEFT_DEVICE=emulator %t none 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=SAME
// RUN: not env WEFT_CHECK=1 WEFT_DEVICE=emulator \
// RUN:   WEFT_EMULATOR_FAULT=drop-download %t none 2> %t.err | diff %t.right -
// RUN: grep 'check failed: scale (check.c:[0-9]*) on a device: y\[1\] is' %t.err

// RUN: %{build} -o %t.bare
// RUN: not env WEFT_CHECK=1 %t.bare spoil 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: check failed: scale: arg3[70001] is 0.5, {{.*}}; compile with -g for lines and names

// Rounding that the flags allow is no failure.
// RUN: %{build} -g --weft-reassociate -o %t.free
// RUN: env WEFT_CHECK=1 %t.free sum 2>&1 | FileCheck %s --check-prefix=FREE
// FREE: weft: check note: add (check.c:{{[0-9]+}}): total is {{.*}}; the flags allow such rounding, here at most {{.*}}e-1{{[0-9]}} of the largest value
// FREE: weft: check: region runs: 0 matched, 1 rounded otherwise
// RUN: not env WEFT_CHECK=1 %t.free spoil 2>&1 | grep 'failed: scale.*may come of the other rounding'

// Bisection switches off the regions past a number, and skip one for good.
// RUN: env WEFT_DEVICE=host WEFT_BISECT=0 %t.bare spoil 2> %t.err | diff %t.right -
// RUN: env WEFT_BISECT=1 %t.free none 2>&1 >/dev/null | FileCheck %s --check-prefix=BISECT
// RUN: %{build} -o %t.skip -Rpass-missed=weft \
// RUN:   --weft-skip=check.c:%(line+25),%S/../Runtime/./check.c:%(line+34) 2> %t.err
// RUN: FileCheck %s --check-prefix=SKIP < %t.err
// RUN: env WEFT_BISECT=all %t.skip none 2>&1 | FileCheck %s --check-prefix=LEFT

// RUN: not env WEFT_CHECK=yes %t none 2>&1 | grep "WEFT_CHECK is 'yes', but must be 0 or 1"
// RUN: not env WEFT_BISECT=-1 %t none 2>&1 | grep "WEFT_BISECT is '-1', but must be a number"
// RUN: not %weft-cc --weft-skip=a.c:x %s 2>&1 | grep "'a.c:x' is neither a function nor FILE:LINE"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL static __attribute__((noinline))
#define SUPPORT __attribute__((annotate("weft-off")))

enum { Side = 400, Count = Side * Side };

// WRONG: weft: check failed: scale (check.c:[[#@LINE+5]]): y[70001] is 0.5, but 8 after the original loops, which store it at line [[#@LINE+6]]; 2 values differ
// BISECT: weft: bisect: region 1 is on: scale (check.c:[[#@LINE+4]])
// SKIP-DAG: check.c:[[#@LINE+3]]:{{.*}} the loop at line [[#@LINE+3]] has opted out
// LEFT: region 1 is on: bump
KERNEL void scale(int n, const double *x, double *y) {
  for (int i = 1; i < n; i += 2)
    y[i] = sqrt(x[i]) * 4;
}

// WRONG-NEXT: weft: check failed: blur (check.c:[[#@LINE+4]]): out[800] is 0.5, but 0 after the original loops, which do not store to it; 1 value differs
// BISECT-NEXT: weft: bisect: region 2 is off: blur (check.c:[[#@LINE+3]])
// SKIP-DAG: check.c:[[#@LINE+2]]:{{.*}} the loop at line [[#@LINE+3]] has opted out
KERNEL void blur(int n, const double *in, double *out) {
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      out[i * n + j] = in[i * n + j - 1] / 3 + in[i * n + j + 1];
}

// WRONG-NEXT: weft: check failed: bump (check.c:[[#@LINE+3]]): rows[7][9] is -1, but {{[0-9]+}} after the original loops, which store it at line [[#@LINE+5]]; 1 value differs
// WRONG-NEXT: weft: check: region runs: 1 matched, 5 failed
KERNEL void bump(int n, long **rows) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      rows[i][j] += i;
}

KERNEL double add(int n, const double *x) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += x[i];
  return total;
}

double X[Count], Y[Count], Z[Count];
long Cells[Side][Side], *Rows[Side];
static const char *Mode;
static int Stage;
static double *Shared;

void __real_weft_rt_count(long Event);
void __wrap_weft_rt_count(long Event) {
  if (strcmp(Mode, "nan") == 0 && Stage == 0)
    Y[3] = -Y[3];
  if (strcmp(Mode, "spoil") == 0 && Stage == 0)
    Y[90001] = Y[70001] = 0.5;
  if (strcmp(Mode, "spoil") == 0 && Stage == 1)
    Z[2 * Side] = 0.5;
  if (strcmp(Mode, "spoil") == 0 && Stage == 2)
    Cells[7][9] = -1;
  if (Shared)
    Shared[2 * Side] = 0.5;
  if (strcmp(Mode, "child") == 0)
    Y[1] = 0.5;
  __real_weft_rt_count(Event);
}

SUPPORT int main(int Argc, char **Argv) {
  Mode = Argv[1];
  int IsSum = strcmp(Mode, "sum") == 0;
  for (int i = 0; i < Count; i++)
    X[i] = IsSum ? 1.0 / (i + 1) : 4;
  if (IsSum)
    return add(Count, X) < 0;
  if (strcmp(Mode, "shared") == 0) {
    Shared = mmap(NULL, sizeof Z, PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    blur(Side, X, Shared);
    return Shared[2 * Side] != 0.5;
  }
  if (strcmp(Mode, "child") == 0) {
    int Status = 0;
    if (fork() == 0)
      scale(Count, X, Y);
    else
      wait(&Status);
    return WEXITSTATUS(Status);
  }
  X[3] = -1;
  for (int i = 0; i < Side; i++)
    Rows[i] = Cells[i];
  for (int Round = 0; Round < 2; Round++) {
    Stage = 0, scale(Count, X, Y);
    Stage = 1, blur(Side, X, Z);
    Stage = 2, bump(Side, Rows);
  }
  printf("%g %g %ld\n", Y[70001], Y[90001], Cells[7][9]);
}
