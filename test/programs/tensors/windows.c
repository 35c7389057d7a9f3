// Pooling, and the convolutions that are no matrix product, each in three
// spellings; the traits of other convolutions; and near misses.
//
// WEFT-STRESS: none
// WEFT-EXPECT: region_runs >= 24 if threads
// WEFT-EXPECT: device_runs >= 100 if emulator
//
// RUN: %weft-cc -O1 -fno-math-errno -c %s -o %t/names.o -Rpass=weft \
// RUN:   -fno-caret-diagnostics --weft-stress=0 --weft-steps=privatize 2>&1 \
// RUN:   | sed 's/ .-Rpass=weft.//' | FileCheck %s

#include "../Inputs/tensors.h"

typedef struct {
  int c, h, w, k, stride, pad, oh, ow;
} Shape;

#define WINDOW(name)                                                           \
  KERNEL void name(Shape z, float *out, const float *in, const float *f)
#define PLANES FOR(c, z.c) FOR(y, z.oh) FOR(x, z.ow)
#define PIXELS FOR(y, z.oh) FOR(x, z.ow) FOR(c, z.c)
#define TAPS FOR(r, z.k) FOR(s, z.k)
#define IY (y * z.stride + r - z.pad)
#define IX (x * z.stride + s - z.pad)
#define INSIDE (IY >= 0 && IY < z.h && IX >= 0 && IX < z.w)
#define FIRST(y, x) in[(c * z.h + (y)) * z.w + (x)]
#define LAST(y, x) in[((y) * z.w + (x)) * z.c + c]
#define OUT_FIRST out[(c * z.oh + y) * z.ow + x]
#define OUT_LAST out[(y * z.ow + x) * z.c + c]

// CHECK: recognised max pooling (2-D, strided, padded, channels first){{$}}
WINDOW(maxPool) {
  PLANES {
    float top = -INFINITY;
    TAPS if (INSIDE && FIRST(IY, IX) > top) top = FIRST(IY, IX);
    OUT_FIRST = top;
  }
}

// CHECK-NEXT: recognised max pooling (2-D, strided, padded, channels last){{$}}
WINDOW(maxPoolOfPixels) {
  PIXELS {
    float top = -1e30f;
    TAPS {
      float value = INSIDE ? LAST(IY, IX) : -1e30f;
      top = value > top ? value : top;
    }
    OUT_LAST = top;
  }
}

// CHECK-NEXT: recognised max pooling (2-D, stride 2, channels first){{$}}
WINDOW(maxPoolInPlace) {
  FOR(c, z.c) FOR(y, z.h / 2) FOR(x, z.w / 2) {
    float *top = &out[(c * (z.h / 2) + y) * (z.w / 2) + x];
    *top = FIRST(2 * y, 2 * x);
    FOR(r, 2) FOR(s, 2) *top = MAX(*top, FIRST(2 * y + r, 2 * x + s));
  }
}

// CHECK-NEXT: recognised average pooling (2-D, strided, padded, channels first){{$}}
WINDOW(averagePool) {
  PLANES {
    float sum = 0;
    int count = 0;
    TAPS if (INSIDE) {
      sum += FIRST(IY, IX);
      count++;
    }
    OUT_FIRST = sum / count;
  }
}

// CHECK-NEXT: recognised average pooling (2-D, strided, padded, channels last){{$}}
WINDOW(averagePoolOfPixels) {
  PIXELS {
    float sum = 0;
    TAPS {
      if (!INSIDE)
        continue;
      sum = LAST(IY, IX) + sum;
    }
    OUT_LAST = sum * (1.0f / (z.k * z.k));
  }
}

// CHECK-NEXT: recognised average pooling (2-D, stride 2, channels first){{$}}
WINDOW(averagePoolOfFour) {
  FOR(c, z.c) FOR(y, z.h / 2) FOR(x, z.w / 2) {
    float sum = 0;
    FOR(r, 2) FOR(s, 2) sum += FIRST(2 * y + r, 2 * x + s);
    out[(c * (z.h / 2) + y) * (z.w / 2) + x] = 0.25f * sum;
  }
}

