// Usage: kernels heat|product|sweeps N STEPS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))

KERNEL void heat(int steps, int n, double a[n][n], double b[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]) / 4;
  }
}

KERNEL void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i][j] += a[i][k] * b[k][j];
}

KERNEL void sweeps(int steps, int n, double a[n][n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      for (int j = 1; j < n; j++)
        a[i][j] += a[i][j - 1] / 8;
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] -= a[i - 1][j] / 8;
  }
}

__attribute__((annotate("weft-off"))) int main(int argc, char **argv) {
  int n = atoi(argv[2]), steps = atoi(argv[3]);
  size_t size = (size_t)n * n;
  double *a = malloc(3 * size * sizeof *a), *b = a + size, *c = b + size;
  for (size_t i = 0; i < 3 * size; i++)
    a[i] = 1.0 / (1 + i % 97);
  if (!strcmp(argv[1], "heat"))
    heat(steps, n, (void *)a, (void *)b);
  if (!strcmp(argv[1], "product"))
    product(n, (void *)c, (void *)a, (void *)b);
  if (!strcmp(argv[1], "sweeps"))
    sweeps(steps, n, (void *)a);
  double sum = 0;
  for (size_t i = 0; i < 3 * size; i++)
    sum += a[i] * (i % 13);
  printf("%a\n", sum);
}
