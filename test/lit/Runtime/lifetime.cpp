// libomp is loaded only for its settings, by the first launch that needs it.
// A launch still works after it has shut down.

// RUN: %build-with-runtime %s -lweft_rt -o %t
// RUN: env OMP_NUM_THREADS=2 OMP_THREAD_LIMIT=8 OMPI_X=1 %t \
// RUN:   | FileCheck %s -DLOADED=0 -DLAST=2
// RUN: env OMP_NUM_THREADS=2 OMP_PROC_BIND=false %t \
// RUN:   | FileCheck %s -DLOADED=1 -DLAST=1

// Weft's workers do not keep the process alive once its own threads have ended.
// RUN: env OMP_NUM_THREADS=2 %t end-thread | FileCheck %s -DLOADED=0 -DLAST=2
// RUN: env OMP_NUM_THREADS=2 OMP_PROC_BIND=false %t end-thread \
// RUN:   | FileCheck %s -DLOADED=1 -DLAST=1

// CHECK:      ran 1, loaded 0
// CHECK-NEXT: ran 2, loaded [[LOADED]]
// CHECK-NEXT: ran [[LAST]], loaded [[LOADED]]

#include "Inputs/launch.h"

#include <dlfcn.h>
#include <pthread.h>

static void report(int Workers) {
  bool IsLoaded = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD);
  std::printf("ran %d, loaded %d\n", Workers, IsLoaded);
}

[[gnu::destructor]] static void atEnd() { report(countWorkers()); }

int main(int Argc, char **) {
  weft_rt_max_workers();
  report(countWorkers(/*Cycles=*/10));
  report(countWorkers());
  if (Argc > 1)
    pthread_exit(nullptr);
}
