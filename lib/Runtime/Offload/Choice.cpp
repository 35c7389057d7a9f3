//===- Choice.cpp - Where a region runs -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Choice.h"

#include "weft/Runtime/FloatEnvironment.h"
#include "weft/Runtime/Offload/Fork.h"
#include "weft/Runtime/Offload/Runner.h"
#include "weft/Runtime/Team.h"

#include <cinttypes>

using namespace weft::rt;

namespace {

struct SiteState {
  Mutex Lock;
  SiteAccount Account;
  /// The bytes that the last scan found, for each that the run accesses.
  double Sparseness = 1;
  /// The last scan has not led to a run.
  bool ScannedInVain = false;
};

/// What a run needs on the device.
struct Needs {
  const AccessList &Accesses;
  /// For arrays that are yet to be found.
  double GuessedBytes = 0, ScanCycles = 0;
};

} // namespace

int64_t weft_rt_device_is_forced = 0;

static bool IsHostOnly = false;
static Device *Forced = nullptr;

static Mutex OpeningLock;
static OpeningAccount Opening;

RankUse weft::rt::selectDevice(const char *Name) {
  // In "mpi,cuda", the second part says what each rank uses.
  bool HasRanks =
      std::strncmp(Name, "mpi", 3) == 0 && (Name[3] == '\0' || Name[3] == ',');
  const char *Own = !HasRanks ? Name : Name[3] == ',' ? Name + 4 : "auto";
  auto Is = [&](const char *Other) { return std::strcmp(Own, Other) == 0; };
  RankUse Ranks = HasRanks     ? RankUse::Always
                  : Is("auto") ? RankUse::ByCost
                               : RankUse::Never;
  IsHostOnly = Is("host");
  if (IsHostOnly || Is("auto"))
    return Ranks;
  for (WeftTargets Target : {WeftForCuda, WeftForRocm, WeftForEmulator})
    if (Is(Device::get(Target).getDriver().Name))
      Forced = &Device::get(Target);
  if (!Forced)
    fatal("WEFT_DEVICE=%s: unknown device; use auto, host, cuda, rocm, "
          "emulator or mpi",
          Name);
  if (!Forced->open())
    fatal("WEFT_DEVICE=%s: %s", Name, Forced->getProblem().Message.data());
  weft_rt_device_is_forced = 1;
  return Ranks;
}

void weft::rt::stopUsingGpus() {
  if (Forced == &Device::get(WeftForEmulator))
    return;
  IsHostOnly = true;
  weft_rt_device_is_forced = 0;
}

bool weft::rt::mayOffload(const WeftSite &Site) {
  if (IsHostOnly || isForking())
    return false;
  const WeftModule &Module = *Site.Module;
  if (Module.Version > WeftModuleVersion)
    fatal("%s has device code of version %" PRId64 ", but this libweft_rt "
          "knows only version %" PRId64 "; use the runtime of the Weft that "
          "compiled it",
          Site.Name, Module.Version, WeftModuleVersion);
  if (!Forced && (Module.Targets & (WeftForCuda | WeftForRocm)) == 0)
    return false;
  // A device rounds to nearest, never traps and keeps subnormals.
  FloatEnvironment Mode = FloatEnvironment::current();
  return Mode.roundsToNearest() && !Mode.traps() &&
         (!Mode.flushes() || (Site.Flags & WeftIgnoresFlushing) != 0);
}

static Costs estimate(const WeftSite &Site, const WeftWork &Work,
                      const Needs &Run, const Device &Where) {
  constexpr double MostBytes = 1e18;
  const Runner *Mine = Runner::getCurrent();
  bool IsThere = Mine && &Mine->getDevice() == &Where;
  Traffic Moved =
      estimateTraffic(Run.Accesses, IsThere ? &Mine->getResidency() : nullptr);
  Moved.Bytes += static_cast<int64_t>(std::min(Run.GuessedBytes, MostBytes));
  Moved.ScanCycles = Run.ScanCycles;
  return estimateCosts(
      Work, (Site.Flags & WeftHostUsesThreads) != 0 ? getMaxWorkers() : 1,
      Where.isOpen() ? Where.getFacts() : getTypicalFacts(), Moved);
}

static bool isWorthOpening(const Costs &Run) {
  ScopedLock Guard(OpeningLock);
  return Opening.shouldOpen(Run);
}

