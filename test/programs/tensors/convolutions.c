// Convolutions in many spellings. Each runs on ordinary data, and on data full
// of zeros, infinities and NaNs, where a zero in place of a skipped term shows.
//
// WEFT-STRESS: 0 3
// WEFT-EXPECT: guard_failures == 0 if O3

#include "../Inputs/cases.h"

#include <math.h>

typedef struct {
  int n, c, k, h, w, r, s, stride, pad, dilation, oh, ow;
} Shape;

// Planes, with the sum in a scalar and an epilogue.
KERNEL void planar(Shape z, const double *in, const double *f,
                   const double *bias, double *out) {
  for (int n = 0; n < z.n; n++)
    for (int k = 0; k < z.k; k++)
      for (int y = 0; y < z.oh; y++)
        for (int x = 0; x < z.ow; x++) {
          double sum = bias[k];
          for (int c = 0; c < z.c; c++)
            for (int r = 0; r < z.r; r++)
              for (int s = 0; s < z.s; s++) {
                int iy = y * z.stride + r * z.dilation - z.pad;
                int ix = x * z.stride + s * z.dilation - z.pad;
                if (iy >= 0 && iy < z.h && ix >= 0 && ix < z.w)
                  sum += in[((n * z.c + c) * z.h + iy) * z.w + ix] *
                         f[((k * z.c + c) * z.r + r) * z.s + s];
              }
          out[((n * z.k + k) * z.oh + y) * z.ow + x] = 0.5 * sum;
        }
}

// Channels last. Rows of padding are skipped, and columns are read as zeros.
KERNEL void interleaved(Shape z, const double *in, const double *f,
                        const double *bias, double *out) {
  for (int n = 0; n < z.n; n++)
    for (int y = 0; y < z.oh; y++)
      for (int x = 0; x < z.ow; x++)
        for (int k = 0; k < z.k; k++) {
          double sum = bias[k];
          for (int r = 0; r < z.r; r++) {
            int iy = y * z.stride + r * z.dilation - z.pad;
            if ((unsigned)iy >= (unsigned)z.h)
              continue;
            for (int s = z.s - 1; s >= 0; s--) {
              int ix = x * z.stride + s * z.dilation - z.pad;
              for (int c = 0; c < z.c; c++) {
                double v = ix >= 0 && ix < z.w
                               ? in[((n * z.h + iy) * z.w + ix) * z.c + c]
                               : 0;
                sum += v * f[((r * z.s + s) * z.c + c) * z.k + k];
              }
            }
          }
          out[((n * z.oh + y) * z.ow + x) * z.k + k] = sum;
        }
}

// Unsigned positions wrap around in the padding, where they are not used.
KERNEL void wrapping(Shape z, const double *in, const double *f,
                     const double *bias, double *out) {
  unsigned channels = z.c, width = z.w, stride = z.stride, pad = z.pad;
  for (int k = 0; k < z.k * (z.n > 0); k++)
    for (unsigned x = 0; x < (unsigned)z.ow; x++)
      for (unsigned c = 0; c < channels; c++)
        for (unsigned s = 0; s < (unsigned)z.s; s++)
          if (x * stride + s - pad < width)
            out[k * z.ow + x] += in[c * width + (x * stride + s - pad)] *
                                 f[(k * channels + c) * z.s + s];
}

// Groups along one axis, with the outputs innermost and an affine test.
KERNEL void grouped(Shape z, const double *in, const double *f,
                    const double *bias, double *out) {
  for (int g = 0; g < z.n; g++)
    for (int k = 0; k < z.k / z.n; k++)
      for (int c = 0; c < z.c; c++)
        for (int s = 0; s < z.s; s++)
          for (int x = 0; x < z.ow; x++)
            if (x + s >= z.pad && x + s - z.pad < z.w)
              out[(g * (z.k / z.n) + k) * z.ow + x] -=
                  f[((g * (z.k / z.n) + k) * z.c + c) * z.s + s] *
                  in[(g * z.c + c) * z.w + x + s - z.pad];
}

// Three dimensions of fixed size, in bytes, scaled back to bytes afterwards.
KERNEL void quantised(const signed char in[3][6][7][9],
                      const signed char f[7][3][2][3][3],
                      signed char out[7][5][4][9]) {
  for (int k = 0; k < 7; k++)
    for (int d = 0; d < 5; d++)
      for (int y = 0; y < 4; y++)
        for (int x = 0; x < 9; x++) {
          int sum = 0;
          for (int c = 0; c < 3; c++)
            for (int q = 0; q < 2; q++)
              for (int r = 0; r < 3; r++)
                for (int s = 0; s < 3; s++) {
                  int iy = 2 * y + r - 1, ix = x + s - 1;
                  int v = 5;
                  if (iy >= 0 && iy < 7 && ix >= 0 && ix < 9)
                    v = in[c][d + q][iy][ix];
                  sum += (v - 5) * f[k][c][q][r][s];
                }
          out[k][d][y][x] = (signed char)(sum >> 9);
        }
}

SUPPORT double *awkward(size_t count, int kind) {
  static const double rare[] = {INFINITY, -INFINITY, NAN, 0x1p-1070};
  double *data = doubles(count);
  for (size_t i = 0; i < count; i++)
    if (kind == 1)
      data[i] = copysign(0, data[i] - 0.9);
    else if (kind == 2 && randomBits() % 97 == 0)
      data[i] = rare[randomBits() % 4];
  return data;
}

int main(void) {
  Shape shapes[] = {
      {2, 5, 14, 9, 11, 3, 3, 1, 1, 1},   {1, 47, 7, 13, 21, 3, 3, 2, 1, 1},
      {3, 3, 101, 15, 14, 2, 5, 1, 1, 2}, {1, 2, 13, 37, 41, 1, 1, 1, 0, 1},
      {1, 9, 40, 1, 9, 3, 3, 1, 1, 1},    {2, 0, 9, 8, 8, 3, 3, 1, 1, 1},
      {0, 4, 9, 8, 8, 3, 3, 1, 1, 1}};
  void (*kernels[])(Shape, const double *, const double *, const double *,
                    double *) = {planar, interleaved, wrapping, grouped};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
    for (int kernel = 0; kernel < 4; kernel++)
      for (int kind = 0; kind < 3; kind++) {
        Shape z = shapes[i];
        z.oh = (z.h + 2 * z.pad - z.dilation * (z.r - 1) - 1) / z.stride + 1;
        z.ow = (z.w + 2 * z.pad - z.dilation * (z.s - 1) - 1) / z.stride + 1;
        size_t inputs = z.n * z.c * z.h * z.w,
               outputs = z.n * z.k * z.oh * z.ow;
        // The output follows the input, where its padding would be.
        double *both;
        RUN(both = awkward(inputs + outputs, kind),
            kernels[kernel](z, both, awkward(z.k * z.c * z.r * z.s, kind & 2),
                            awkward(z.k, kind), both + inputs));
      }

  // One row of input uses only the middle row of taps, and the last is missing.
  Shape flat = {1, 1, 1, 1, 300, 3, 3, 1, 1, 1, 1, 300};
  RUN(planar(flat, doubles(300), doubles(6), doubles(1), doubles(300)));
  // The stride takes all but 21 positions past the input, and those have no output.
  Shape cut = {1, 4, 1, 1, 60, 1, 3, 3, 1, 1, 1, 900};
  RUN(wrapping(cut, doubles(240), doubles(12), NULL, doubles(21)));
  RUN(quantised((void *)ints(284, 1 << 30), (void *)ints(95, 1 << 30),
                (void *)ints(315, 1)));
}
