//===- Watch.cpp - WEFT_CHECK and WEFT_BISECT -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Check/Watch.h"

#include "weft/Runtime/Check/Difference.h"
#include "weft/Runtime/Environment.h"
#include "weft/Runtime/ErrnoKeeper.h"
#include "weft/Runtime/FloatEnvironment.h"
#include "weft/Runtime/Messages.h"
#include "weft/Runtime/OffloadAbi.h"
#include "weft/Runtime/Team.h"

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <new>
#include <pthread.h>
#include <unistd.h>

using namespace weft::rt;

const char weft_runtime_must_support_abi_3 = 0;
int64_t weft_rt_watches = 0;

struct WeftCheck {
  WeftRegion &Region;
  const char *Frame;
  /// The caller's, which the original loops must not change for Weft's code.
  int Errno;
  FloatEnvironment Environment = FloatEnvironment::current();
  StoreLog Log = {};
  bool IsComplete = false, IsOutOfMemory = false;
};

static bool Checks = false, IsChild = false;
/// The number of the last region that may run, or -1.
static int64_t LastRegion = -1;
static std::atomic<int64_t> Regions, Matched, Rounded, Failed, Unchecked;

void weft::rt::startWatching() {
  if (const char *Text = readVariable("WEFT_CHECK")) {
    if (std::strcmp(Text, "1") == 0)
      Checks = true;
    else if (std::strcmp(Text, "0") != 0)
      fatal("WEFT_CHECK is '%s', but must be 0 or 1", Text);
  }
  if (const char *Text = readVariable("WEFT_BISECT")) {
    char *End = nullptr;
    LastRegion = std::strcmp(Text, "all") == 0 ? INT64_MAX
                                               : std::strtoll(Text, &End, 10);
    if (LastRegion < 0 || (End && *End != '\0'))
      fatal("WEFT_BISECT is '%s', but must be a number of regions, or all",
            Text);
  }
  weft_rt_watches = Checks || LastRegion >= 0;
  if (Checks)
    pthread_atfork(nullptr, nullptr, [] {
      IsChild = true;
      Matched = Rounded = Failed = Unchecked = 0;
    });
}

bool weft::rt::finishWatching() {
  if (!Checks || (IsChild && Matched + Rounded + Failed + Unchecked == 0))
    return true;
  printMessage("weft: check: region runs: %" PRId64 " matched", Matched.load());
  for (auto [Count, Verdict] : {std::pair(Rounded.load(), "rounded otherwise"),
                                std::pair(Unchecked.load(), "went unchecked"),
                                std::pair(Failed.load(), "failed")})
    if (Count > 0)
      printMessage(", %" PRId64 " %s", Count, Verdict);
  printMessage("\n");
  return Failed == 0;
}

/// As in "multiply (gemm.c:16) on a device".
static std::array<char, 512> describe(const WeftRegion &Region) {
  constexpr std::array Places = {"", " on a device", " on ranks"};
  std::array<char, 512> Text;
  if (Region.Line > 0)
    std::snprintf(Text.data(), Text.size(), "%.250s (%.200s:%" PRId64 ")%s",
                  Region.Function, Region.File, Region.Line,
                  Places[Region.Place]);
  else
    std::snprintf(Text.data(), Text.size(), "%.450s%s", Region.Function,
                  Places[Region.Place]);
  return Text;
}

