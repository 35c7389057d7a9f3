//===- PartsAbi.h - Loops that run in parts -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of libweft_rt's interface for loops that scatter. The promises of
// Abi.h hold here too. Addresses are integers, so that every field has 64 bits.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_PARTSABI_H
#define WEFT_RUNTIME_PARTSABI_H

#include "weft/Runtime/Abi.h"

extern "C" {

constexpr int64_t WeftMaxFamilies = 16, WeftMaxSpans = 64;

/// What one part has touched of one family of accesses.
struct WeftWindow {
  /// The addresses [Begin, End). Where the family is folded, their private
  /// copies are Shift bytes further on.
  int64_t Begin, End, Shift;
  /// In a sample, how many updates there were.
  int64_t Updates;
  /// The runtime's own.
  int64_t Least, Most, Identity, Unused;
};

/// Runs the iterations [Begin, End), numbered from zero in source order.
/// \p Windows has one for each family.
using WeftPartTask = void (*)(void *Context, int64_t Begin, int64_t End,
                              int64_t Worker, int64_t Windows);

/// The blocks in which windows grow and are joined.
constexpr int64_t WeftJoinBytes = 64;

struct WeftFamily {
  /// Joins the copy at its second argument into the array at its first, for as
  /// many bytes as the third says, and skips each element that holds the
  /// identity. Null if the family is not folded, and has only its range noted.
  WeftRangeTask Join;
  void *Context;
  /// The address of some element, and the bits of the identity, repeated.
  int64_t Base, ElementBytes, Identity;
  /// The spans that it must not overlap, as bits.
  uint64_t Avoids;
};

// NOLINTNEXTLINE(performance-enum-size): passed as int64_t.
enum WeftPartFlags : int64_t {
  /// The cuts change the result, so they must depend on the problem alone.
  WeftFixedParts = 4,
  /// Run in parts whether or not it pays.
  WeftAlwaysInParts = 8,
  /// The parts write other memory too, so a sample afterwards means nothing.
  WeftHasOutputs = 16,
};

struct WeftParts {
  /// Sample only notes what the folded families would touch. It is null if
  /// there are none.
  WeftPartTask Sample;
  void *SampleContext;
  WeftPartTask Run;
  void *RunContext;
  int64_t Count;
  /// An estimate for 32 updates or, without a Sample, 32 iterations.
  int64_t Cycles;
  /// WeftLaunchFlags and WeftPartFlags.
  int64_t MaxWorkers, Flags;
  const WeftFamily *Families;
  int64_t FamilyCount;
  /// The runtime fills in one for each family, in front of the caller's.
  WeftSpan *Spans;
  /// A task, or the runtime, sets this byte to give up.
  char *Hit;
};

/// Runs the loop in parts and, unless there is a hit, joins their copies in
/// order. Returns whether the parts have run; if not, that is a hit too.
int64_t weft_rt_run_parts(const WeftParts *Loop);

/// Makes \p Window cover [Begin, End) if there is room, and returns whether.
int64_t weft_rt_widen(WeftWindow *Window, int64_t Begin, int64_t End);
}

#endif // WEFT_RUNTIME_PARTSABI_H
