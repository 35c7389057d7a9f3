//===- OffloadAbi.h - What offloaded regions call -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of libweft_rt's C interface that runs regions on devices. The rules
// of Abi.h hold here too, and the layouts never change either. A region runs as
//
//   if (WeftRun *Run = weft_rt_offload_begin(...)) {
//     weft_rt_launch(Run, ...); ...
//     if (weft_rt_offload_end(Run)) { weft_rt_write_back(); done; }
//   }
//   the host's code;
//
// where the compiler moves the write-back as late as it can prove safe.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOADABI_H
#define WEFT_RUNTIME_OFFLOADABI_H

#include <cstdint>

extern "C" {

// NOLINTBEGIN(modernize-avoid-c-arrays, performance-enum-size): a C interface.

/// One thread of an emulated kernel.
struct WeftThread {
  int32_t ThreadId[3], BlockId[3], BlockSize[3], GridSize[3];
  int32_t WavefrontSize;
  /// The block's shared memory, aligned to 16.
  char *Shared;
};

using WeftEmulatedKernel = void (*)(const int64_t *Arguments, WeftThread *Self);

/// No block has more threads, and a block of fixed shape has just as many.
constexpr int64_t WeftBlockThreads = 256;

/// A kernel strides over its extents, so it is right on a grid of any size.
struct WeftKernel {
  /// Its symbol in every image.
  const char *Name;
  /// Null unless the module was built for the emulator.
  WeftEmulatedKernel Emulated;
  /// All zero if the runtime is to choose the shape.
  int64_t Block[3];
  int64_t SharedBytes;
  /// Nonzero if it has barriers or shuffles.
  int64_t Cooperates;
};

enum WeftImageKind : int64_t { WeftPtx, WeftCubin, WeftCodeObject };

struct WeftImage {
  int64_t Kind;
  /// As in sm_90 or gfx942.
  const char *Architecture;
  /// Followed by a zero byte, which Size does not count.
  const char *Bytes;
  int64_t Size;
};

enum WeftTargets : int64_t {
  WeftForCuda = 1,
  WeftForRocm = 2,
  WeftForEmulator = 4,
};

constexpr int64_t WeftModuleVersion = 1;

/// The kernels of one object file.
struct WeftModule {
  int64_t Version;
  /// The WeftTargets that the user asked for.
  int64_t Targets;
  const WeftImage *Images;
  int64_t ImageCount;
  const WeftKernel *Kernels;
  int64_t KernelCount;
  /// The runtime's own; null at first.
  void *State;
};

enum WeftSiteFlags : int64_t {
  /// The host's code for the region would share the work among threads.
  WeftHostUsesThreads = 1,
  /// The results do not depend on whether subnormals are flushed to zero, or
  /// the user's flags let them.
  WeftIgnoresFlushing = 2,
};

/// One offloaded region of the program.
struct WeftSite {
  WeftModule *Module;
  /// As in "multiply (gemm.c:16)".
  const char *Name;
  int64_t Flags;
  /// The runtime's own; null at first.
  void *State;
};

/// Estimates for one run of a region.
struct WeftWork {
  /// On one thread of the host.
  double HostCycles;
  double Launches;
  /// The longest chain of statements that run one after another in a thread,
  /// summed over the launches.
  double SerialSteps;
  /// Between the device's processors and its memory.
  double MemoryBytes;
  double DoubleOperations, OtherOperations;
};

enum WeftArrayFlags : int64_t {
  /// End - Begin bytes that exist on the device only, for this run.
  WeftTemporary = 1,
  /// A few bytes that are copied back at the end of the run, and not kept.
  WeftResult = 2,
  /// The region is sure to write just the box that the array describes.
  /// Otherwise it may write any of [WriteBegin, WriteEnd), and another thread
  /// may be writing the rest.
  WeftWritesBox = 4,
  /// Conditions may keep the loops from parts of [Begin, End), which then need
  /// not be mapped.
  WeftMayBeUnmapped = 8,
  /// What the run's scan finds depends on [ReadBegin, ReadEnd).
  WeftSteersScan = 16,
};

constexpr int64_t WeftBoxRank = 4;

/// The bytes of one array that a run touches. Any range may be empty, and
/// arrays may overlap.
struct WeftArray {
  int64_t Flags;
  char *Begin, *End;
  /// Holds all whose old values are needed.
  char *ReadBegin, *ReadEnd;
  char *WriteBegin, *WriteEnd;
  /// The box: ElementBytes at WriteBegin + sum(K[D] * Pitches[D]) for all
  /// K[D] < Counts[D]. Pitches are in bytes, not negative, and in any order.
  int64_t ElementBytes, Counts[WeftBoxRank], Pitches[WeftBoxRank];
  /// Set by the runtime: where Begin is on the device. Both are alike modulo
  /// 16.
  int64_t DeviceAddress;
};

/// A pass of the host over a region's index arrays, which finds the ranges of
/// its other arrays. The findings depend only on the key, and on the arrays
/// that have WeftSteersScan.
struct WeftScan {
  const int64_t *Key;
  int64_t KeyCount;
  int64_t *Findings;
  int64_t FindingCount;
  /// An estimate of what it takes.
  double Cycles;
  /// The runtime's own.
  void *State;
};

enum WeftScanAnswer : int64_t {
  /// The host must run the region, after a write-back.
  WeftScanDeclined,
  /// The findings are filled in.
  WeftScanRecalled,
  /// The host has the current values of all data, and should scan.
  WeftScanNeeded,
};

// NOLINTEND(modernize-avoid-c-arrays, performance-enum-size)

struct WeftRun;

/// Below this many host cycles, a region asks for a device only if one is
/// forced or holds data.
constexpr int64_t WeftCyclesBeforeDevice = 40000;

/// Nonzero if WEFT_DEVICE names a device.
extern int64_t weft_rt_device_is_forced;
/// Nonzero while any thread has data on a device.
extern int64_t weft_rt_holders;

/// Picks a device and starts the uploads. Null means that the host must run the
/// region, after a write-back. \p Arrays must live until the run ends.
WeftRun *weft_rt_offload_begin(WeftSite *Site, const WeftWork *Work,
                               WeftArray *Arrays, int64_t ArrayCount);

/// Returns a WeftScanAnswer. \p Guess is the work as far as it is known.
int64_t weft_rt_scan_recall(WeftSite *Site, const WeftWork *Guess,
                            WeftScan *Scan);

/// As weft_rt_offload_begin, once \p Scan has its findings.
WeftRun *weft_rt_offload_scanned(WeftSite *Site, const WeftWork *Work,
                                 WeftArray *Arrays, int64_t ArrayCount,
                                 const WeftScan *Scan);

/// The number of blocks that the device works on at once, at the least.
int64_t weft_rt_device_processors(WeftRun *Run);

/// Queues a kernel of the site's module. Its extents are in blocks if its block
/// is fixed, and else in threads; if one is not positive, nothing runs. After a
/// failure, this does nothing.
void weft_rt_launch(WeftRun *Run, int64_t Kernel, int64_t X, int64_t Y,
                    int64_t Z, const int64_t *Arguments, int64_t ArgumentCount);

/// Returns nonzero if the region has run. Its outputs are then on the device
/// until a write-back. With zero, the program's data is as it was before.
int64_t weft_rt_offload_end(WeftRun *Run);

/// Brings home all that this thread's regions have changed, and gives up what
/// the device holds for this thread.
void weft_rt_write_back();
/// The host is about to read these bytes.
void weft_rt_host_read(const void *Begin, int64_t Bytes);
/// The host is about to overwrite all of these bytes, or their life ends.
void weft_rt_host_overwrite(const void *Begin, int64_t Bytes);

void weft_rt_emulator_barrier(WeftThread *Self);
/// Returns the \p Value of the thread \p Distance lanes further on in the
/// wavefront. Past its end, the result means nothing.
int32_t weft_rt_emulator_shuffle(WeftThread *Self, int32_t Value,
                                 int32_t Distance);
}

#endif // WEFT_RUNTIME_OFFLOADABI_H