// What is kept is not what is compared.
// CHECK-NEXT: regenerated the loops{{$}}
WINDOW(notMaxPool) {
  FOR(c, z.c) FOR(y, z.h - 1) FOR(x, z.w) {
    float top = 0;
    FOR(r, 2) top = FIRST(y + r, x) > top ? f[r] : top;
    out[(c * z.h + y) * z.w + x] = top;
  }
}

// CHECK-NEXT: recognised sum pooling (1-D, channels first), elementwise (mul){{$}}
WINDOW(notAveragePool) {
  FOR(c, z.c) FOR(x, z.h * z.w - 3) {
    float sum = 0;
    FOR(s, 3) sum += FIRST(0, x + s);
    out[c * z.h * z.w + x] = 0.25f * sum;
  }
}

// CHECK-NEXT: recognised convolution (2-D, strided, padded, depthwise, channels first){{$}}
WINDOW(depthwise) {
  PLANES {
    float sum = 0;
    TAPS if (INSIDE) sum += FIRST(IY, IX) * f[(c * z.k + r) * z.k + s];
    OUT_FIRST = sum;
  }
}

// CHECK-NEXT: recognised convolution (2-D, strided, padded, depthwise, channels last, with bias), elementwise (relu){{$}}
WINDOW(depthwiseOfPixels) {
  PIXELS {
    float sum = f[c];
    TAPS sum += f[(r * z.k + s) * z.c + c] * (INSIDE ? LAST(IY, IX) : 0);
    OUT_LAST = sum > 0 ? sum : 0;
  }
}

// CHECK-NEXT: recognised convolution (2-D, padded, depthwise, channels first){{$}}
WINDOW(depthwiseThreeByThree) {
  FOR(c, z.c) FOR(y, z.h) FOR(x, z.w) {
    float sum = 0;
    for (int r = -1; r <= 1; r++)
      for (int s = -1; s <= 1; s++)
        if (y + r >= 0 && y + r < z.h && x + s >= 0 && x + s < z.w)
          sum += FIRST(y + r, x + s) * f[c * 9 + r * 3 + s + 4];
    out[(c * z.h + y) * z.w + x] = sum;
  }
}

// CHECK-NEXT: recognised convolution (1-D, dilation 2, grouped, channels first){{$}}
WINDOW(groups) {
  int n = z.h * z.w;
  FOR(g, z.c / 4) FOR(k, 4) FOR(c, 4) FOR(s, 3) FOR(x, n - 4) {
    out[(g * 4 + k) * n + x] +=
        f[((g * 4 + k) * 4 + c) * 3 + s] * in[(g * 4 + c) * n + x + 2 * s];
  }
}

// CHECK-NEXT: recognised convolution (3-D){{$}}
WINDOW(volume) {
  FOR(c, z.c - 1) FOR(y, z.h - 1) FOR(x, z.w - 1) FOR(q, 2) FOR(r, 2) FOR(s, 2) {
    OUT_FIRST += in[((c + q) * z.h + y + r) * z.w + x + s] * f[q * 4 + r * 2 + s];
  }
}

// Each output has weights of its own.
// CHECK-NEXT: recognised dot (float, batched){{$}}
WINDOW(notConvolution) {
  FOR(x, z.c * z.h * z.w / 3 - 2) FOR(s, 3) out[x] += in[x + s] * f[x * 3 + s];
}

int main(void) {
  static const Shape Shapes[] = {{21, 37, 43, 3, 2, 1, 19, 22},
                                 {21, 37, 43, 3, 1, 1, 37, 43},
                                 {3, 5, 4, 5, 3, 2, 2, 2},
                                 {9, 7, 7, 0, 1, 0, 7, 7},
                                 {0, 0, 0, 3, 1, 1, 0, 0}};
  for (int s = 0; s < 5; s++) {
    Shape z = Shapes[s];
    int n = z.c * z.h * z.w;
#define CASE(name) BOTH(name(z, tensor(n), tensor(n), tensor(n + 99)))
    CASE(maxPool);
    CASE(maxPoolOfPixels);
    CASE(maxPoolInPlace);
    CASE(averagePool);
    CASE(averagePoolOfPixels);
    CASE(averagePoolOfFour);
    CASE(notMaxPool);
    CASE(notAveragePool);
    CASE(depthwise);
    CASE(depthwiseOfPixels);
    CASE(depthwiseThreeByThree);
    CASE(groups);
    CASE(volume);
    CASE(notConvolution);
  }
}
