// Normalisations, reductions, transposes and broadcasts, each in three
// spellings, and a near miss for each.
//
// WEFT-STRESS: none
// WEFT-EXPECT: region_runs >= 40 if threads
// WEFT-EXPECT: device_runs >= 176 if emulator
//
// RUN: %weft-cc -O1 -fno-math-errno -c %s -o %t/names.o -Rpass=weft \
// RUN:   -fno-caret-diagnostics --weft-stress=0 --weft-steps=privatize 2>&1 \
// RUN:   | sed 's/ .-Rpass=weft.//' | FileCheck %s

#include "../Inputs/tensors.h"

#define ROWS(name)                                                             \
  KERNEL void name(int n, int m, float *y, const float *x, const float *g,     \
                   const float *b, float *u, float *v)
#define X x[i * m + j]
#define Y y[i * m + j]

// CHECK: recognised softmax{{$}}
ROWS(softmax) {
  FOR(i, n) {
    float top = -INFINITY, sum = 0;
    FOR(j, m) if (X > top) top = X;
    FOR(j, m) {
      Y = expf(X - top);
      sum += Y;
    }
    FOR(j, m) Y /= sum;
  }
}

// CHECK-NEXT: recognised softmax{{$}}
ROWS(softmaxByReciprocal) {
  FOR(i, n) {
    float top = -1e30f, sum = 0;
    FOR(j, m) top = top < X ? X : top;
    FOR(j, m) sum = expf(X - top) + sum;
    float scale = 1 / sum;
    FOR(j, m) Y = scale * expf(X - top);
  }
}

// CHECK-NEXT: recognised softmax{{$}}
ROWS(softmaxOfColumns) {
  FOR(j, m) {
    v[j] = 0;
    FOR(i, n) v[j] += Y = expf(X);
    FOR(i, n) Y = Y / v[j];
  }
}

// The sum is not of what is divided.
// CHECK-NEXT: recognised reduction (sum), elementwise (exp, div){{$}}
ROWS(notSoftmax) {
  FOR(i, n) {
    float sum = 0;
    FOR(j, m) sum += expf(g[j] * X);
    FOR(j, m) Y = expf(X) / sum;
  }
}

// CHECK-NEXT: recognised layernorm{{$}}
ROWS(layernorm) {
  FOR(i, n) {
    float mean = 0, var = 0;
    FOR(j, m) mean += X;
    mean /= m;
    FOR(j, m) {
      float d = X - mean;
      var += d * d;
    }
    float s = 1 / sqrtf(var / m + 1e-5f);
    FOR(j, m) Y = s * (X - mean) * g[j] + b[j];
    u[i] = mean;
    v[i] = s;
  }
}

// CHECK-NEXT: recognised layernorm{{$}}
ROWS(layernormInOnePass) {
  FOR(i, n) {
    float sum = 0, squares = 0;
    FOR(j, m) {
      sum += X;
      squares += X * X;
    }
    float mean = sum * (1.0f / m), var = squares * (1.0f / m) - mean * mean;
    FOR(j, m) Y = (X - mean) / sqrtf(1e-5f + var);
  }
}

// CHECK-NEXT: recognised layernorm (root mean square){{$}}
ROWS(rmsnorm) {
  FOR(i, n) {
    u[i] = 0;
    FOR(j, m) u[i] += X * X;
    u[i] = 1 / sqrtf(u[i] / m + 1e-5f);
    FOR(j, m) Y = g[j] * (u[i] * X);
  }
}

// The spread is that of other data.
// CHECK-NEXT: recognised reduction (mean), reduction (variance), elementwise
ROWS(notLayernorm) {
  FOR(i, n) {
    float mean = 0, var = 0;
    FOR(j, m) mean += X;
    mean /= m;
    FOR(j, m) var += (g[j] - mean) * (g[j] - mean);
    FOR(j, m) Y = (X - mean) / sqrtf(var / m + 1e-5f);
  }
}

// CHECK-NEXT: recognised batchnorm (inference){{$}}
ROWS(batchnorm) {
  FOR(i, n) FOR(j, m) Y = g[j] * (X - u[j]) / sqrtf(v[j] + 1e-5f) + b[j];
}

// CHECK-NEXT: recognised batchnorm (inference){{$}}
ROWS(batchnormOfPlanes) {
  FOR(k, 3) FOR(c, n / 3) {
    float s = g[c] / sqrtf(v[c] + 1e-5f);
    int i = k * (n / 3) + c;
    FOR(j, m) Y = b[c] + (X - u[c]) * s;
  }
}

// CHECK-NEXT: recognised batchnorm (training){{$}}
ROWS(batchnormTraining) {
  FOR(c, n / 3) {
    float mean = 0, var = 0;
    FOR(k, 3) FOR(j, m) mean += x[(k * (n / 3) + c) * m + j];
    mean /= 3 * m;
    FOR(k, 3) FOR(j, m) {
      float d = x[(k * (n / 3) + c) * m + j] - mean;
      var += d * d;
    }
    var /= 3 * m;
    FOR(k, 3) FOR(j, m) {
      int i = k * (n / 3) + c;
      Y = (X - mean) / sqrtf(var + 1e-5f) * g[c] + b[c];
    }
  }
}

