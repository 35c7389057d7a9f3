// Products that 32-bit BLAS cannot express are declined.

// REQUIRES: cblas
// RUN: %build-with-runtime %s -lweft_rt -o %t && %t

#include "weft/Runtime/BlasAbi.h"

#include <cassert>
#include <initializer_list>

static bool isTaken(int64_t Rows, int64_t Terms, WeftMatrix A) {
  WeftGemm Product = {8, Rows, 9, Terms, 1, A, {64, 72, 8}, {64, 72, 8}};
  return weft_rt_gemm_workers(&Product, 1, 0) != 0;
}

int main() {
  constexpr int64_t Most = INT32_MAX;
  assert(isTaken(Most, 5, {64, 40, 8}) && !isTaken(Most + 1, 5, {64, 40, 8}));
  assert(isTaken(3, 5, {64, 8 * Most, 8}));
  assert(!isTaken(3, 5, {64, 8 * Most + 8, 8}));
  // Rows that overlap, repeat, descend or are out of step with the elements.
  for (int64_t Step : {32, 0, -40, 44})
    assert(!isTaken(3, 5, {64, Step, 8}) && isTaken(1, 5, {64, Step, 8}));
  assert(!isTaken(3, 5, {68, 40, 8}) && !isTaken(3, 0, {64, 40, 8}));
}
