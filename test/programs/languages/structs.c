// Sizes and pointers that the loops load from structs. The guard may load only
// what the loops would have.
//
// Five harmless calls, and one whose loop writes its own bound.
// WEFT-EXPECT: region_runs == 5 if stress
// WEFT-EXPECT: guard_failures == 1 if stress
// WEFT-EXPECT: region_runs >= 1

#include "../Inputs/cases.h"

typedef struct {
  int rows, columns;
  double *data;
} Matrix;
typedef struct {
  int count;
  int *data;
} Counts;

KERNEL void multiply(Matrix *c, const Matrix *a, const Matrix *b) {
  for (int i = 0; i < c->rows; i++)
    for (int j = 0; j < c->columns; j++)
      for (int k = 0; k < a->columns; k++)
        c->data[i * c->columns + j] +=
            a->data[i * a->columns + k] * b->data[k * b->columns + j];
}

KERNEL void halve(Counts *c) {
  for (int i = 0; i < c->count; i++)
    c->data[i] /= 2;
}

#define MATRIX(m, n) (&(Matrix){m, n, doubles((m) * (n))})

int main(void) {
  RUN(multiply(MATRIX(101, 103), MATRIX(101, 107), MATRIX(107, 103)));
  RUN(multiply(MATRIX(0, 5), NULL, NULL));
  RUN(multiply(MATRIX(5, 0), NULL, NULL));
  RUN(multiply(MATRIX(5, 5), MATRIX(5, 0), NULL));
  RUN(halve(&(Counts){1001, ints(1001, 99)}));

  Counts *inside = allocate(sizeof *inside + 64 * sizeof(int), 0);
  *inside = (Counts){2, &inside->count};
  // The address is cleared, since it differs between runs.
  RUN(halve(inside), printf("%d\n", inside->data == &inside->count),
      inside->data = NULL);
}
