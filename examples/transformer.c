// One transformer block with random weights, in plain C.
//
//   weft-cc -O3 -march=native -Rpass=weft transformer.c -lm && ./a.out [TOKENS]
//
// With -ffast-math, expf and tanhf run on vectors too.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { Heads = 8, HeadSize = 64, Width = Heads * HeadSize };

static float *random_floats(int count, float scale) {
  float *data = malloc(sizeof *data * count);
  if (!data)
    abort();
  for (int i = 0; i < count; i++)
    data[i] = scale * (rand() % 1024 - 512) / 512;
  return data;
}

void layernorm(int rows, int width, float *out, const float *in,
               const float *gain) {
  for (int i = 0; i < rows; i++) {
    const float *x = in + i * width;
    float mean = 0, variance = 0;
    for (int j = 0; j < width; j++)
      mean += x[j];
    mean /= width;
    for (int j = 0; j < width; j++)
      variance += (x[j] - mean) * (x[j] - mean);
    float scale = 1 / sqrtf(variance / width + 1e-5f);
    for (int j = 0; j < width; j++)
      out[i * width + j] = (x[j] - mean) * scale * gain[j];
  }
}

void linear(int rows, int from, int to, float *out, const float *in,
            const float *weight, const float *bias) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < to; j++) {
      float sum = bias[j];
      for (int k = 0; k < from; k++)
        sum += in[i * from + k] * weight[j * from + k];
      out[i * to + j] = sum;
    }
}

void score(int tokens, float *out, const float *query, const float *key) {
  for (int h = 0; h < Heads; h++)
    for (int i = 0; i < tokens; i++)
      for (int j = 0; j < tokens; j++) {
        float sum = 0;
        for (int k = 0; k < HeadSize; k++)
          sum += query[i * Width + h * HeadSize + k] *
                 key[j * Width + h * HeadSize + k];
        out[(h * tokens + i) * tokens + j] = sum / sqrtf(HeadSize);
      }
}

void softmax(int rows, int width, float *data) {
  for (int i = 0; i < rows; i++) {
    float *x = data + i * width, top = -INFINITY, sum = 0;
    for (int j = 0; j < width; j++)
      if (x[j] > top)
        top = x[j];
    for (int j = 0; j < width; j++) {
      x[j] = expf(x[j] - top);
      sum += x[j];
    }
    for (int j = 0; j < width; j++)
      x[j] /= sum;
  }
}

void mix(int tokens, float *out, const float *weight, const float *value) {
  for (int h = 0; h < Heads; h++)
    for (int i = 0; i < tokens; i++)
      for (int k = 0; k < HeadSize; k++) {
        float sum = 0;
        for (int j = 0; j < tokens; j++)
          sum += weight[(h * tokens + i) * tokens + j] *
                 value[j * Width + h * HeadSize + k];
        out[i * Width + h * HeadSize + k] = sum;
      }
}

void gelu(int count, float *data) {
  for (int i = 0; i < count; i++) {
    float x = data[i];
    data[i] = 0.5f * x * (1 + tanhf(0.7978846f * (x + 0.044715f * x * x * x)));
  }
}

void add(int count, float *sum, const float *term) {
  for (int i = 0; i < count; i++)
    sum[i] += term[i];
}

int main(int argc, char **argv) {
  int tokens = argc > 1 ? atoi(argv[1]) : 1024;
  if (tokens < 1 || tokens > 4096)
    return fputs("give 1 to 4096 tokens\n", stderr), 1;
  int size = tokens * Width, square = Width * Width;
  float *x = random_floats(size, 1), *w = random_floats(12 * square, 0.05f);
  float *gain = random_floats(Width, 1), *bias = random_floats(4 * Width, 0.1f);
  float *t = calloc(size, sizeof *t), *wide = calloc(4 * size, sizeof *wide);
  float *scores = calloc(Heads * tokens * tokens, sizeof *scores);
  if (!t || !wide || !scores)
    abort();
  float *query = wide, *key = wide + size, *value = wide + 2 * size;

  layernorm(tokens, Width, t, x, gain);
  linear(tokens, Width, Width, query, t, w, bias);
  linear(tokens, Width, Width, key, t, w + square, bias);
  linear(tokens, Width, Width, value, t, w + 2 * square, bias);
  score(tokens, scores, query, key);
  softmax(Heads * tokens, tokens, scores);
  mix(tokens, query, scores, value);
  linear(tokens, Width, Width, t, query, w + 3 * square, bias);
  add(size, x, t);

  layernorm(tokens, Width, t, x, gain);
  linear(tokens, Width, 4 * Width, wide, t, w + 4 * square, bias);
  gelu(4 * size, wide);
  linear(tokens, 4 * Width, Width, t, wide, w + 8 * square, bias);
  add(size, x, t);

  double energy = 0;
  for (int i = 0; i < size; i++)
    energy += x[i] * x[i];
  printf("mean square %a\n", energy / size);
  return 0;
}
