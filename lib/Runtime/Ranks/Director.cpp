//===- Director.cpp - Rank 0's side of the job ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Director.h"

#include "weft/Runtime/Offload/Access.h"
#include "weft/Runtime/Offload/Runner.h"
#include "weft/Runtime/Statistics.h"
#include "weft/Runtime/Trace.h"

#include <cerrno>
#include <cinttypes>
#include <sys/mman.h>
#include <unistd.h>

using namespace weft::rt;

namespace {
class JobDirector final : public Director {
public:
  JobDirector(Performer &Self, const Cluster &Job, bool IsForced)
      : Self(Self), Job(Job), IsForced(IsForced), Book(Job.Ranks) {}

  bool run(WeftRankSite &Site, const WeftRankRun &Run,
           const FloatEnvironment &Mode) override;
  bool takeOver(int64_t Cycles, int64_t InnerCycles, int64_t Runs,
                int64_t Bytes) override;
  void read(Range Bytes) override;
  void overwrite(Range Bytes) override;
  void writeBack() override;
  void stop() override;

private:
  Plan *choose(WeftRankSite &Site, const WeftRankRun &Run);
  bool isAccessible(Plan &Planned, const WeftRankRun &Run) const;
  void takeReport();

  Performer &Self;
  Cluster Job;
  bool IsForced;
  Ledger Book;
  ThreadAccount Account;
  /// A nest has been left to its regions, which will repay their transfers.
  bool HasCredit = false;
  /// Rises whenever the program may have unmapped memory.
  int64_t Epoch = 0;
};
} // namespace

void Director::writeBackDevice() {
  if (Runner *Mine = Runner::getCurrent();
      Mine && Mine->getResidency().holdsData())
    Mine->writeBack();
}

void Director::runWhole(const WeftRankSite &Site, const WeftRankRun &Run,
                        const FloatEnvironment &Mode) {
  Vector<char *> Bases;
  for (int64_t Index = 0; Index < Run.ArrayCount; ++Index)
    Bases.push(toPointer(Run.Arrays[Index].Base));
  alignas(16) std::array<int64_t, WeftScalarWords> Scalars = {};
  FloatKeeper Own;
  Mode.install();
  errno = 0;
  Site.Share(Run.Context, Bases.begin(), &Run.Whole, Scalars.data());
  Pending.Errno = (Site.Flags & WeftRanksSetErrno) != 0 ? errno : 0;
  Pending.FloatFlags |= FloatEnvironment::getFlags();
  Stats.add(Total::RegionRuns);
}

/// Null if the run is better left on rank 0.
Plan *JobDirector::choose(WeftRankSite &Site, const WeftRankRun &Run) {
  if (IsForced)
    return &Book.planRun(Site, Run);
  auto &Own = getOrCreate<SiteAccount>(Site.State);
  auto IfItPays = [&](Plan &Planned) {
    return Own.shouldOffload(Job.estimate(Site, Run, Planned), Account)
               ? &Planned
               : nullptr;
  };
  if (Plan *Old = HoldsData ? Book.recallRun(Site, Run) : nullptr)
    return IfItPays(*Old);
  if (!HoldsData && (Site.Flags & WeftRanksTakeTurns) != 0)
    return nullptr;
  Layout Cuts = Layout::listAll(Site, Run, Job.Ranks)[0];
  if (!Job.isWorthPlanning(Cuts, Book.countBytesAway()))
    return nullptr;
  if (HoldsData)
    return IfItPays(Book.planRun(Site, Run));
  Costs FromHome = Job.estimate(Cuts);
  bool IsPrepaid =
      FromHome.getSavingInPlace() > 0 && std::exchange(HasCredit, false);
  return IsPrepaid || Own.shouldOffload(FromHome, Account)
             ? &Book.planRun(Site, Run)
             : nullptr;
}

/// Unlike a store, this changes nothing. Linux before 5.14 refuses it.
static bool isWritable(Range Bytes) {
  constexpr int PopulateWrite = 23;
  int64_t Begin = Bytes.Begin & -sysconf(_SC_PAGESIZE);
  return Bytes.empty() ||
         madvise(toPointer(Begin), Bytes.End - Begin, PopulateWrite) == 0;
}

