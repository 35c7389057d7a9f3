// Float tensors for the tests of library nodes. A case runs twice: on ordinary
// values, and on values among which are NaNs, infinities and both zeros.

#ifndef WEFT_TEST_PROGRAMS_INPUTS_TENSORS_H
#define WEFT_TEST_PROGRAMS_INPUTS_TENSORS_H

#include "cases.h"

#include <math.h>

#define FOR(i, n) for (int i = 0; i < (n); i++)

#define BOTH(...)                                                              \
  for (IsSpecial = 0; IsSpecial < 2; ++IsSpecial)                              \
  (errno = 0, (__VA_ARGS__), unifyNaNs(), finishCase(#__VA_ARGS__))

static int IsSpecial;

/// Special values come in patches, so that some sums and maxima meet none, and
/// some meet only zeros.
SUPPORT float *tensor(size_t Count) {
  static const float Special[] = {0.0f, -0.0f, NAN, INFINITY, -INFINITY};
  float *Data = floats(Count);
  for (size_t I = 0; IsSpecial && I < Count; ++I) {
    uint64_t Bits = randomBits() >> 20;
    if (I / 500 % 4 == 1)
      Data[I] = Special[Bits % 2];
    else if (I / 500 % 4 == 2 && Bits % 40 < 5)
      Data[I] = Special[Bits % 40];
  }
  return Data;
}

/// The sign and payload of a computed NaN are unspecified.
SUPPORT void unifyNaNs(void) {
  for (int N = 0; N < ArrayCount; ++N) {
    float *Data = (float *)Arrays[N].Start;
    for (size_t I = 0; I < Arrays[N].Bytes / sizeof *Data; ++I)
      if (!Arrays[N].HoldsDoubles && isnan(Data[I]))
        Data[I] = NAN;
  }
}

#endif // WEFT_TEST_PROGRAMS_INPUTS_TENSORS_H
