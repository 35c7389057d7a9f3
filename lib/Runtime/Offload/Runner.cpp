//===- Runner.cpp - Runs one thread's regions on a device -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Runner.h"

#include "weft/Runtime/Offload/Choice.h"
#include "weft/Runtime/Statistics.h"

using namespace weft::rt;

int64_t weft_rt_holders = 0;

static thread_local Runner *Current = nullptr;
/// Holds Current too, for the sake of its destructor.
static pthread_key_t ExitKey;
static pthread_once_t ExitKeyOnce = PTHREAD_ONCE_INIT;

Runner *Runner::getCurrent() { return Current; }

Runner &Runner::getFor(Device &Where) {
  if (Current && &Current->getDevice() == &Where)
    return *Current;
  if (Current)
    retire(Current);
  pthread_once(&ExitKeyOnce, [] {
    if (pthread_key_create(&ExitKey, retire) != 0)
      fatal("out of thread-specific keys");
  });
  Current = create<Runner>(Where);
  pthread_setspecific(ExitKey, Current);
  return *Current;
}

void Runner::retire(void *Self) {
  auto *Retiring = static_cast<Runner *>(Self);
  if (Retiring->IsHolder)
    Retiring->writeBack();
  {
    Queue::Scope Entered(Retiring->Work);
    Retiring->Private.release();
    Retiring->Work.close();
  }
  destroy(Retiring);
  Current = nullptr;
}

void Runner::restartAfterFork() {
  weft_rt_holders = Current && Current->IsHolder;
  if (!Current || &Current->getDevice() == &Device::get(WeftForEmulator))
    return;
  Current = nullptr;
  pthread_setspecific(ExitKey, nullptr);
}

void Runner::updateHolders() {
  if (IsHolder == Resident.holdsData())
    return;
  IsHolder = !IsHolder;
  __atomic_fetch_add(&weft_rt_holders, IsHolder ? 1 : -1, __ATOMIC_RELAXED);
}

bool Runner::settle(const char *Activity) {
  if (Work.hasFailed()) {
    const char *Name = getDevice().getDriver().Name;
    const char *Reason = Work.getFailure().Message.data();
    if (!Resident.getChanges().empty())
      fatal("%s failed in %s, and results that it held are lost: %s", Name,
            Activity, Reason);
    if (weft_rt_device_is_forced)
      fatal("%s failed in %s: %s", Name, Activity, Reason);
    warnOnce("%s failed in %s, so regions run on the host from now on: %s",
             Name, Activity, Reason);
    getDevice().abandon(Work.getFailure());
    Private.release();
    Resident.clear();
    getDevice().getPool().trim();
  }
  updateHolders();
  return !Work.hasFailed();
}

bool Runner::canReadArrays() const {
  bool CanRead = true;
  for (const Access &Each : Accesses)
    if (Each.has(WeftMayBeUnmapped) && !Each.has(WeftTemporary))
      Resident.getValid().forEachGap(
          Each.Whole, [&](Range Gap) { CanRead = CanRead && isReadable(Gap); });
  return CanRead;
}

Status Runner::prepare() {
  Status Result = Private.prepare(Accesses);
  if (Result.ok())
    Result = Resident.prepare(Accesses);
  if (Result.K == Status::NoMemory) {
    Private.release();
    Resident.writeBack();
  }
  return Result;
}

bool Runner::begin(WeftSite &NewSite, const AccessList &NewAccesses) {
  Span = TraceSpan();
  Site = &NewSite;
  Accesses.clear();
  for (const Access &Each : NewAccesses)
    Accesses.append(Each);
  if (!canReadArrays())
    return false;

  Queue::Scope Entered(Work);
  Status Result = prepare();
  // The data of earlier runs may have been in the way.
  if (Result.K == Status::NoMemory && IsHolder)
    Result = prepare();
  if (!settle(Site->Name))
    return false;
  if (!Result.ok())
    reportNoMemory(*Site, getDevice(), Result);
  return Result.ok();
}

void Runner::launch(int64_t Kernel, const Shape &Extents,
                    const int64_t *Arguments, int64_t ArgumentCount) {
  if (Work.hasFailed())
    return;
  Queue::Scope Entered(Work);
  Work.launch(*Site->Module, Kernel, Extents, Arguments, ArgumentCount);
}

bool Runner::multiply(const WeftGemm &Product) {
  std::optional<GemmCall> Call = GemmCall::of(Product);
  if (!Call || Work.hasFailed())
    return false;
  Queue::Scope Entered(Work);
  return Work.multiply(*Call);
}

bool Runner::end() {
  Queue::Scope Entered(Work);
  Private.downloadResults();
  // The host can take over only if it learns of a failure now. And if nothing
  // is held, no write-back will wait for the run.
  bool HostCouldTakeOver =
      !weft_rt_device_is_forced && Resident.getChanges().empty();
  if (HostCouldTakeOver || Private.hasResults() || !Resident.holdsData())
    Work.wait();
  if (!settle(Site->Name))
    return false;

  Resident.commit(Accesses);
  Private.storeResults();
  Private.release();
  Stats.add(Total::RegionRuns);
  Stats.add(Total::DeviceRuns);
  Span.record("region", Site->Name, R"("device": "%s")",
              getDevice().getDriver().Name);
  return true;
}

void Runner::writeBack() {
  Queue::Scope Entered(Work);
  Resident.writeBack();
  settle("a write-back");
}

void Runner::bringHome(Range Host) {
  Queue::Scope Entered(Work);
  Resident.bringHome(Host);
  settle("a write-back");
}

void Runner::forget(Range Host) {
  Queue::Scope Entered(Work);
  Resident.forget(Host);
  settle("an earlier region");
}