int64_t weft_rt_may_run(WeftRegion *Region) {
  if (LastRegion < 0)
    return true;
  ErrnoKeeper Errno;
  int64_t Number = __atomic_load_n(&Region->Number, __ATOMIC_RELAXED);
  if (int64_t Next = Number == 0 ? ++Regions : 0;
      Next != 0 &&
      __atomic_compare_exchange_n(&Region->Number, &Number, Next, false,
                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    Number = Next;
    printMessage("weft: bisect: region %" PRId64 " is %s: %s\n", Number,
                 Number <= LastRegion ? "on" : "off", describe(*Region).data());
  }
  return Number <= LastRegion;
}

static void giveUpForMemory(const WeftRegion &Region) {
  ++Unchecked;
  warnOnce("out of memory to check %s, so that run goes unchecked",
           describe(Region).data());
}

WeftCheck *weft_rt_check_begin(WeftRegion *Region, const void *Frame) {
  if (!Checks)
    return nullptr;
  weft_rt_write_back();
  int Caller = errno;
  ErrnoKeeper Errno;
  void *Memory = std::malloc(sizeof(WeftCheck));
  if (!Memory) {
    giveUpForMemory(*Region);
    return nullptr;
  }
  return new (Memory)
      WeftCheck{*Region, static_cast<const char *>(Frame), Caller};
}

int64_t weft_rt_check_store(WeftCheck *Check, const WeftStore *Store,
                            void *Address, int64_t Bytes, const void *Base,
                            int64_t Row) {
  auto *Target = static_cast<char *>(Address);
  if (Target > __builtin_frame_address(0) && Target < Check->Frame)
    return true;
  Check->IsOutOfMemory = !Check->Log.add(*Store, Target, Bytes,
                                         static_cast<const char *>(Base), Row);
  return !Check->IsOutOfMemory;
}

void weft_rt_check_rewind(WeftCheck *Check, int64_t IsComplete) {
  Check->Log.swap();
  Check->IsComplete = IsComplete != 0;
  Check->Environment.install();
  errno = Check->Errno;
}

static std::array<char, 256> describe(const Difference::Element &Own) {
  const WeftStore &Store = *Own.By.Store;
  std::array<char, 256> Text;
  auto Print = [&](const char *Format, auto... Values) {
    std::snprintf(Text.data(), Text.size(), Format, Values...);
    return Text;
  };
  const char *Name = *Store.Array ? Store.Array : "array";
  if ((Store.Flags & WeftIsScalar) != 0)
    return Print("%.200s", *Store.Array ? Store.Array : "a scalar");
  if (!Own.By.Base)
    return Print("%.200s at %p", Name, Own.Address);
  if (Own.By.Row >= 0)
    return Print("%.200s[%" PRId64 "][%" PRId64 "]", Name, Own.By.Row,
                 Own.index());
  return Print("%.200s[%" PRId64 "]", Name, Own.index());
}

static void report(const WeftRegion &Region, const Difference &Found,
                   bool IsAllowed) {
  const Difference::Element &First = Found.First;
  const WeftStore &Store = *First.By.Store;
  std::array<char, 64> Origin = {};
  std::array<char, 128> Remark = {};
  if (First.IsStray)
    std::strcpy(Origin.data(), ", which do not store to it");
  else if (Store.Line > 0)
    std::snprintf(Origin.data(), Origin.size(),
                  ", which store it at line %" PRId64, Store.Line);
  if (IsAllowed)
    std::snprintf(Remark.data(), Remark.size(),
                  "; the flags allow such rounding, here at most %.1e of the "
                  "largest value",
                  Found.Relative);
  else if (Region.RoundedBits != 0)
    std::strcpy(Remark.data(),
                "; that may come of the other rounding which the flags allow");
  printMessage(
      "weft: check %s: %s: %s is %s, but %s after the original loops%s; "
      "%" PRId64 " %s%s%s\n",
      IsAllowed ? "note" : "failed", describe(Region).data(),
      describe(First).data(), formatValue(Store, First.Found.data()).data(),
      formatValue(Store, First.Expected.data()).data(), Origin.data(),
      Found.Count, Found.Count == 1 ? "value differs" : "values differ",
      Remark.data(),
      Region.Line > 0 ? "" : "; compile with -g for lines and names");
}

/// A region gets at most one note and one failure.
static bool isFirstReport(WeftRegion &Region, bool IsNote) {
  int64_t Kind = IsNote ? 1 : 2;
  return (__atomic_fetch_or(&Region.WasReported, Kind, __ATOMIC_RELAXED) &
          Kind) == 0;
}

static void judge(const WeftCheck &Check) {
  weft_rt_write_back();
  FloatKeeper Float;
  FloatEnvironment::standard().install();
  Difference Found = Difference::repair(Check.Log, hasNoOtherThreads());
  if (Found.Count == 0) {
    ++Matched;
    return;
  }
  bool IsAllowed =
      Check.Region.RoundedBits != 0 && Found.AreAllReal &&
      Found.Relative * double(1ULL << uint64_t(Check.Region.RoundedBits / 2)) <=
          1;
  ++(IsAllowed ? Rounded : Failed);
  if (isFirstReport(Check.Region, IsAllowed))
    report(Check.Region, Found, IsAllowed);
}

void weft_rt_check_end(WeftCheck *Check, int64_t HasRun) {
  ErrnoKeeper Errno;
  if (HasRun != 0 && Check->IsComplete) {
    judge(*Check);
  } else if (HasRun != 0 && Check->IsOutOfMemory) {
    giveUpForMemory(Check->Region);
  } else if (HasRun != 0) {
    ++Failed;
    if (isFirstReport(Check->Region, /*IsNote=*/false))
      printMessage(
          "weft: check failed: %s: the original loops take an error exit, "
          "but Weft's code ran to the end\n",
          describe(Check->Region).data());
  }
  Check->~WeftCheck();
  std::free(Check);
}
