// --weft-skip knows C++ functions by any end of their qualified names.

// RUN: %weft-cxx -O2 -c %s -o /dev/null -Rpass=weft -Rpass-missed=weft \
// RUN:   --weft-skip=Grid::relax,smooth,ax 2>&1 | FileCheck %s

// RUN: %clangxx -O2 -c %s -o /dev/null -fpass-plugin=%plugin \
// RUN:   -mllvm -weft-skip=skip.cpp:1 2>&1 | grep 'by its line needs -g'

#define LOOP                                                                   \
  for (int I = 0; I < N; ++I)                                                  \
  A[I] = A[I] / 3 + 1

namespace physics {
template <typename T> struct Grid {
  // CHECK-DAG: skip.cpp:[[#@LINE+1]]:{{.*}} the function has opted out
  static void relax(int N, T *A) { LOOP; }
};
} // namespace physics

namespace {
// CHECK-DAG: skip.cpp:[[#@LINE+1]]:{{.*}} the function has opted out
void smooth(int N, double *A) { LOOP; }
} // namespace

// CHECK-DAG: skip.cpp:[[#@LINE+1]]:{{.*}} loop nest optimised
void relax(int N, double *A) { LOOP; }

void (*Others[])(int, double *) = {physics::Grid<double>::relax, smooth};
