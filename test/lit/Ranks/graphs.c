// What the remarks and the dumps say of ranks. This needs no MPI.
//
// RUN: rm -rf %t && %mpi-cc -g -c %s -o /dev/null --weft-dump-graph=%t \
// RUN:   -Rpass=weft -Rpass-missed=weft -fno-caret-diagnostics 2>&1 \
// RUN:   | grep -E 'distributed:|rank 0' | FileCheck %s
// RUN: cat %t/*.product.1.txt %t/*.heat.3.txt %t/*.total.1.txt \
// RUN:   | FileCheck %s --check-prefix=TEXT
// RUN: FileCheck %s --check-prefix=JSON < %t/graphs.c.total.1.json
// RUN: FileCheck %s --check-prefix=DOT < %t/graphs.c.total.1.dot
// RUN: %mpi-cc -g -c %s -o /dev/null --weft-reassociate -Rpass=weft \
// RUN:   -Rpass-missed=weft -fno-caret-diagnostics 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FREE

// CHECK: :[[@LINE+15]]:3: remark: loop nest distributed: loop 'i' by loop 'j'; scatters 'a', 'b', 'c'; broadcasts 'a', 'b'; gathers 'c'; on each rank: packed the contraction
// FREE: :[[@LINE+14]]:3: remark: loop nest distributed
// TEXT:      axis from p{{[0-9]+}} below p{{[0-9]+}} block
// TEXT-NEXT: axis from
// TEXT-NEXT: mapped a [partition, broadcast]
// TEXT-NEXT: mapped b [broadcast, partition]
// TEXT-NEXT: mapped c [partition, partition]
// TEXT-NEXT: scatter a
// TEXT:      broadcast b
// TEXT-NEXT: ranks map
// TEXT-NEXT:   contraction
// TEXT:      gather c
void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // The order of a product's terms is kept even where it is free.

  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK-NEXT: :[[@LINE+6]]:5: remark: loop nest distributed: loop 'i'; scatters 'a'; exchanges the halos of 'a'; gathers 'b'
// CHECK-NEXT: :[[@LINE+7]]:5: remark: loop nest distributed
// TEXT: mapped a [partition halo 2]
// TEXT: exchange a
void heat(int steps, int n, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 2; i < n - 2; i++)
      b[i] = a[i - 2] + a[i + 2];
    for (int i = 2; i < n - 2; i++)
      a[i] = b[i] / 2;
  }
}

// CHECK-NEXT: :[[@LINE+13]]:3: remark: loop nest distributed: loop 'i'; scatters 'a'; reduces a scalar
// TEXT: mapped sum{{.*}} [replicate]
// TEXT: ranks reduce
// TEXT: {{^}}  reduce sum
// JSON:      "ranks": {
// JSON:        "replicate"
// JSON:        "cyclic": false
// JSON:        "kind": "scatter"
// JSON:        "kind": "reduce"
// DOT-DAG: [shape=trapezium, label=scatter]
// DOT-DAG: [shape=trapezium, label=reduce]
long total(int n, const int *a) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

// CHECK-NEXT: :[[@LINE+4]]:3: remark: loop nest distributed: loop 'i', one rank after another; scatters 'a'; passes on a scalar
// FREE: :[[@LINE+3]]:3: remark: loop nest stays on rank 0: the order of the floating-point sum in a scalar would depend on the number of ranks
double ordered(int n, const double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

// CHECK-NEXT: :[[@LINE+2]]:3: remark: loop nest distributed: loop 'i' (cyclic) by loop 'j' (cyclic)
void triangle(int n, double a[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i][j] /= 3;
}

// CHECK-NEXT: :[[@LINE+2]]:3: remark: loop nest stays on rank 0: which elements of 'out' it touches depends on the data
void masked(int n, double *out, const double *a) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0)
      out[i] = a[i];
}

// CHECK-NEXT: :[[@LINE+2]]:3: remark: loop nest stays on rank 0: the elements that it touches are not known beforehand
void gather(int n, double *restrict out, const double *a, const int *k) {
  for (int i = 0; i < n; i++)
    out[i] = a[k[i]];
}

// CHECK-NEXT: :[[@LINE+2]]:3: remark: loop nest stays on rank 0: the rows of 'a' are reached through a table of pointers
void table(int n, double **a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] /= 3;
}

// CHECK-NEXT: :[[@LINE+3]]:3: remark: loop nest stays on rank 0: it computes with the address of a global
extern double Global;
void addresses(int n, double **out) {
  for (int i = 0; i < n; i++)
    out[i] = &Global;
}

// CHECK-NEXT: :[[@LINE+3]]:3: remark: loop nest stays on rank 0: each iteration needs an earlier one's value of 'a'
// CHECK-NEXT: :[[@LINE+3]]:5: remark: loop nest stays on rank 0: the other work of the loop around it stays there too
void relax(int steps, int n, double *a) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      a[i] = (a[i - 1] + a[i + 1]) / 2;
}

// CHECK-NEXT: :[[@LINE+2]]:3: remark: loop nest stays on rank 0: the elements that it writes in 'a' are not evenly spaced
void rotate(int n, double *a) {
  for (int i = 0; i < n; i++)
    a[(i + 1) % n] = i;
}
