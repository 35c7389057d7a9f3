// RUN: %build-with-runtime %s -lweft_rt -o %t
// RUN: env WEFT_DEVICE=auto %t
// RUN: env WEFT_DEVICE=host %t
// RUN: env WEFT_DEVICE= %t
// RUN: env WEFT_DEVICE=emulator %t
// RUN: env WEFT_DEVICE=mpi not %t 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: env WEFT_DEVICE=gpu not %t 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// A static program has no GPU, whatever the machine has.
// RUN: %build-with-runtime -static %s -lweft_rt -o %t.static
// RUN: env WEFT_DEVICE=cuda not %t.static 2>&1 | FileCheck %s -DGPU=cuda
// RUN: env WEFT_DEVICE=rocm not %t.static 2>&1 | FileCheck %s -DGPU=rocm

// CHECK: weft: error: WEFT_DEVICE=[[GPU]]: a static program cannot load
// ALONE: weft: error: WEFT_DEVICE=mpi: the program was not compiled with
// UNKNOWN: weft: error: WEFT_DEVICE=gpu: unknown device; use auto, host, cuda

#include "Inputs/launch.h"

int main() { return countWorkers() < 1; }
