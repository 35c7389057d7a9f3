// Each elementwise operation in three spellings, and a near miss. One loop
// holds all four. A remark gives each name once, so it has two if all is well.
//
// WEFT-STRESS: none
// WEFT-EXPECT: region_runs >= 20 if threads
// WEFT-EXPECT: device_runs >= 66 if emulator
//
// RUN: %weft-cc -O1 -fno-math-errno -c %s -o %t/names.o -Rpass=weft \
// RUN:   -fno-caret-diagnostics --weft-stress=0 --weft-steps=privatize 2>&1 \
// RUN:   | sed 's/ .-Rpass=weft.//' | FileCheck %s

#include "../Inputs/tensors.h"

#define ARGUMENTS int n, float s, float *restrict y0, float *restrict y1,      \
      float *restrict y2, float *restrict y3, const float *a, const float *b
#define OPERATION(name, first, second, third, miss)                            \
  KERNEL void name(ARGUMENTS) {                                                \
    FOR(i, n) {                                                                \
      float x = a[i], w = b[i], t;                                             \
      y0[i] = first;                                                           \
      x = a[n + i], w = b[n + i];                                              \
      y1[i] = second;                                                          \
      x = a[2 * n + i], w = b[2 * n + i];                                      \
      third;                                                                   \
      x = a[3 * n + i], w = b[3 * n + i];                                      \
      y3[i] = miss;                                                            \
    }                                                                          \
  }
#define Y y2[i]
#define CUBIC(x) (x + 0.044715f * x * x * x)

// clang-format off
// CHECK: recognised elementwise (abs), elementwise (neg, select){{$}}
OPERATION(absolute, fabsf(x), x < 0 ? -x : x, if (x >= 0) Y = x; else Y = -x,
          x < 0 ? -w : x)

// CHECK-NEXT: recognised elementwise (add), elementwise (sub){{$}}
OPERATION(add, x + w, s + x, t = w; t += x; Y = t, x + -w)

// CHECK-NEXT: recognised elementwise (sub), elementwise (neg){{$}}
OPERATION(subtract, x - w, -w + x, t = x; t -= s; Y = t, -x)

// CHECK-NEXT: recognised elementwise (mul), elementwise (div){{$}}
OPERATION(multiply, x * w, s * x, t = x; t *= t; Y = t, x / s)

// CHECK-NEXT: recognised elementwise (div), elementwise (rem){{$}}
OPERATION(divide, x / w, 1 / x, t = x; t /= 3; Y = t, fmodf(x, w))

// CHECK-NEXT: recognised elementwise (min), elementwise (select){{$}}
OPERATION(minimum, MIN(x, w), x >= w ? w : x, t = x; if (w < t) t = w; Y = t,
          x < w ? x : s)

// CHECK-NEXT: recognised elementwise (max), elementwise (select){{$}}
OPERATION(maximum, MAX(x, w), fmaxf(x, 0.5f), if (x < w) Y = w; else Y = x,
          x > s ? x : w)

// CHECK-NEXT: recognised elementwise (sqrt), elementwise (cbrt){{$}}
OPERATION(root, sqrtf(x), sqrt(x), t = x; Y = __builtin_sqrtf(t), cbrtf(x))

// CHECK-NEXT: recognised elementwise (pow), elementwise (hypot){{$}}
OPERATION(power, powf(x, w), pow(x, s), t = powf(s, x); Y = t, hypotf(x, w))

// CHECK-NEXT: recognised elementwise (exp), elementwise (exp2){{$}}
OPERATION(exponential, expf(x), exp(x), t = expl(x); Y = t, exp2f(x))

// CHECK-NEXT: recognised elementwise (erf), elementwise (erfc){{$}}
OPERATION(error, erff(x), erf(x), t = x; Y = erff(t), erfcf(x))

// CHECK-NEXT: recognised elementwise (tanh), elementwise (tan){{$}}
OPERATION(tangent, tanhf(x), tanh(x), t = tanhf(x); Y = t, tanf(x))

