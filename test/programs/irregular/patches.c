// Where the loop over the patches of a grid does not run on threads, as these
// four look like too little work, each patch's own nest does.
//
// WEFT-STRESS: none
// WEFT-EXPECT: region_runs == 4 if threads

#include "../Inputs/cases.h"

struct Patch {
  double *in, *out;
  int size;
};

KERNEL void smooth(int count, const struct Patch *patches) {
  for (int p = 0; p < count; p++) {
    const double *in = patches[p].in;
    double *out = patches[p].out;
    int n = patches[p].size;
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++)
        out[j * n + i] = (in[j * n + i - 1] + in[j * n + i + 1] +
                          in[(j - 1) * n + i] + in[(j + 1) * n + i]) /
                         (4 + in[j * n + i]);
  }
}

int main(void) {
  enum { N = 400, Area = N * N };
  double *pool = doubles(8 * Area);
  struct Patch patches[] = {{pool + 5 * Area, pool + 2 * Area, N},
                            {pool, pool + 7 * Area, N},
                            {pool + 3 * Area, pool + 1 * Area, N},
                            {pool + 6 * Area, pool + 4 * Area, N}};
  RUN(smooth(4, patches));
}