static bool isWorthRunning(WeftSite &Site, const Costs &Run) {
  Runner *Mine = Runner::getCurrent();
  ThreadAccount Fresh;
  auto &State = getOrCreate<SiteState>(Site.State);
  ScopedLock Guard(State.Lock);
  return State.Account.shouldOffload(Run, Mine ? Mine->getAccount() : Fresh);
}

static Device *chooseByCost(WeftSite &Site, const WeftWork &Work,
                            const Needs &Run) {
  WeftModule &Module = *Site.Module;
  const Status *Problem = nullptr;
  const char *Culprit = nullptr;
  for (WeftTargets Target : {WeftForCuda, WeftForRocm}) {
    if ((Module.Targets & Target) == 0)
      continue;
    Device &GPU = Device::get(Target);
    if (GPU.load() && !GPU.isOpen() && GPU.isSlowToOpen() &&
        !isWorthOpening(estimate(Site, Work, Run, GPU)))
      return nullptr;
    const Status *Found =
        GPU.open() ? GPU.getModuleProblem(Module) : &GPU.getProblem();
    if (!Found) {
      if (!isWorthRunning(Site, estimate(Site, Work, Run, GPU)))
        return nullptr;
      Found = GPU.loadModule(Module);
    }
    if (!Found)
      return &GPU;
    // The device that got furthest is the one that the user has.
    if (!Problem || Found->K > Problem->K) {
      Problem = Found;
      Culprit = GPU.getDriver().Name;
    }
  }
  warnOnce("%s runs on the host, not on %s: %s", Site.Name, Culprit,
           Problem->Message.data());
  return nullptr;
}

static Device *choose(WeftSite &Site, const WeftWork &Work, const Needs &Run) {
  if (!Forced)
    return chooseByCost(Site, Work, Run);
  if (const Status *Problem = Forced->loadModule(*Site.Module))
    fatal("WEFT_DEVICE=%s: cannot run %s: %s", Forced->getDriver().Name,
          Site.Name, Problem->Message.data());
  return Forced;
}

Device *weft::rt::chooseDevice(WeftSite &Site, const WeftWork &Work,
                               const AccessList &Accesses) {
  return choose(Site, Work, {Accesses});
}

Device *weft::rt::chooseDeviceBeforeScan(WeftSite &Site, const WeftWork &Guess,
                                         double ScanCycles) {
  auto &State = getOrCreate<SiteState>(Site.State);
  AccessList Unknown;
  Needs Run = {Unknown, Guess.MemoryBytes, ScanCycles};
  {
    ScopedLock Guard(State.Lock);
    Run.GuessedBytes *= State.Sparseness;
    if (std::exchange(State.ScannedInVain, false))
      State.Account.backOff();
  }
  Device *Where = choose(Site, Guess, Run);
  ScopedLock Guard(State.Lock);
  State.ScannedInVain = Where && !Forced;
  return Where;
}

bool weft::rt::confirmDevice(WeftSite &Site, const WeftWork &Work,
                             const AccessList &Accesses, const Device &Where) {
  if (Forced)
    return true;
  double Bytes = static_cast<double>(estimateTraffic(Accesses, nullptr).Bytes);
  double Sparseness = std::max(Bytes / std::max(Work.MemoryBytes, 1.0), 1.0);
  Costs Run = estimate(Site, Work, {Accesses}, Where);
  auto &State = getOrCreate<SiteState>(Site.State);
  ScopedLock Guard(State.Lock);
  bool IsAsGuessed =
      Run.getSavingInPlace() > 0 && Sparseness <= 2 * State.Sparseness;
  // A small run is still better here than with everything brought home.
  State.ScannedInVain = !IsAsGuessed && Run.getSaving() + Run.Eviction <= 0;
  State.Sparseness = Sparseness;
  return !State.ScannedInVain;
}

void weft::rt::reportNoMemory(WeftSite &Site, Device &Where,
                              const Status &Reason) {
  const char *Name = Where.getDriver().Name;
  if (Forced)
    fatal("WEFT_DEVICE=%s: the arrays of %s do not fit: %s", Name, Site.Name,
          Reason.Message.data());
  warnOnce("%s runs on the host, as its arrays do not fit on %s: %s", Site.Name,
           Name, Reason.Message.data());
  auto &State = getOrCreate<SiteState>(Site.State);
  ScopedLock Guard(State.Lock);
  State.Account.backOff();
}
