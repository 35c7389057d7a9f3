// RUN: %build-with-runtime %s -lweft_rt -o %t
// RUN: env OMP_NUM_THREADS=5 %t | FileCheck %s -DN=5
// RUN: env OMP_NUM_THREADS=3,2 %t | FileCheck %s -DN=3
// RUN: env OMP_NUM_THREADS=5 OMP_THREAD_LIMIT=2 %t 2>&1 | FileCheck %s -DN=2
// RUN: %t one-cpu | FileCheck %s -DN=1
// RUN: env OMP_NUM_THREADS=lots %t one-cpu | FileCheck %s -DN=1
// RUN: env OMP_NUM_THREADS=5 OMP_THREAD_LIMIT=2 OMP_DYNAMIC=false %t 2>&1 \
// RUN:   | FileCheck %s -DN=2

// Without a usable libomp, its settings are lost but the workers are not.
// RUN: mkdir -p %t.dir && %clang -shared -x c /dev/null -o %t.dir/libomp.so.5
// RUN: env OMP_NUM_THREADS=5 OMP_DYNAMIC=false LD_LIBRARY_PATH=%t.dir %t \
// RUN:   | FileCheck %s -DN=5
// RUN: %build-with-runtime -static %s -lweft_rt -o %t.static
// RUN: env OMP_NUM_THREADS=5 %t.static | FileCheck %s -DN=5

// CHECK-NOT: OMP
// CHECK: ran [[N]], max [[N]]{{$}}

#include "Inputs/launch.h"

#include <sched.h>

int main(int Argc, char **) {
  if (Argc > 1) {
    cpu_set_t Mask;
    CPU_ZERO(&Mask);
    CPU_SET(sched_getcpu(), &Mask);
    sched_setaffinity(0, sizeof(Mask), &Mask);
  }
  int Workers = countWorkers();
  std::printf("ran %d, max %d\n", Workers, int(weft_rt_max_workers()));
}
