// Each reason that lies in the nest itself, by its sentence and by its name.
// No other remark is given.

// RUN: %weft-cc -O2 -g %avx2 -c %s -o %t.o -Rpass=weft -Rpass-missed=weft \
// RUN:   -foptimization-record-file=%t.yaml -foptimization-record-passes=weft \
// RUN:   2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: FileCheck %s --check-prefix=NAME --implicit-check-not=Name: < %t.yaml

void elsewhere(double *);

// NAME: Name: EarlyExit
// CHECK: .c:[[@LINE+2]]:3: remark: loop nest left alone: the loop can be left early (line [[@LINE+3]]); move the break, return or check out of the loop
void earlyExit(int n, double *a) {
  for (int i = 0; i < n; i++) {
    if (a[i] < 0)
      break;
    a[i] *= 2;
  }
}

// NAME: Name: IrregularControl
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: the control flow is not loops and conditions; replace goto by structured loops
void irregular(int n, double *a) {
  for (int i = 0; i < n; i++) {
    if (a[i] < 0)
      goto second;
  first:
    a[i] *= 2;
  second:
    a[i] += 3;
    if (a[i] < 100)
      goto first;
  }
}

// NAME: Name: UnknownCall
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: the effects of calling 'elsewhere' are unknown (line [[@LINE+4]]); move the call out of the loop, or make its body visible and inlinable (in this file, or with -flto)
void unknownCall(int n, double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      elsewhere(a + i * n + j);
}

// NAME: Name: UnknownCall
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: the effects of calling a function pointer are unknown
void indirectCall(int n, double *a, double (*f)(double)) {
  for (int i = 0; i < n; i++)
    a[i] = f(a[i]);
}

// NAME: Name: VolatileOrAtomic
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: a volatile or atomic access must keep its order (line [[@LINE+3]])
void volatileAccess(int n, volatile double *a) {
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}

// NAME: Name: VolatileOrAtomic
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: a volatile or atomic access
void atomicAccess(int n, _Atomic int *a) {
  for (int i = 0; i < n; i++)
    a[i]++;
}

// NAME: Name: UnsupportedOperation
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: Weft does not model inline assembly (line [[@LINE+4]])
void assembly(int n, double *a) {
  for (int i = 0; i < n; i++) {
    a[i] *= 2;
    __asm__ volatile("" ::: "memory");
  }
}

// NAME: Name: UnknownTripCount
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: a loop's trip count is not known when the nest starts (line [[@LINE+2]]); count with a constant step up to a bound that the nest does not change
void unknownTripCount(double *a) {
  for (int i = 0; a[i] > 0; i++)
    a[i] *= 2;
}

// NAME: Name: NonAffineRead
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: the address read from 'a' is not an affine function of the counters (line [[@LINE+3]])
void gather(int n, double *a, const int *from) {
  for (int i = 0; i < n; i++)
    a[2 * i] = a[from[i]] + 1;
}

// NAME: Name: NonAffineWrite
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: the address written in 'a' is not an affine function of the counters, so iterations may collide (line [[@LINE+3]]); index one flat array by the loop counters
void scatter(int n, double *a, const int *to) {
  for (int i = 0; i < n; i++)
    a[to[i]] = i;
}

// NAME: Name: OrderedScatter
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: the floating-point sums scattered into 'a' must add their terms in order (line [[@LINE+3]]); --weft-reassociate or -ffast-math lets them run on threads
void orderedScatter(int n, double *a, const int *to) {
  for (int i = 0; i < n; i++)
    a[to[i]] += 1;
}

// NAME: Name: CostlyOverlapTest
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: testing that its indirect reads miss its output would cost too much; declare the output restrict
void lightGather(int n, double *a, const double *b, const int *from) {
  for (int i = 0; i < n; i++)
    a[i] = b[from[i]];
}

// The scatter is to blame, and not the bounds that are loaded.
// NAME: Name: NonAffineWrite
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: the address written in 'a' is not an affine
void scatterRows(int n, double *a, const int *start, const int *to) {
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      a[to[k]] = i;
}

// NAME: Name: NoOutput
// CHECK: .c:[[@LINE+3]]:3: remark: {{.*}}: it writes no array, and scalars are left to LLVM
const int *noOutput(const int *a) {
  // A search.
  while (*a != 0)
    a++;
  return a;
}

// NAME: Name: FillOrCopy
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: it only fills or copies, as LLVM does best
void copy(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    a[i] = b[i];
}

// NAME: Name: TooLittleWork
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: it does too little work to pay for a guard
void tiny(double a[3][3]) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      a[j][i] *= 2;
}

// NAME: Name: Recurrence
// CHECK: .c:[[@LINE+2]]:3: remark: {{.*}}: each iteration needs an earlier one's value of 'a' (line [[@LINE+3]])
void recurrence(int n, double *a) {
  for (int i = 1; i < n; i++)
    a[i] = 1 / a[i - 1];
}

// NAME: Name: OrderedSum
// CHECK: .c:[[@LINE+3]]:3: remark: {{.*}}: the floating-point sum in {{.*}} must add its terms in order (line [[@LINE+4]]); --weft-reassociate or -ffast-math lets it run on vectors
double orderedSum(int n, const double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}
