// Times the convolutions of ResNet-50, as seven plain loops or through oneDNN.
//
// Usage: conv_vs_onednn BATCH
// Prints a line for each layer: its shape, its GFLOP and its best seconds.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  int channels, size, filters, window, stride;
} Layer;

// Each distinct shape once.
static const Layer Layers[] = {
    {3, 224, 64, 7, 2},    {64, 56, 64, 1, 1},     {64, 56, 64, 3, 1},
    {64, 56, 256, 1, 1},   {256, 56, 64, 1, 1},    {256, 56, 128, 1, 1},
    {128, 56, 128, 3, 2},  {256, 56, 512, 1, 2},   {128, 28, 512, 1, 1},
    {512, 28, 128, 1, 1},  {128, 28, 128, 3, 1},   {512, 28, 256, 1, 1},
    {256, 28, 256, 3, 2},  {512, 28, 1024, 1, 2},  {256, 14, 1024, 1, 1},
    {1024, 14, 256, 1, 1}, {256, 14, 256, 3, 1},   {1024, 14, 512, 1, 1},
    {512, 14, 512, 3, 2},  {1024, 14, 2048, 1, 2}, {512, 7, 2048, 1, 1},
    {2048, 7, 512, 1, 1},  {512, 7, 512, 3, 1}};

typedef struct {
  int batch, channels, size, filters, window, stride, pad, outSize;
  float *in, *weights, *bias, *out;
} Problem;

#ifndef USE_ONEDNN

__attribute__((noinline)) void convolve(int N, int C, int H, int K, int R,
                                        int stride, int pad, int P,
                                        const float *in, const float *weights,
                                        const float *bias, float *out) {
  for (int n = 0; n < N; n++)
    for (int k = 0; k < K; k++)
      for (int y = 0; y < P; y++)
        for (int x = 0; x < P; x++) {
          float sum = bias[k];
          for (int c = 0; c < C; c++)
            for (int r = 0; r < R; r++)
              for (int s = 0; s < R; s++) {
                int iy = y * stride + r - pad, ix = x * stride + s - pad;
                if (iy >= 0 && iy < H && ix >= 0 && ix < H)
                  sum += in[((n * C + c) * H + iy) * H + ix] *
                         weights[((k * C + c) * R + r) * R + s];
              }
          out[((n * K + k) * P + y) * P + x] = sum;
        }
}

static void prepare(const Problem *p) { (void)p; }

static void run(const Problem *p) {
  convolve(p->batch, p->channels, p->size, p->filters, p->window, p->stride,
           p->pad, p->outSize, p->in, p->weights, p->bias, p->out);
}

#else

#include <dnnl.h>

