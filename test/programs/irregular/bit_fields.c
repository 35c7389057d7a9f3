// A store to 24 bits leaves the member in the fourth byte alone, in an output
// and in scratch memory.
//
// WEFT-STRESS: 0

#include "../Inputs/cases.h"

typedef struct {
  unsigned value : 24;
  unsigned char tag;
} Tagged;

KERNEL void output(int n, Tagged *restrict sums, const int *restrict length,
                   const int *restrict x) {
  for (int i = 0; i < n; i++) {
    unsigned sum = 0;
    for (int k = 0; k < length[i]; k++)
      sum += x[k];
    sums[i].value = sum;
  }
}

KERNEL void scratch(int n, int m, Tagged *row, const int *a, const int *pick,
                    int *c) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      row[j].value = a[i * m + pick[j]];
    for (int j = 0; j < m; j++) {
      int x = row[pick[j]].value * row[pick[j]].tag;
      for (int e = 0; e < m; e++)
        x = x % 1000003 * 3 + e;
      c[i * m + j] = x;
    }
  }
}

int main(void) {
  RUN(output(9000, (Tagged *)ints(9000, 1 << 30), ints(9000, 50), ints(50, 9)));
  RUN(scratch(500, 60, (Tagged *)ints(60, 1 << 30), ints(30000, 99),
              ints(60, 60), ints(30000, 2)));
}
