// A reordered scatter gives the same bits on any number of threads, and runs its
// original loops where the copies would outweigh the updates.

// RUN: %weft-cc -O2 --weft-reassociate %s -o %t -Rpass=weft 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: rm -f %t.stats
// RUN: env OMP_NUM_THREADS=1 WEFT_STATS=%t.stats %t > %t.one
// RUN: env OMP_NUM_THREADS=3 %t > %t.three
// RUN: diff %t.one %t.three
// RUN: FileCheck %s < %t.stats
// CHECK: "region_runs": 1,
// CHECK: "guard_failures": 1,

#include <stdio.h>

enum { Count = 300000 };
static int Key[Count];
static double Weight[Count], Sums[Count];

// REMARK: .c:[[@LINE+2]]:3: remark: {{.*}} reduced '{{.*}}' through private copies
__attribute__((noinline)) void scatter(int n, int mask) {
  for (int i = 0; i < n; i++)
    Sums[Key[i] & mask] += Weight[i];
}

__attribute__((annotate("weft-off"))) int main(void) {
  for (int i = 0; i < Count; i++) {
    Key[i] = (int)(i * 7919L % Count);
    Weight[i] = 1.0 / (i + 1);
  }
  scatter(Count, 63);
  scatter(Count, -1);
  for (int i = 0; i < 64; i++)
    printf("%a\n", Sums[i]);
}