/// Whether rank 0 can send and take back what the loops might not have touched.
bool JobDirector::isAccessible(Plan &Planned, const WeftRankRun &Run) const {
  if (Planned.ProbedAt == Epoch)
    return true;
  for (int64_t Index = 0; Index < Run.ArrayCount; ++Index) {
    const WeftRankArray &Array = Run.Arrays[Index];
    if (Array.Flags == 0)
      continue;
    Range Whole = {Array.Begin, Array.End};
    Range Sent = (Planned.SentByRoot & ByteSet(Whole)).getHull();
    if ((Array.Flags & WeftWritesInDoubt) != 0
            ? !isWritable(Whole)
            : !Sent.empty() && !isReadable(Sent))
      return false;
  }
  Planned.ProbedAt = Epoch;
  return true;
}

bool JobDirector::run(WeftRankSite &Site, const WeftRankRun &Run,
                      const FloatEnvironment &Mode) {
  TraceSpan Span;
  std::optional<SiteId> Id = identifySite(Site);
  if (!Id)
    warnOnce("%s runs on rank 0 alone, as its library was loaded after the "
             "program started",
             Site.Name);
  Plan *Planned = Id ? choose(Site, Run) : nullptr;
  if (Planned && !isAccessible(*Planned, Run))
    Planned = nullptr;
  if (!Planned && (Site.Flags & WeftRanksStandInForHost) == 0)
    return false;
  writeBackDevice();
  if (!Planned) {
    writeBack();
    runWhole(Site, Run, Mode);
    return true;
  }

  Script Entry;
  Entry.put(Order::Enter);
  Entry.put(*Id);
  Entry.put(Mode);
  Entry.putList(static_cast<const char *>(Run.Context), Run.ContextBytes);
  Entry.putList(Run.Arrays, Run.ArrayCount);
  Self.direct(Entry, Planned->Scripts);
  Book.commit(*Planned);
  HoldsData = true;
  Pending.Errno = Self.getErrno();
  takeReport();
  Stats.add(Total::RegionRuns);
  Stats.add(Total::RankRuns);
  Span.record("region", Site.Name,
              R"("device": "mpi", "grid": [%)" PRId64 ", %" PRId64 ", %" PRId64
              R"(], "bytes": %)" PRId64 R"(, "bytes_from_root": %)" PRId64
              R"(, "overlapped": %s)",
              Planned->Shape[0], Planned->Shape[1], Planned->Shape[2],
              Planned->Bytes, Planned->BytesFromRoot,
              Planned->OverlapsHalos ? "true" : "false");
  return true;
}

bool JobDirector::takeOver(int64_t Cycles, int64_t InnerCycles, int64_t Runs,
                           int64_t Bytes) {
  if (IsForced)
    return true;
  Runs = std::max<int64_t>(Runs, 1);
  double Inner = Cluster::estimateWork(InnerCycles / Runs, true);
  double OnRanks = Runs * Job.estimateRun(Inner, 0, 1);
  double OnRoot = Cluster::estimateWork(Cycles, true);
  if (HoldsData)
    OnRoot += Job.estimateTransfer(2 * Book.countBytesAway());
  else
    OnRanks += Job.estimateTransfer(Bytes - (Bytes / Job.Ranks));
  HasCredit = OnRanks < OnRoot && !HoldsData;
  return OnRanks < OnRoot;
}

void JobDirector::takeReport() {
  Performer::Report Found = Self.takeReport();
  Pending.FloatFlags |= Found.FloatFlags;
  Stats.add(Total::BytesBetweenRanks, Found.ReceivedBytes);
  auto Largest = static_cast<int64_t>(Stats.get(Total::WorkerBytes));
  Stats.add(Total::WorkerBytes,
            std::max<int64_t>(Found.ResidentBytes - Largest, 0));
}

void JobDirector::read(Range Bytes) {
  Plan *Planned = Book.planRead(Bytes);
  if (!Planned)
    return;
  TraceSpan Span;
  Self.direct({}, Planned->Scripts);
  Book.commit(*Planned);
  Span.record("copy", "gather", R"("direction": "to_root", "bytes": %)" PRId64,
              Planned->Bytes);
}

void JobDirector::overwrite(Range Bytes) {
  ++Epoch;
  if (Plan *Planned = Book.planOverwrite(Bytes))
    Book.commit(*Planned);
}

void JobDirector::writeBack() {
  if (!std::exchange(HoldsData, false))
    return;
  read(AllMemory);
  Script Release;
  Release.put(Order::Release);
  Release.put(Stats.isEnabled());
  Self.direct(Release, {});
  takeReport();
  Book.reset();
  ++Epoch;
}

void JobDirector::stop() {
  Script Stop;
  Stop.put(Order::Stop);
  Self.direct(Stop, {});
}

Director *weft::rt::createDirector(Performer &Self, const Cluster &Job,
                                   bool IsForced) {
  return create<JobDirector>(Self, Job, IsForced);
}
