// Nodes are named on a device too, and in a nest that is left alone.
//
// RUN: %weft-cc -O2 -c %s -o %t.o -Rpass=weft --weft-target=emulator 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEVICE
// RUN: %weft-cc -O2 -c %s -o %t.o -Rpass-missed=weft --weft-steps=none 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALONE

// DEVICE: offloaded as {{.*}}; recognised gemv (double)
// ALONE: left alone: no schedule {{.*}}; recognised gemv (double)
void gemv(int n, double *y, const double a[n][n], const double *x) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      y[i] += a[i][k] * x[k];
}
