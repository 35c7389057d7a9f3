//===- OffloadAbi.cpp - What offloaded regions call -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/OffloadAbi.h"

#include "weft/Runtime/ErrnoKeeper.h"
#include "weft/Runtime/FloatEnvironment.h"
#include "weft/Runtime/Offload/Choice.h"
#include "weft/Runtime/Offload/Runner.h"
#include "weft/Runtime/Statistics.h"
#include "weft/Runtime/ThreadStart.h"

using namespace weft::rt;

namespace {

/// The cost model and the drivers leave no trace in the caller's thread.
struct CallerKeeper {
  ErrnoKeeper Errno;
  FloatKeeper Float;
  NoCancellation InDriver;
};

} // namespace

static Runner &getRunner(WeftRun *Run) {
  return *reinterpret_cast<Runner *>(Run);
}

/// The calling thread's runner, if that holds any data.
static Runner *getHolder() {
  if (__atomic_load_n(&weft_rt_holders, __ATOMIC_RELAXED) == 0)
    return nullptr;
  Runner *Mine = Runner::getCurrent();
  return Mine && Mine->getResidency().holdsData() ? Mine : nullptr;
}

static Range makeRange(const void *Begin, int64_t Bytes) {
  Range Host = {toAddress(Begin), 0};
  if (__builtin_add_overflow(Host.Begin, Bytes, &Host.End))
    Host.End = Bytes > 0 ? INT64_MAX : Host.Begin;
  return Host;
}

static void describe(WeftArray *Arrays, int64_t Count, AccessList &Accesses) {
  for (int64_t I = 0; I < Count; ++I)
    Accesses.append(Access(Arrays[I]));
}

static WeftRun *begin(WeftSite &Site, Device &Where,
                      const AccessList &Accesses) {
  writeBackRanks();
  Runner &Mine = Runner::getFor(Where);
  return Mine.begin(Site, Accesses) ? reinterpret_cast<WeftRun *>(&Mine)
                                    : nullptr;
}

WeftRun *weft_rt_offload_begin(WeftSite *Site, const WeftWork *Work,
                               WeftArray *Arrays, int64_t ArrayCount) {
  if (!mayOffload(*Site))
    return nullptr;
  CallerKeeper Caller;
  AccessList Accesses;
  describe(Arrays, ArrayCount, Accesses);
  Device *Where = chooseDevice(*Site, *Work, Accesses);
  return Where ? begin(*Site, *Where, Accesses) : nullptr;
}

// A scan's state is the device that it is made for, or null if it is recalled.
int64_t weft_rt_scan_recall(WeftSite *Site, const WeftWork *Guess,
                            WeftScan *Scan) {
  if (!mayOffload(*Site))
    return WeftScanDeclined;
  CallerKeeper Caller;
  Scan->State = nullptr;
  if (Runner *Mine = getHolder(); Mine && Mine->getScans().recall(*Site, *Scan))
    return WeftScanRecalled;
  Scan->State = chooseDeviceBeforeScan(*Site, *Guess, Scan->Cycles);
  if (!Scan->State)
    return WeftScanDeclined;
  writeBackRanks();
  if (Runner *Mine = getHolder())
    Mine->bringHome(Range::everything());
  Stats.add(Total::IndexScans);
  return WeftScanNeeded;
}

WeftRun *weft_rt_offload_scanned(WeftSite *Site, const WeftWork *Work,
                                 WeftArray *Arrays, int64_t ArrayCount,
                                 const WeftScan *Scan) {
  auto *Where = static_cast<Device *>(Scan->State);
  if (!Where)
    return weft_rt_offload_begin(Site, Work, Arrays, ArrayCount);
  CallerKeeper Caller;
  AccessList Accesses;
  describe(Arrays, ArrayCount, Accesses);
  WeftRun *Run = confirmDevice(*Site, *Work, Accesses, *Where)
                     ? begin(*Site, *Where, Accesses)
                     : nullptr;
  if (Runner *Mine = Run ? getHolder() : nullptr)
    Mine->getScans().keep(*Site, *Scan, Accesses);
  return Run;
}

int64_t weft_rt_device_processors(WeftRun *Run) {
  return getRunner(Run).getDevice().getFacts().Processors;
}

void weft_rt_launch(WeftRun *Run, int64_t Kernel, int64_t X, int64_t Y,
                    int64_t Z, const int64_t *Arguments,
                    int64_t ArgumentCount) {
  if (X <= 0 || Y <= 0 || Z <= 0)
    return;
  CallerKeeper Caller;
  getRunner(Run).launch(Kernel, {X, Y, Z}, Arguments, ArgumentCount);
}

int64_t weft_rt_launch_gemm(WeftRun *Run, const WeftGemm *Product) {
  CallerKeeper Caller;
  return getRunner(Run).multiply(*Product);
}

int64_t weft_rt_offload_end(WeftRun *Run) {
  CallerKeeper Caller;
  return getRunner(Run).end();
}

void weft_rt_write_back() {
  writeBackRanks();
  if (Runner *Mine = getHolder()) {
    CallerKeeper Caller;
    Mine->writeBack();
  }
}

void weft_rt_host_read(const void *Begin, int64_t Bytes) {
  Runner *Mine = getHolder();
  Range Host = makeRange(Begin, Bytes);
  readFromRanks(Host);
  if (Mine && Mine->getResidency().getChanges().overlaps(Host)) {
    CallerKeeper Caller;
    Mine->bringHome(Host);
  }
}

void weft_rt_host_overwrite(const void *Begin, int64_t Bytes) {
  Runner *Mine = getHolder();
  Range Host = makeRange(Begin, Bytes);
  overwriteOnRanks(Host);
  if (Mine && Mine->getResidency().getValid().overlaps(Host)) {
    CallerKeeper Caller;
    Mine->forget(Host);
  }
}
