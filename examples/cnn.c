// A small convolutional classifier with random weights, in plain C.
//
//   weft-cc -O3 -march=native -Rpass=weft cnn.c -lm && ./a.out [IMAGES]

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { Side = 32, Colours = 3, Narrow = 32, Wide = 64, Classes = 10 };

static float *random_floats(int count, float low, float high) {
  float *data = malloc(sizeof *data * count);
  if (!data)
    abort();
  for (int i = 0; i < count; i++)
    data[i] = low + (high - low) * (rand() % 1024) / 1024;
  return data;
}

void convolve(int images, int from, int to, int side, float *out,
              const float *in, const float *filter) {
  for (int n = 0; n < images; n++)
    for (int k = 0; k < to; k++)
      for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
          float sum = 0;
          for (int c = 0; c < from; c++)
            for (int r = 0; r < 3; r++)
              for (int s = 0; s < 3; s++) {
                int iy = y + r - 1, ix = x + s - 1;
                if (iy >= 0 && iy < side && ix >= 0 && ix < side)
                  sum += in[((n * from + c) * side + iy) * side + ix] *
                         filter[((k * from + c) * 3 + r) * 3 + s];
              }
          out[((n * to + k) * side + y) * side + x] = sum;
        }
}

void normalise(int images, int channels, int pixels, float *data,
               const float *mean, const float *variance) {
  for (int n = 0; n < images; n++)
    for (int c = 0; c < channels; c++)
      for (int p = 0; p < pixels; p++) {
        float *at = &data[(n * channels + c) * pixels + p];
        float value = (*at - mean[c]) / sqrtf(variance[c] + 1e-5f);
        *at = value > 0 ? value : 0;
      }
}

void halve(int planes, int side, float *out, const float *in) {
  for (int c = 0; c < planes; c++)
    for (int y = 0; y < side; y++)
      for (int x = 0; x < side; x++) {
        float top = -INFINITY;
        for (int r = 0; r < 2; r++)
          for (int s = 0; s < 2; s++) {
            float value = in[((c * side + y) * 2 + r) * 2 * side + 2 * x + s];
            top = value > top ? value : top;
          }
        out[(c * side + y) * side + x] = top;
      }
}

void average(int planes, int pixels, float *out, const float *in) {
  for (int c = 0; c < planes; c++) {
    float sum = 0;
    for (int p = 0; p < pixels; p++)
      sum += in[c * pixels + p];
    out[c] = sum / pixels;
  }
}

int main(int argc, char **argv) {
  int images = argc > 1 ? atoi(argv[1]) : 256;
  if (images < 1 || images > 4096)
    return fputs("give 1 to 4096 images\n", stderr), 1;
  int pixels = Side * Side, largest = images * Narrow * pixels;
  float *input = random_floats(images * Colours * pixels, 0, 1);
  float *first = random_floats(Narrow * Colours * 9, -0.3f, 0.3f);
  float *second = random_floats(Wide * Narrow * 9, -0.1f, 0.1f);
  float *mean = random_floats(Wide, -0.1f, 0.1f);
  float *variance = random_floats(Wide, 0.5f, 2);
  float *dense = random_floats(Classes * Wide, -1, 1);
  float *a = malloc(sizeof *a * largest), *b = malloc(sizeof *b * largest);
  if (!a || !b)
    abort();

  convolve(images, Colours, Narrow, Side, a, input, first);
  normalise(images, Narrow, pixels, a, mean, variance);
  halve(images * Narrow, Side / 2, b, a);
  convolve(images, Narrow, Wide, Side / 2, a, b, second);
  normalise(images, Wide, pixels / 4, a, mean, variance);
  average(images * Wide, pixels / 4, b, a);

  for (int k = 0; k < Classes; k++) {
    double score = 0;
    for (int n = 0; n < images; n++)
      for (int c = 0; c < Wide; c++)
        score += b[n * Wide + c] * dense[k * Wide + c];
    printf("class %d: %a\n", k, score / images);
  }
  return 0;
}