// CHECK-NEXT: recognised batchnorm (training){{$}}
ROWS(batchnormOfColumns) {
  FOR(j, m) {
    u[j] = v[j] = 0;
    FOR(i, n) u[j] += X;
    u[j] /= n;
    FOR(i, n) v[j] += (X - u[j]) * (X - u[j]);
    FOR(i, n) Y = (X - u[j]) / sqrtf(v[j] / n + 1e-5f);
  }
}

// Mean and variance run along different axes.
// CHECK-NEXT: recognised elementwise (sub, add, sqrt, div){{$}}
ROWS(notBatchnorm) { FOR(i, n) FOR(j, m) Y = (X - u[i]) / sqrtf(v[j] + 2); }

// CHECK-NEXT: recognised reduction (sum){{$}}
ROWS(rowSums) {
  FOR(i, n) {
    float sum = 0;
    FOR(j, m) sum += X;
    u[i] = sum;
  }
}

// CHECK-NEXT: recognised reduction (max){{$}}
ROWS(columnMaxima) { FOR(j, m) FOR(i, n) if (X > u[j]) u[j] = X; }

// CHECK-NEXT: recognised reduction (min){{$}}
ROWS(rowMinima) {
  FOR(i, n) {
    float least = INFINITY;
    FOR(j, m) least = least <= X ? least : X;
    u[i] = least;
  }
}

// CHECK-NEXT: recognised reduction (mean){{$}}
ROWS(middleMeans) {
  FOR(k, 3) FOR(j, m) {
    float sum = 0;
    FOR(i, n / 3) sum += x[(k * (n / 3) + i) * m + j];
    u[k * m + j] = sum / (n / 3);
  }
}

// CHECK-NEXT: regenerated the loops{{$}}
ROWS(notReduction) { FOR(j, m) FOR(i, n) u[j] = X - u[j]; }

// CHECK-NEXT: recognised transpose{{$}}
ROWS(transpose) { FOR(i, n) FOR(j, m) y[j * n + i] = X; }

// CHECK-NEXT: recognised transpose{{$}}
ROWS(transposeByRows) {
  FOR(j, m) {
    float *row = y + j * n;
    FOR(i, n) *row++ = X;
  }
}

// CHECK-NEXT: recognised transpose{{$}}
ROWS(channelsLast) {
  int c = n / 3;
  FOR(k, 3) FOR(i, c) FOR(j, m) y[(k * m + j) * c + i] = x[(k * c + i) * m + j];
}

// CHECK-NEXT: recognised elementwise (copy){{$}}
ROWS(notTranspose) { FOR(j, m) FOR(i, n) Y = X; }

// CHECK-NEXT: recognised broadcast{{$}}
ROWS(broadcastRow) { FOR(j, m) FOR(i, n) Y = g[j]; }

// CHECK-NEXT: recognised broadcast{{$}}
ROWS(broadcastColumn) {
  FOR(i, n) {
    float value = g[i];
    FOR(j, m) Y = value;
  }
}

// CHECK-NEXT: recognised broadcast{{$}}
ROWS(broadcastChannels) {
  FOR(k, 3) FOR(c, n / 3) FOR(j, m) y[(k * (n / 3) + c) * m + j] = g[c];
}

// CHECK-NEXT: regenerated the loops{{$}}
ROWS(notBroadcast) { FOR(j, m) FOR(i, n) Y = x[i + j]; }

int main(void) {
  static const int Sizes[][2] = {{201, 333}, {1, 7}, {0, 5}, {6, 0}};
  for (int s = 0; s < 4; s++) {
    int n = Sizes[s][0], m = Sizes[s][1], k = 3 * (n + m);
#define CASE(name)                                                             \
  BOTH(name(n, m, tensor(n *m), tensor(n *m + k), tensor(k), tensor(k),        \
            tensor(k), tensor(k)))
    CASE(softmax);
    CASE(softmaxByReciprocal);
    CASE(softmaxOfColumns);
    CASE(notSoftmax);
    CASE(layernorm);
    CASE(layernormInOnePass);
    CASE(rmsnorm);
    CASE(notLayernorm);
    CASE(batchnorm);
    CASE(batchnormOfPlanes);
    CASE(batchnormTraining);
    CASE(batchnormOfColumns);
    CASE(notBatchnorm);
    CASE(rowSums);
    CASE(columnMaxima);
    CASE(rowMinima);
    CASE(middleMeans);
    CASE(notReduction);
    CASE(transpose);
    CASE(transposeByRows);
    CASE(channelsLast);
    CASE(notTranspose);
    CASE(broadcastRow);
    CASE(broadcastColumn);
    CASE(broadcastChannels);
    CASE(notBroadcast);
  }
}
