// Weft's workers spin only briefly, unless the user says otherwise. The
// program's own regions keep their setting.

// RUN: %build-with-runtime -fopenmp %s -lweft_rt -o %t
// RUN: env OMP_NUM_THREADS=2 %t | FileCheck %s -DWEFT=2
// RUN: env OMP_NUM_THREADS=2 KMP_BLOCKTIME=50 %t | FileCheck %s -DWEFT=50

// CHECK: weft [[WEFT]], changed 0

#include "Inputs/launch.h"

#include <omp.h>

int main() {
  int Before = kmp_get_blocktime();
  int InWorker = 0;
  weft_rt_parallel_for(
      [](void *Result, int64_t, int64_t, int64_t Worker) {
        if (Worker == 1)
          *static_cast<int *>(Result) = kmp_get_blocktime();
      },
      &InWorker, 2, 1, INT64_MAX, 2, 0);
  int Changed = kmp_get_blocktime() != Before;
#pragma omp parallel reduction(+ : Changed)
  Changed += kmp_get_blocktime() != Before;
  std::printf("weft %d, changed %d\n", InWorker, Changed);
}