#define CHECK(call)                                                            \
  ((call) == dnnl_success ? 0 : (fprintf(stderr, "%s\n", #call), exit(1), 0))

typedef struct {
  dnnl_primitive_t primitive;
  dnnl_exec_arg_t args[4];
  int count;
} Step;

static dnnl_engine_t Engine;
static dnnl_stream_t Stream;
// The reorders of the input and the weights, the convolution, and the reorder
// of the output. One that is not needed has no primitive.
static Step Steps[4];

// Returns the memory in oneDNN's own layout for the plain array at \p data.
static dnnl_memory_t adapt(const_dnnl_primitive_desc_t convolution,
                           dnnl_query_t what, const dnnl_dims_t dims,
                           float *data, Step *reorder) {
  dnnl_memory_desc_t plain;
  dnnl_memory_t user, own;
  CHECK(dnnl_memory_desc_init_by_tag(&plain, 4, dims, dnnl_f32, dnnl_abcd));
  CHECK(dnnl_memory_create(&user, &plain, Engine, data));
  const dnnl_memory_desc_t *best =
      dnnl_primitive_desc_query_md(convolution, what, 0);
  *reorder = (Step){0};
  if (dnnl_memory_desc_equal(best, &plain))
    return user;

  CHECK(dnnl_memory_create(&own, best, Engine, DNNL_MEMORY_ALLOCATE));
  int back = what == dnnl_query_dst_md;
  dnnl_primitive_desc_t desc;
  CHECK(dnnl_reorder_primitive_desc_create(&desc, back ? best : &plain, Engine,
                                           back ? &plain : best, Engine, NULL));
  *reorder = (Step){.args = {{DNNL_ARG_FROM, back ? own : user},
                             {DNNL_ARG_TO, back ? user : own}},
                    .count = 2};
  CHECK(dnnl_primitive_create(&reorder->primitive, desc));
  return own;
}

static void prepare(const Problem *p) {
  if (!Engine) {
    CHECK(dnnl_engine_create(&Engine, dnnl_cpu, 0));
    CHECK(dnnl_stream_create(&Stream, Engine, dnnl_stream_default_flags));
  }
  dnnl_dims_t in = {p->batch, p->channels, p->size, p->size},
              weights = {p->filters, p->channels, p->window, p->window},
              out = {p->batch, p->filters, p->outSize, p->outSize},
              bias = {p->filters}, strides = {p->stride, p->stride},
              pads = {p->pad, p->pad};
  const dnnl_dim_t *shapes[] = {in, weights, out};
  dnnl_memory_desc_t any[3], vector;
  for (int i = 0; i < 3; i++)
    CHECK(dnnl_memory_desc_init_by_tag(&any[i], 4, shapes[i], dnnl_f32,
                                       dnnl_format_tag_any));
  CHECK(dnnl_memory_desc_init_by_tag(&vector, 1, bias, dnnl_f32, dnnl_a));
  dnnl_convolution_desc_t operation;
  CHECK(dnnl_convolution_forward_desc_init(
      &operation, dnnl_forward_inference, dnnl_convolution_direct, &any[0],
      &any[1], &vector, &any[2], strides, pads, pads));
  dnnl_primitive_desc_t desc;
  CHECK(dnnl_primitive_desc_create(&desc, &operation, NULL, Engine, NULL));

  dnnl_memory_t biases;
  CHECK(dnnl_memory_create(&biases, &vector, Engine, p->bias));
  Steps[2] =
      (Step){.args = {{DNNL_ARG_SRC,
                       adapt(desc, dnnl_query_src_md, in, p->in, &Steps[0])},
                      {DNNL_ARG_WEIGHTS, adapt(desc, dnnl_query_weights_md,
                                               weights, p->weights, &Steps[1])},
                      {DNNL_ARG_DST,
                       adapt(desc, dnnl_query_dst_md, out, p->out, &Steps[3])},
                      {DNNL_ARG_BIAS, biases}},
             .count = 4};
  CHECK(dnnl_primitive_create(&Steps[2].primitive, desc));
}

static void run(const Problem *p) {
  (void)p;
  for (const Step *s = Steps; s < Steps + 4; s++)
    if (s->primitive)
      CHECK(dnnl_primitive_execute(s->primitive, Stream, s->count, s->args));
  CHECK(dnnl_stream_wait(Stream));
}

#endif

static float *filled(long count) {
  float *data = aligned_alloc(64, (count * sizeof *data + 63) / 64 * 64);
  for (long i = 0; i < count; i++)
    data[i] = (float)rand() / (float)RAND_MAX - 0.5f;
  return data;
}

// Against a sum in double precision, for a sample of the outputs.
__attribute__((optnone)) static int isRight(const Problem *p) {
  for (int sample = 0; sample < 200; sample++) {
    int n = rand() % p->batch, k = rand() % p->filters;
    int y = rand() % p->outSize, x = sample % p->outSize;
    int taps = p->window * p->window;
    double sum = p->bias[k];
    for (int t = 0; t < p->channels * taps; t++) {
      int iy = y * p->stride + t % taps / p->window - p->pad;
      int ix = x * p->stride + t % p->window - p->pad;
      if (iy >= 0 && iy < p->size && ix >= 0 && ix < p->size)
        sum +=
            (double)p->weights[k * p->channels * taps + t] *
            p->in[((n * p->channels + t / taps) * p->size + iy) * p->size + ix];
    }
    int at = ((n * p->filters + k) * p->outSize + y) * p->outSize + x;
    if (!(fabs(p->out[at] - sum) < 1e-3))
      return 0;
  }
  return 1;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv) {
  const double secondsPerLayer = 0.05;
  for (const Layer *l = Layers; l < Layers + sizeof Layers / sizeof *l; l++) {
    Problem p = {argc > 1 ? atoi(argv[1]) : 1,
                 l->channels,
                 l->size,
                 l->filters,
                 l->window,
                 l->stride,
                 l->window / 2,
                 l->size / l->stride};
    long terms = (long)p.channels * p.window * p.window;
    long outputs = (long)p.batch * p.filters * p.outSize * p.outSize;
    p.in = filled((long)p.batch * p.channels * p.size * p.size);
    p.weights = filled(p.filters * terms);
    p.bias = filled(p.filters);
    p.out = filled(outputs);
    prepare(&p);

    double best = INFINITY;
    for (double start = now(), last = start; last - start < secondsPerLayer;) {
      run(&p);
      double end = now();
      best = fmin(best, end - last);
      last = end;
    }
    if (!isRight(&p)) {
      fprintf(stderr, "wrong result in layer %td\n", l - Layers);
      return 1;
    }
    printf("%dx%dx%d->%d,%dx%d/%d %g %g\n", p.channels, p.size, p.size,
           p.filters, p.window, p.window, p.stride,
           2e-9 * (double)(terms * outputs), best);
    free(p.in), free(p.weights), free(p.bias), free(p.out);
  }
}