// CHECK-NEXT: recognised elementwise (relu), elementwise (select){{$}}
OPERATION(relu, x > 0 ? x : 0, x * (x > 0), Y = x; if (x < 0) Y = 0,
          x > 0.01f ? x : 0)

// CHECK-NEXT: recognised elementwise (leaky relu), elementwise (mul, select){{$}}
OPERATION(leaky, x > 0 ? x : s * x, MAX(x, x / 10),
          t = x; if (t < 0) t *= 0.01f; Y = t, x > 0 ? x : w * x)

// CHECK-NEXT: recognised elementwise (elu), elementwise (exp, select){{$}}
OPERATION(elu, x > 0 ? x : s * (expf(x) - 1), x < 0 ? expm1f(x) : x,
          if (x <= 0) Y = s * expf(x) - s; else Y = x, x > 0 ? x : expf(x))

// CHECK-NEXT: recognised elementwise (sigmoid), elementwise (exp, add, div){{$}}
OPERATION(sigmoid, 1 / (1 + expf(-x)), 0.5f * tanhf(x / 2) + 0.5f,
          t = expf(x); Y = t / (t + 1), 1 / (2 + expf(x)))

// CHECK-NEXT: recognised elementwise (hard sigmoid), elementwise (add, relu, min, div){{$}}
OPERATION(hardSigmoid, MIN(MAX(x + 3, 0), 6) * (1.0f / 6),
          x <= -3 ? 0 : x >= 3 ? 1 : x / 6 + 0.5f,
          t = s * x + 0.5f; if (t > 1) t = 1; if (t < 0) t = 0; Y = t,
          MIN(MAX(x + 3, 0), 5) / 6)

// CHECK-NEXT: recognised elementwise (gelu), elementwise (erf, add, mul, div){{$}}
OPERATION(gelu, 0.5f * x * (1 + erff(x / sqrtf(2))),
          x * erfc(-x * M_SQRT1_2) / 2,
          t = x / 2; Y = t + erff(0.70710678f * x) * t, x * (1 + erff(x)) / 2)

// CHECK-NEXT: recognised elementwise (tanh gelu), elementwise (mul, tanh, add, mul, div){{$}}
OPERATION(tanhGelu, 0.5f * x * (1 + tanhf(0.7978846f * CUBIC(x))),
          x / (1 + expf(-1.5957691f * CUBIC(x))),
          t = x * (0.0356774f * x * x + 0.797885f); Y = (tanhf(t) + 1) * x / 2,
          x * (1 + tanhf(0.7978846f * x)) / 2)

// CHECK-NEXT: recognised elementwise (cast), elementwise (copy){{$}}
OPERATION(cast, ((const int *)a)[i], ((const unsigned char *)b)[i],
          long k = ((const short *)a)[i]; Y = k, x)

// CHECK-NEXT: recognised elementwise (fill), elementwise (mul){{$}}
OPERATION(fill, 0, s, t = s * s; Y = t, i * x)

// clang-format on

int main(void) {
  static const int Sizes[] = {20011, 3, 0};
  for (int k = 0; k < 3; k++) {
    int n = Sizes[k];
#define CASE(name)                                                             \
  BOTH(name(n, 0.3f, tensor(n), tensor(n), tensor(n), tensor(n),               \
            tensor(4 * n), tensor(4 * n)))
    CASE(absolute);
    CASE(add);
    CASE(subtract);
    CASE(multiply);
    CASE(divide);
    CASE(minimum);
    CASE(maximum);
    CASE(root);
    CASE(power);
    CASE(exponential);
    CASE(error);
    CASE(tangent);
    CASE(relu);
    CASE(leaky);
    CASE(elu);
    CASE(sigmoid);
    CASE(hardSigmoid);
    CASE(gelu);
    CASE(tanhGelu);
    CASE(cast);
    CASE(fill);
  }
}
