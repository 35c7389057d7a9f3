// A program's own read is not called by the runtime, nor by a library that the
// runtime would load.
//
// RUN: %weft-cc -O2 --weft-target=cuda %s -o %t
// DEFINE: %{run} = echo 2000000 1 2 | env WEFT_DEVICE=host WEFT_STATS=%t.json
// RUN: %{run} WEFT_TRACE=%t.trace %t | FileCheck %s
// RUN: %{run} OMP_NUM_THREADS=2 OMP_DYNAMIC=false %t | FileCheck %s
// RUN: grep '"parallel_runs": 2,' %t.json
// RUN: %weft-cc -O2 -static %s -o %t.static
// RUN: %{run} %t.static | FileCheck %s
// CHECK:      read 1
// CHECK-NEXT: read 2

// RUN: env WEFT_DEVICE=cuda not %t 2>&1 | FileCheck %s --check-prefix=DRIVER
// DRIVER: the program has its own 'read', which {{.*}} would take for the C library's; rename it, or make it static

#include <stdio.h>

double Values[2000000];

int read(void) {
  int number = 0;
  return scanf("%d", &number) == 1 ? number : -1;
}

int main(void) {
  int count = read();
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < count; i++)
      Values[i] = Values[i] / (i + 1.5) + i;
    printf("read %d\n", read());
  }
}
