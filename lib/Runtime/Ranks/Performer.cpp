//===- Performer.cpp - Carries scripts out --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Performer.h"

#include <cerrno>
#include <ctime>
#include <sched.h>

using namespace weft::rt;

// In nanoseconds.
static constexpr int64_t BusySpin = 20'000, PoliteSpin = 2'000'000;
static constexpr int64_t SpinPerByte = 10;
static constexpr int64_t LongestNap = 2'000'000, Burst = 200'000;

static int64_t getNanoseconds() {
  timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (Now.tv_sec * 1'000'000'000) + Now.tv_nsec;
}

/// MPI's own waits spin. This one soon sleeps between its polls, for a small
/// part of the time that it has waited. Data moves only while MPI is polled, so
/// it stays awake for longer if \p Bytes are on their way.
template <typename Test> static void pollUntil(Test IsDone, int64_t Bytes) {
  constexpr int PollsAfterNap = 4;
  if (IsDone())
    return;
  int64_t Start = getNanoseconds();
  int64_t AwakeUntil = Start + PoliteSpin + (SpinPerByte * Bytes);
  for (int Polls = 1; !IsDone(); ++Polls) {
    int64_t Now = getNanoseconds();
    if (Now < AwakeUntil || Polls < PollsAfterNap) {
      if (Now - Start > BusySpin)
        sched_yield();
      Polls = std::min(Polls, PollsAfterNap);
      continue;
    }
    timespec Nap = {0, std::min((Now - Start) / 16, LongestNap)};
    nanosleep(&Nap, nullptr);
    AwakeUntil = getNanoseconds() + std::min(Bytes, Burst);
    Polls = 0;
  }
}

Performer::Performer(const Transport &Mpi) : Mpi(Mpi) {
  Mpi.Start(Rank, Ranks);
}

void Performer::wait() { pollUntil(Mpi.Test, std::exchange(BytesInFlight, 0)); }

void Performer::serve() {
  for (Script Text;; run(Text)) {
    int64_t Bytes = 0;
    pollUntil([&] { return (Bytes = Mpi.ProbeScript()) >= 0; }, 0);
    Text.Words.resize(Bytes / sizeof(int64_t));
    Mpi.Receive(Channel::Scripts, 0, Text.Words.begin(), Bytes);
    BytesInFlight += Bytes;
    wait();
  }
}

void Performer::direct(const Script &Common, const Vector<Script> &Own) {
  Vector<Script> Texts;
  for (int64_t To = 0; To < Ranks; ++To) {
    Script &Text = Texts.append();
    if (To != 0 && !Own.empty() && Own[To].empty())
      continue;
    Text.append(Common);
    if (!Own.empty())
      Text.append(Own[To]);
    if (Text.countBytes() > INT32_MAX)
      fatal("the shares of a region are too scattered for MPI; run it with "
            "WEFT_DEVICE=host");
    if (To != 0)
      Mpi.Send(Channel::Scripts, To, Text.Words.begin(), Text.countBytes());
    BytesInFlight += Text.countBytes();
  }
  wait();
  run(Texts[0]);
}

void Performer::enter(ScriptReader &Text) {
  Site = &findSite(Text.take<SiteId>());
  Mode = Text.take<FloatEnvironment>();
  Context.clear();
  Text.takeList(Context);
  Vector<WeftRankArray> Arrays;
  Text.takeList(Arrays);
  if (Rank != 0)
    for (const WeftRankArray &Array : Arrays)
      Memory.cover({Array.Begin, Array.End});
  Bases.clear();
  for (const WeftRankArray &Array : Arrays)
    Bases.push(toPointer(
        Array.Base + (Array.Begin < Array.End ? getOffset(Array.Begin) : 0)));
  Scalars = {};
}

void Performer::communicate(ScriptReader &Text, bool IsBroadcast) {
  Vector<Message> Messages;
  Vector<Subarray> Listed, Parts;
  for (int64_t Left = IsBroadcast ? 1 : Text.take<int64_t>(); Left > 0;
       --Left) {
    Message Next = {Text.take<int64_t>(), Text.take<bool>(), nullptr, 0};
    size_t First = Parts.size();
    Listed.clear();
    Text.takeList(Listed);
    for (const Subarray &Part : Listed) {
      BytesInFlight += Part.Length * Part.Count;
      if (Rank == 0)
        Parts.push(Part);
      else
        Memory.translate(Part, Parts);
    }
    Next.PartCount = static_cast<int64_t>(Parts.size() - First);
    Messages.push(Next);
  }
  const Subarray *Part = Parts.begin();
  for (Message &Next : Messages)
    Next.Parts = std::exchange(Part, Part + Next.PartCount);
  if (IsBroadcast)
    Mpi.Broadcast(Messages[0]);
  else
    Mpi.Exchange(Messages.begin(), static_cast<int64_t>(Messages.size()));
}

void Performer::compute(const WeftPiece &Piece) {
  FloatKeeper Own;
  Mode.install();
  errno = 0;
  Site->Share(Context.begin(), Bases.begin(), &Piece, Scalars.Words.data());
  if (errno != 0 && (Site->Flags & WeftRanksSetErrno) != 0)
    Scalars.Errno = errno;
  Findings.FloatFlags |= FloatEnvironment::getFlags();
}

void Performer::forkScalars() {
  if ((Site->Flags & WeftRanksHaveScalars) != 0) {
    Mpi.Spread(&Scalars, sizeof(Record));
    wait();
  }
  BeforeFork = Scalars;
  Scalars.Errno = 0;
  if ((Site->Flags & WeftRanksReduce) != 0)
    Site->Reset(nullptr, Scalars.Words.data());
}

/// The ranks are joined in the order of the source, which settles ties and
/// errno as it would.
void Performer::joinScalars() {
  Vector<Record> All;
  All.resize(Rank == 0 ? Ranks : 0);
  Mpi.Collect(&Scalars, All.begin(), sizeof(Record));
  wait();
  if ((Site->Flags & WeftRanksDescend) != 0)
    std::reverse(All.begin(), All.end());
  Scalars = BeforeFork;
  FloatKeeper Own;
  Mode.install();
  for (const Record &Next : All) {
    if ((Site->Flags & WeftRanksReduce) != 0)
      Site->Join(nullptr, Scalars.Words.data(), Next.Words.data());
    if (Next.Errno != 0)
      Scalars.Errno = Next.Errno;
  }
}

void Performer::release(bool MeasuresMemory) {
  Report Own = takeReport();
  Own.ReceivedBytes = Mpi.TakeReceivedBytes();
  Own.ResidentBytes = MeasuresMemory ? Memory.countResidentBytes() : 0;
  Vector<Report> All;
  All.resize(Rank == 0 ? Ranks : 0);
  Mpi.Collect(&Own, All.begin(), sizeof(Report));
  wait();
  Memory.release();
  for (const Report &Next : All) {
    Findings.FloatFlags |= Next.FloatFlags;
    Findings.ReceivedBytes += Next.ReceivedBytes;
    Findings.ResidentBytes =
        std::max(Findings.ResidentBytes, Next.ResidentBytes);
  }
}

void Performer::run(const Script &Whole) {
  for (ScriptReader Text(Whole); !Text.atEnd();) {
    switch (auto What = Text.take<Order>()) {
    case Order::Enter:
      enter(Text);
      break;
    case Order::Expect:
      Memory.expect(Text.take<Range>());
      break;
    case Order::UseGrid: {
      auto Shape = Text.take<GridShape>();
      Mpi.UseGrid(Shape, Text.take<int64_t>());
      break;
    }
    case Order::Exchange:
    case Order::Broadcast:
      communicate(Text, What == Order::Broadcast);
      break;
    case Order::Wait:
      wait();
      break;
    case Order::Compute:
      compute(Text.take<WeftPiece>());
      break;
    case Order::Fork:
      forkScalars();
      break;
    case Order::Join:
      joinScalars();
      break;
    case Order::SendScalars:
      Mpi.Send(Channel::Scalars, Text.take<int64_t>(), &Scalars,
               sizeof(Record));
      wait();
      break;
    case Order::ReceiveScalars:
      Mpi.Receive(Channel::Scalars, Text.take<int64_t>(), &Scalars,
                  sizeof(Record));
      wait();
      break;
    case Order::Release:
      release(Text.take<bool>());
      break;
    case Order::Stop:
      Mpi.Finish();
      // A worker has run none of the program's constructors.
      if (Rank != 0)
        std::_Exit(EXIT_SUCCESS);
      break;
    }
  }
}
