// The kernels of fortran_vs_c.F90, in C.

void update(int n, double *c, const double *a, const double *b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      c[j * n + i] = 0.5 * c[j * n + i] + a[j * n + i] * b[j * n + i];
}

void stencil(int n, double *c, const double *a, const double *b) {
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++)
      c[j * n + i] = b[j * n + i] +
                     0.25 * (a[j * n + i - 1] + a[j * n + i + 1] +
                             a[(j - 1) * n + i] + a[(j + 1) * n + i]);
}

void product(int n, double *c, const double *a, const double *b) {
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++)
        c[j * n + i] += a[k * n + i] * b[j * n + k];
}
