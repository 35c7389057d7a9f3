// A column-by-column update with counters of each usual type, and leading
// dimensions.
//
// Each type has four harmless calls, and one whose output rows run into each
// other.
// WEFT-EXPECT: region_runs == 16 if stress
// WEFT-EXPECT: guard_failures == 4 if stress
// WEFT-EXPECT: region_runs >= 4
// WEFT-STRESS: 0 1 2

#include "../Inputs/cases.h"

#define UPDATE(name, type)                                                     \
  KERNEL void name(type m, type n, double *out, type ldo, const double *in,    \
                   type ldi) {                                                 \
    for (type j = 0; j < n; j++)                                               \
      for (type i = 0; i < m; i++)                                             \
        out[i * ldo + j] = out[i * ldo + j] * 0.5 + in[i * ldi + j];           \
  }

UPDATE(withInt, int)
UPDATE(withUnsigned, unsigned)
UPDATE(withSize, size_t)
UPDATE(withLong, long)

#define CHECK(f)                                                               \
  RUN(f(301, 403, doubles(301 * 410), 410, doubles(301 * 403), 403));          \
  RUN(f(5, 3, doubles(4 * 9 + 3), 9, doubles(4 * 7 + 3), 7));                  \
  RUN(f(0, 3, NULL, 3, NULL, 3));                                              \
  RUN(f(30, 40, doubles(30 * 40), 40, doubles(40), 0));                        \
  RUN(f(30, 40, doubles(30 * 40), 39, doubles(30 * 40), 40))

int main(void) {
  CHECK(withInt);
  CHECK(withUnsigned);
  CHECK(withSize);
  CHECK(withLong);
}
