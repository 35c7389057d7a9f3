// What Polly detects, Weft lifts: each function is one nest, and one region.

// RUN: %clang -O2 -mllvm -polly -mllvm -polly-position=early \
// RUN:   -mllvm -polly-process-unprofitable -Rpass-analysis=polly-scops \
// RUN:   -c %s -o %t.o 2>&1 | grep 'SCoP begins here' | count 6
// RUN: %clang -O2 -Xclang -disable-llvm-passes -emit-llvm -c %s -o - \
// RUN:   | %opt -passes='function(sroa,simplifycfg),print<weft-regions>' \
// RUN:     -disable-output 2>&1 | FileCheck %s --implicit-check-not=region

// CHECK: fixed: region at
double in[100][100], out[100][100];
void fixed(void) {
  for (int i = 1; i < 99; i++)
    for (int j = 1; j < 99; j++)
      out[i][j] = in[i - 1][j] + in[j][i + 1];
}

// CHECK: linearised: region at
void linearised(long l, long m, long n, float *a) {
  for (long i = 0; i < l; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < n; k++)
        a[(i * m + j) * n + k] += 1;
}

// CHECK: conditions: region at
void conditions(long n, double a[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      if (i > 2 * j || i + j == n)
        a[i][j] = -a[i][j];
}

// CHECK: remainders: region at
void remainders(long n, double *restrict a, const double *b) {
  for (long i = 0; i < n; i++)
    a[i] += b[i % 4] + b[i / 2];
}

// CHECK: cases: region at
void cases(int n, double *a) {
  for (int i = 0; i < n; i++)
    switch (i % 4) {
    case 0:
      a[i] += 1;
      break;
    case 1:
      a[i] *= a[i - 1];
      break;
    }
}

// CHECK: dataDependent: region at
void dataDependent(long n, double a[n][n]) {
  for (long i = n - 1; i >= 0; i--)
    for (long j = i; j < n; j += 3)
      if (a[i][j] < 0)
        a[j][i] = 0;
}
