//===- WatchAbi.h - The ABI of WEFT_CHECK and WEFT_BISECT -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// While weft_rt_watches is set, a region whose guard holds does this:
//
//   if (!weft_rt_may_run(region))
//     return false;
//   if ((check = weft_rt_check_begin(region, frame))) {
//     the original loops, with weft_rt_check_store() before each store;
//     weft_rt_check_rewind(check, whether they came to their end);
//   }
//   ran = Weft's code;
//   if (check)
//     weft_rt_check_end(check, ran);
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_WATCHABI_H
#define WEFT_RUNTIME_WATCHABI_H

#include <cstdint>

extern "C" {

// NOLINTNEXTLINE(performance-enum-size): stored as int64_t.
enum WeftPlace : int64_t { WeftOnHost, WeftOnDevice, WeftOnRanks };

/// One version of a region's code.
struct WeftRegion {
  /// The address of the newest weft_runtime_must_support_abi_N that the
  /// compiler knew.
  const void *Abi;
  /// File is empty, and Line 0, without debug information.
  const char *Function, *File;
  int64_t Line;
  WeftPlace Place;
  /// If the user's flags allow other rounding than the original's, the bits of
  /// the shortest mantissa in the loops; otherwise 0.
  int64_t RoundedBits;
  /// The runtime's own; zero at first.
  int64_t Number, WasReported;
};

// NOLINTNEXTLINE(performance-enum-size): stored as int64_t.
enum WeftElement : int64_t { WeftBits, WeftFloat, WeftDouble, WeftLongDouble };

// NOLINTNEXTLINE(performance-enum-size): stored as int64_t.
enum WeftStoreFlags : int64_t {
  /// Nothing reads the array after the loops, and Weft's code does without it.
  WeftIsDead = 1,
  /// The base is the same throughout, so all between two stores is one array.
  WeftHasFixedBase = 2,
  /// It is a variable that the code after the loops uses.
  WeftIsScalar = 4,
};

/// One store of the original loops.
struct WeftStore {
  /// Empty if the name is not known.
  const char *Array;
  /// Stores to one array have the same number.
  int64_t ArrayNumber;
  int64_t Line;
  WeftElement Element;
  int64_t ElementBytes, Flags;
};

struct WeftCheck;

/// A runtime that is too old for an object lacks the symbol of this form that
/// the object names, so the linker's or the loader's error says what is wrong.
extern const char weft_runtime_must_support_abi_3;

extern int64_t weft_rt_watches;

/// False if WEFT_BISECT has switched the region off.
int64_t weft_rt_may_run(WeftRegion *Region);

/// Null if the run is not to be checked. The stack below \p Frame holds only
/// the loops' own variables.
WeftCheck *weft_rt_check_begin(WeftRegion *Region, const void *Frame);
/// \p Base is the start of the array or the row, or null. \p Row is its place
/// in a table of pointers, or -1. If this returns false, the store could not be
/// undone, and must not happen.
int64_t weft_rt_check_store(WeftCheck *Check, const WeftStore *Store,
                            void *Address, int64_t Bytes, const void *Base,
                            int64_t Row);
/// Keeps what the stores have left, and undoes them.
void weft_rt_check_rewind(WeftCheck *Check, int64_t IsComplete);
/// If \p HasRun, reports any difference, and leaves the original's results.
void weft_rt_check_end(WeftCheck *Check, int64_t HasRun);
}

#endif // WEFT_RUNTIME_WATCHABI_H
