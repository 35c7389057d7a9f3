// libomp is loaded by the first launch that needs it, and a launch still works
// after it has shut down.

// RUN: %build-with-runtime %s -lweft_rt -o %t
// RUN: env OMP_NUM_THREADS=2 %t | FileCheck %s

// CHECK:      ran 1, loaded 0
// CHECK-NEXT: ran 2, loaded 1
// CHECK-NEXT: ran 1, loaded 1

#include "Inputs/launch.h"

#include <dlfcn.h>

static void report(int Workers) {
  bool IsLoaded = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD);
  std::printf("ran %d, loaded %d\n", Workers, IsLoaded);
}

[[gnu::destructor]] static void atEnd() { report(countWorkers()); }

int main() {
  weft_rt_max_workers();
  report(countWorkers(/*Cycles=*/10));
  report(countWorkers());
}
