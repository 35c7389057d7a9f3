// RUN: %build-with-runtime %s -lweft_rt -o %t
// RUN: env WEFT_DEVICE=auto %t
// RUN: env WEFT_DEVICE=host %t
// RUN: env WEFT_DEVICE= %t
// RUN: env WEFT_DEVICE=cuda not %t 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: env WEFT_DEVICE=gpu not %t 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// ABSENT: weft: error: WEFT_DEVICE=cuda: this device is not available
// UNKNOWN: weft: error: WEFT_DEVICE=gpu: unknown device; use auto or host

#include "Inputs/launch.h"

int main() { return countWorkers() < 1; }
