// A caller inlines its stages to fuse them, unless that copies many more nests
// than it joins.

// RUN: %weft-cc -O2 -c %s -o /dev/null -Rpass=weft 2>&1 | FileCheck %s --check-prefix=FEW
// RUN: %weft-cc -O2 -c %s -o /dev/null -Rpass=weft -DMANY 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MANY --implicit-check-not='in one region'
// FEW: in one region with the nest at line
// MANY-COUNT-3: loop nest optimised

void separate(void);

void twice(long N, double *restrict Y, const double *restrict X) {
  for (long I = 0; I < N; ++I)
    Y[I] = 2 * X[I];
}

void square(long N, double *restrict Y, const double *restrict X) {
  for (long I = 0; I < N; ++I)
    Y[I] = X[I] * X[I];
}

void halve(long N, double *X) {
  for (long I = 0; I < N; ++I)
    X[I] /= 2;
}

void step(long N, double *restrict A, double *restrict B, double *restrict C) {
  twice(N, B, A);
  square(N, C, B);
#ifdef MANY
  separate();
  halve(N, A);
  separate();
  halve(N, C);
#endif
}
