// RUN: rm -rf %t && mkdir -p %t/elsewhere && cd %t
// RUN: %build-with-runtime %s -lweft_rt -o program
// RUN: env OMP_NUM_THREADS=2 WEFT_STATS=two.json ./program
// RUN: %python -m json.tool two.json | FileCheck %s -DPARALLEL=1
// RUN: env OMP_NUM_THREADS=1 WEFT_STATS=one.json ./program
// RUN: FileCheck %s -DPARALLEL=0 < one.json
// RUN: %build-with-runtime -static %s -lweft_rt -o static
// RUN: env OMP_NUM_THREADS=2 WEFT_STATS=static.json ./static
// RUN: FileCheck %s -DPARALLEL=1 < static.json

// CHECK:      "version": 1,
// CHECK-NEXT: "region_runs": 2,
// CHECK-NEXT: "parallel_runs": [[PARALLEL]],
// CHECK-NEXT: "guard_failures": 1,
// CHECK-NEXT: "kernel_launches": 0,
// CHECK-NEXT: "bytes_to_device": 0,
// CHECK-NEXT: "bytes_from_device": 0,
// CHECK-NEXT: "bytes_between_ranks": 0,
// CHECK-NEXT: "device_runs": 0,
// CHECK-NEXT: "index_scans": 0,
// CHECK-NEXT: "blas_calls": 0,
// CHECK-NEXT: "rank_runs": 0,
// CHECK-NEXT: "worker_bytes": 0

// One warning, so the forked child does not try to write.
// RUN: env WEFT_STATS=missing/x.json ./program 2> warning
// RUN: count 1 < warning
// RUN: FileCheck %s --check-prefix=WARN < warning
// WARN: weft: warning: cannot write WEFT_STATS file '{{.*}}/missing/x.json': No such

#include "Inputs/launch.h"

#include <sys/wait.h>
#include <unistd.h>

int main() {
  weft_rt_count(WeftRegionRun);
  weft_rt_count(WeftRegionRun);
  weft_rt_count(WeftGuardFailure);
  countWorkers();
  countWorkers(/*Cycles=*/10);
  if (fork() != 0)
    wait(nullptr);
  return chdir("elsewhere");
}
