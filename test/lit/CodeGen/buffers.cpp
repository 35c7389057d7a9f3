// Chains of temporaries run in one pass and do without their memory, however
// they are written. Memory is counted in arrays, from the peak resident size.

// RUN: %clangxx -O2 %s -o %t.plain
// RUN: %weft-cxx -O2 --weft-target=cpu,emulator %s -o %t
// RUN: %t.plain > %t.expected 2> %t.peaks
// RUN: FileCheck %s --check-prefix=PLAIN < %t.peaks
// PLAIN: blocks: 6 arrays
// PLAIN: vectors: 6 arrays
// PLAIN: calls: 6 arrays
// PLAIN: mirrors: 6 arrays

// RUN: env WEFT_STATS=%t.json OMP_NUM_THREADS=2 %t > %t.out 2> %t.peaks
// RUN: diff %t.expected %t.out
// RUN: cat %t.peaks %t.json | FileCheck %s --check-prefix=HOST
// HOST: blocks: 0 arrays
// HOST: vectors: 0 arrays
// HOST: calls: 0 arrays
// HOST: mirrors: 2 arrays
// One run for each call, but for the one that wraps.
// HOST: "region_runs": 6,
// HOST: "guard_failures": 1,

// RUN: env WEFT_STATS=%t.json WEFT_DEVICE=emulator %t 1000 > %t.out
// RUN: %t.plain 1000 | diff - %t.out
// RUN: FileCheck %s --check-prefix=DEVICE < %t.json
// Only x goes to the device, and only y comes back.
// DEVICE:      "kernel_launches": 10,
// DEVICE-NEXT: "bytes_to_device": 16000,
// DEVICE-NEXT: "bytes_from_device": 16000,

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#define KERNEL static __attribute__((noinline))
#define SUPPORT static __attribute__((noinline, annotate("weft-off")))
#define EACH for (size_t i = 0; i < n; i++)
using Vector = std::vector<float>;

KERNEL void blocks(size_t n, const float *x, float *y) {
  float *a = new float[n], *b = new float[n], *c = new float[n];
  EACH a[i] = x[i] * 3;
  EACH b[i] = a[i] + 1;
  EACH c[i] = b[i] * a[i];
  float *d = (float *)malloc(n * sizeof *d), *e = (float *)calloc(n, sizeof *e);
  if (!d || !e)
    abort();
  EACH d[i] = c[i] > 9 ? c[i] : 0;
  EACH e[i] = d[i] - x[i];
  float *f = new float[n];
  EACH f[i] = e[i] / 7;
  EACH y[i] = f[i] + b[i];
  delete[] a, delete[] b, delete[] c, free(d), free(e), delete[] f;
}

KERNEL void vectors(size_t n, const float *x, float *y) {
  Vector a(n), b(n);
  EACH a[i] = x[i] * 3;
  EACH b[i] = a[i] + 1;
  Vector c(n);
  for (size_t i = 0; i < c.size(); i++)
    c[i] = b[i] * a[i];
  Vector d(c.size(), 0);
  EACH d[i] = std::max(c[i], 9.f);
  Vector e(n), f(n);
  EACH e[i] = d[i] - x[i];
  EACH f[i] = e[i] / 7;
  EACH y[i] = f[i] + b[i];
}

static Vector scaled(size_t n, const float *x, float by) {
  Vector y(n);
  EACH y[i] = x[i] * by;
  return y;
}
static void add(size_t n, const float *a, const float *b, float *y) {
  EACH y[i] = a[i] + b[i];
}
KERNEL void calls(size_t n, const float *x, float *y) {
  Vector a = scaled(n, x, 3), b = scaled(n, a.data(), 0.1f), c(n), d(n), e(n);
  add(n, a.data(), b.data(), c.data());
  std::transform(c.begin(), c.end(), d.begin(), [](float v) { return v * v; });
  add(n, d.data(), x, e.data());
  Vector f = scaled(n, e.data(), 7);
  add(n, f.data(), x, y);
}

// These do not fuse, so two are alive at a time.
KERNEL void mirrors(size_t n, const float *x, float *y) {
  Vector a(n), b(n), c(n), d(n), e(n), f(n);
  EACH a[i] = x[i] + x[n - 1 - i] / 2;
  EACH b[i] = a[i] + a[n - 1 - i] / 2;
  EACH c[i] = b[i] + b[n - 1 - i] / 2;
  EACH d[i] = c[i] + c[n - 1 - i] / 2;
  EACH e[i] = d[i] + d[n - 1 - i] / 2;
  EACH f[i] = e[i] + e[n - 1 - i] / 2;
  EACH y[i] = f[i] + f[n - 1 - i] / 2;
}

// The zeros matter here.
KERNEL void sums(size_t n, const float *x, float *y) {
  Vector a(n + 1), b(n);
  EACH a[i] = x[i] * 3;
  EACH b[i] += a[i + 1];
  EACH y[i] = b[i] + 1;
}

// And here, where the index wraps and the original loops run.
KERNEL void wraps(size_t n, const float *x, float *y, unsigned char from) {
  Vector a(n + 256);
  EACH a[(unsigned char)(i + from)] = x[i] * 3;
  EACH y[i] = a[i + from] + 1;
}

// The caller sees y when the second constructor throws.
KERNEL void throws(size_t n, const float *x, float *y, size_t more) {
  Vector a(n);
  EACH y[i] = a[i] = x[i] * 3;
  Vector b(more);
  EACH b[i] = a[i] + 1;
  EACH y[i] = b[i] * 2;
}

SUPPORT long kilobytes(const char *Field) {
  std::ifstream Status("/proc/self/status");
  long Value = 0;
  for (std::string Word; Status >> Word && Word != Field;)
    continue;
  Status >> Value;
  return Value;
}

template <typename Kernel>
SUPPORT void run(const char *Name, size_t n, Kernel K) {
  float *x = new float[n], *y = new float[n];
  EACH x[i] = y[i] = float(i % 1021) / 100;
  std::ofstream("/proc/self/clear_refs") << 5;
  long Before = kilobytes("VmHWM:");
  try {
    K(n, x, y);
  } catch (const std::length_error &) {
    puts("too long");
  }
  fprintf(stderr, "%s: %.0f arrays\n", Name,
          (kilobytes("VmHWM:") - Before) * 1024. / (n * sizeof(float)));
  double Hash = 0;
  EACH Hash += y[i] * double(i % 7 + 1);
  printf("%s: %a\n", Name, Hash);
  delete[] x, delete[] y;
}

int main(int Count, char **Arguments) {
  // At this size, glibc maps each array afresh.
  size_t n = Count > 1 ? atol(Arguments[1]) : 9 << 20;
  run("blocks", n, blocks);
  run("vectors", n, vectors);
  run("calls", n, calls);
  run("mirrors", n, mirrors);
  if (Count > 1)
    return 0;
  n = 100003;
  run("sums", n, sums);
  run("wraps", n, [](size_t n, float *x, float *y) { wraps(n, x, y, n % 7); });
  run("throws", n, [](size_t n, float *x, float *y) { throws(n, x, y, -n); });
}
