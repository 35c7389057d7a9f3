//===- Parts.cpp - Private copies for loops that scatter ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A sample of iterations shows how far the updates spread, and so how many
// copies can pay. Each part gets address space for much more than its sample
// touched, and fills only as much of it as it comes to need.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/PartsAbi.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

static constexpr int64_t MostParts = 64, PartsPerWorker = 4, ForcedParts = 5;
static constexpr int64_t UsualWorkers = 8;
/// A sample takes one iteration in so many, and needs a loop of some length.
static constexpr int64_t SampledOneIn = 128, FewestIterations = 16;
/// A window grows by at least this much.
static constexpr int64_t GrowthBytes = 1024;
static constexpr int64_t LeastSpareBytes = 16 << 10, MostSpareBytes = 16 << 20;
static constexpr double MostBytes = 1 << 30;
/// What filling and joining a copy take.
static constexpr double CyclesPerByte = 0.125, CyclesPerWindow = 300;
/// Their share of the loop: for parts that few machines need, for those that a
/// single thread runs too, and for those that each bring a thread.
static constexpr double UnnoticedShare = 0.005, TolerableShare = 0.03,
                        AffordableShare = 0.4;
/// A block of the array stays in the first cache while all copies are joined.
static constexpr int64_t JoinedAtOnce = 8 << 10;

namespace {
struct Hull {
  int64_t Begin = INT64_MAX, End = 0;

  void include(Hull Other) {
    if (Other.size() > 0)
      *this = {std::min(Begin, Other.Begin), std::max(End, Other.End)};
  }
  int64_t size() const { return End > Begin ? End - Begin : 0; }
};

class Parts {
public:
  /// \p Samples has room for MostParts + 1 of each family.
  Parts(const WeftParts &Loop, Hull *Samples) : Loop(Loop), Samples(Samples) {}
  Parts(const Parts &) = delete;
  ~Parts() { weft_rt_release(Windows); }

  /// Returns whether the parts pay, and have their memory.
  bool prepare();
  void run();
  bool areApart();
  void join();

private:
  bool has(int64_t Flag) const { return (Loop.Flags & Flag) != 0; }
  WeftWindow &window(int64_t Part, int64_t Family) const {
    return Windows[Part * Loop.FamilyCount + Family];
  }
  int64_t sampleInto(int64_t Number, int64_t Begin, int64_t End,
                     int64_t Worker);
  void sample();
  Hull sampled(int64_t Family, int64_t First, int64_t Last) const;
  double overhead() const;
  bool chooseCount();
  Hull roomFor(int64_t Part, int64_t Family) const;
  void findSpans(bool IsTrimmed);
  bool spansOverlap() const;
  bool reachesPastSpans(int64_t Part) const;
  void findExactSpans();
  void joinBlocks(int64_t Begin, int64_t End) const;

  const WeftParts &Loop;
  int64_t Count = 0, SampleCount = 0;
  double Updates = 0, Cycles = 0;
  /// What each sampled iteration touches of each family.
  Hull *Samples;
  /// How far one iteration's updates spread, for each family.
  std::array<int64_t, WeftMaxFamilies> Spread = {};
  WeftWindow *Windows = nullptr;
  /// The family that is being joined.
  int64_t Joined = 0;
};
} // namespace

static char *at(int64_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<char *>(Address);
}

/// The start of piece \p Number of \p Pieces in \p Length.
static int64_t cut(int64_t Length, int64_t Number, int64_t Pieces) {
  return Length / Pieces * Number + Length % Pieces * Number / Pieces;
}

static int64_t roundDown(int64_t Address, int64_t Origin, int64_t Step) {
  return Origin + ((Address - Origin) & -Step);
}

Hull Parts::sampled(int64_t Family, int64_t First, int64_t Last) const {
  Hull All;
  for (int64_t N = First; N <= std::min(Last, SampleCount - 1); ++N)
    All.include(Samples[N * Loop.FamilyCount + Family]);
  return All;
}

/// Makes the iterations [Begin, End) the sample \p Number. Returns their
/// updates.
int64_t Parts::sampleInto(int64_t Number, int64_t Begin, int64_t End,
                          int64_t Worker) {
  std::array<WeftWindow, WeftMaxFamilies> Seen;
  std::fill_n(Seen.begin(), Loop.FamilyCount,
              WeftWindow{INT64_MAX, 0, 0, 0, 0, 0, 0, 0});
  Loop.Sample(Loop.SampleContext, Begin, End, Worker,
              reinterpret_cast<int64_t>(Seen.data()));
  int64_t Found = 0;
  for (int64_t F = 0; F < Loop.FamilyCount; ++F) {
    Samples[Number * Loop.FamilyCount + F] = {Seen[F].Begin, Seen[F].End};
    Found += Seen[F].Updates;
  }
  return Found;
}

void Parts::sample() {
  for (int64_t N = 0; N < SampleCount; ++N) {
    int64_t Iteration = SampleCount > 1
                            ? cut(Loop.Count - 1, N, SampleCount - 1)
                            : Loop.Count / 2;
    Updates += double(sampleInto(N, Iteration, Iteration + 1, 0) * Loop.Count) /
               double(SampleCount);
  }
  // Updates that move along with the loop, as in a band, spread less than
  // neighbouring samples lie apart.
  for (int64_t F = 0; F < Loop.FamilyCount; ++F) {
    int64_t Drift = sampled(F, 0, SampleCount).size() / SampleCount;
    for (int64_t N = 0; N < SampleCount; ++N)
      Spread[F] = std::max({Spread[F], sampled(F, N, N).size(),
                            sampled(F, N, N + 1).size() - Drift});
  }
}

double Parts::overhead() const {
  double Total = 0;
  for (int64_t F = 0; F < Loop.FamilyCount; ++F)
    if (Loop.Families[F].Join) {
      int64_t Whole = sampled(F, 0, SampleCount).size();
      int64_t Bytes = std::min(Whole, Whole / Count + Spread[F]);
      Total +=
          double(Count) * (CyclesPerWindow + CyclesPerByte * double(Bytes));
    }
  return Total;
}

bool Parts::chooseCount() {
  if (has(WeftAlwaysInParts)) {
    Count = std::min(ForcedParts, Loop.Count);
    return true;
  }
  bool IsFixed = has(WeftFixedParts);
  int64_t Workers = std::min(Loop.MaxWorkers, MostParts);
  if (Loop.Sample && Cycles < 2 * WeftCyclesPerWorker)
    return false;
  for (Count = IsFixed ? MostParts
                       : Workers * (has(WeftUneven) ? PartsPerWorker : 1);
       Count > 1; Count /= 2) {
    double Share = Count > (IsFixed ? UsualWorkers : Workers) ? UnnoticedShare
                   : IsFixed                                  ? TolerableShare
                                                              : AffordableShare;
    if (overhead() <= Cycles * Share)
      return true;
  }
  return !Loop.Sample;
}

/// A sample misses the rare outliers, so there is room to spare. Many parts get
/// less, since each that lies far from the others takes a huge page.
Hull Parts::roomFor(int64_t Part, int64_t Family) const {
  const WeftFamily &Own = Loop.Families[Family];
  if (!Own.Join)
    return {};
  Hull Seen = sampled(Family, Part * (SampleCount - 1) / Count,
                      ((Part + 1) * (SampleCount - 1) + Count - 1) / Count);
  if (Seen.size() == 0)
    Seen = sampled(Family, 0, SampleCount);
  if (Seen.size() == 0)
    Seen = {Own.Base, Own.Base + Own.ElementBytes};
  auto Affordable = int64_t(std::min(Cycles * AffordableShare / CyclesPerByte,
                                     double(MostSpareBytes)));
  int64_t Spare = Loop.Sample ? Spread[Family] + LeastSpareBytes +
                                    Affordable / Count / Count
                              : GrowthBytes;
  return {roundDown(Seen.Begin - Spare, Own.Base, GrowthBytes),
          roundDown(Seen.End + Spare, Own.Base, GrowthBytes)};
}

bool Parts::prepare() {
  if (Loop.Sample) {
    if (Loop.Count < FewestIterations && !has(WeftAlwaysInParts))
      return false;
    SampleCount = std::min(Loop.Count / SampledOneIn, MostParts) + 1;
    if (has(WeftAlwaysInParts))
      SampleCount = std::min(Loop.Count, MostParts);
    sample();
  }
  Cycles =
      (Loop.Sample ? Updates : double(Loop.Count)) * double(Loop.Cycles) / 32;
  for (int64_t F = 0; F < Loop.FamilyCount; ++F)
    if (const WeftFamily &Own = Loop.Families[F];
        Own.Join && (Own.Base % Own.ElementBytes != 0 ||
                     double(sampled(F, 0, SampleCount).size()) > MostBytes))
      return false;
  if (*Loop.Hit != 0 || !chooseCount())
    return false;

  int64_t Header = Count * Loop.FamilyCount * int64_t(sizeof(WeftWindow));
  int64_t Bytes = Header;
  for (int64_t Part = 0; Part < Count; ++Part)
    for (int64_t F = 0; F < Loop.FamilyCount; ++F)
      Bytes += roomFor(Part, F).size();
  if (double(Bytes) <= MostBytes)
    Windows = static_cast<WeftWindow *>(weft_rt_acquire(Bytes));
  if (!Windows)
    return false;
  int64_t Next = reinterpret_cast<int64_t>(Windows) + Header;
  for (int64_t Part = 0; Part < Count; ++Part)
    for (int64_t F = 0; F < Loop.FamilyCount; ++F) {
      Hull Room = roomFor(Part, F);
      const WeftFamily &Own = Loop.Families[F];
      window(Part, F) = {Own.Join ? Own.Base : INT64_MAX,
                         Own.Join ? Own.Base : 0,
                         Next - Room.Begin,
                         0,
                         Room.Begin,
                         Room.End,
                         Own.Identity,
                         0};
      Next += Room.size();
    }
  return true;
}

void Parts::run() {
  WeftRangeTask RunParts = [](void *Self, int64_t Part, int64_t End,
                              int64_t Worker) {
    const Parts &All = *static_cast<const Parts *>(Self);
    const WeftParts &Loop = All.Loop;
    for (; Part < End; ++Part)
      Loop.Run(Loop.RunContext, cut(Loop.Count, Part, All.Count),
               cut(Loop.Count, Part + 1, All.Count), Worker,
               reinterpret_cast<int64_t>(&All.window(Part, 0)));
  };
  weft_rt_parallel_for(RunParts, this, Count, 1,
                       has(WeftAlwaysInParts) ? INT64_MAX : int64_t(Cycles),
                       Loop.MaxWorkers, Loop.Flags & WeftUneven);
}

/// The addresses of \p W, less the elements at its ends that are as they were.
static Hull changedIn(const WeftWindow &W, const WeftFamily &Own) {
  Hull Changed = {W.Begin, W.End};
  if (!Own.Join)
    return Changed;
  for (int64_t Step : {int64_t(sizeof Own.Identity), Own.ElementBytes}) {
    auto IsUnchanged = [&](int64_t Address) {
      const char *Copy = at(Address + W.Shift);
      return Step == sizeof Own.Identity
                 ? std::memcmp(Copy, &Own.Identity, sizeof Own.Identity) == 0
                 : std::memcmp(Copy, &Own.Identity, Step) == 0;
    };
    while (Changed.size() > 0 && IsUnchanged(Changed.Begin))
      Changed.Begin += Step;
    while (Changed.size() > 0 && IsUnchanged(Changed.End - Step))
      Changed.End -= Step;
  }
  return Changed;
}

void Parts::findSpans(bool IsTrimmed) {
  for (int64_t F = 0; F < Loop.FamilyCount; ++F) {
    Hull All;
    for (int64_t Part = 0; Part < Count; ++Part) {
      const WeftWindow &W = window(Part, F);
      All.include(IsTrimmed ? changedIn(W, Loop.Families[F])
                            : Hull{W.Begin, W.End});
    }
    Loop.Spans[F] = {All.Begin, All.End, F};
  }
}

bool Parts::spansOverlap() const {
  for (int64_t F = 0; F < Loop.FamilyCount; ++F)
    for (uint64_t Rest = Loop.Families[F].Avoids; Rest != 0; Rest &= Rest - 1) {
      const WeftSpan &A = Loop.Spans[F], &B = Loop.Spans[__builtin_ctzll(Rest)];
      if (std::max(A.Begin, B.Begin) < std::min(A.End, B.End))
        return true;
    }
  return false;
}

/// Samples all iterations of each part whose window reaches past the changes.
void Parts::findExactSpans() {
  SampleCount = Count;
  weft_rt_parallel_for(
      [](void *Context, int64_t Part, int64_t End, int64_t Worker) {
        Parts &All = *static_cast<Parts *>(Context);
        const WeftParts &Loop = All.Loop;
        for (; Part < End; ++Part)
          All.sampleInto(
              Part, cut(Loop.Count, Part, All.Count),
              cut(Loop.Count, Part + All.reachesPastSpans(Part), All.Count),
              Worker);
      },
      this, Count, 1, int64_t(Cycles), Loop.MaxWorkers, 0);
  for (int64_t F = 0; F < Loop.FamilyCount; ++F) {
    Hull All = {Loop.Spans[F].Begin, Loop.Spans[F].End};
    All.include(sampled(F, 0, Count));
    Loop.Spans[F] = {All.Begin, All.End, F};
  }
}

bool Parts::reachesPastSpans(int64_t Part) const {
  for (int64_t F = 0; F < Loop.FamilyCount; ++F)
    if (const WeftWindow &W = window(Part, F);
        W.Begin < W.End &&
        (W.Begin < Loop.Spans[F].Begin || W.End > Loop.Spans[F].End))
      return true;
  return false;
}

/// A window is wider than its updates, and may reach into a neighbouring array.
/// What has changed is narrower, since updates may cancel.
bool Parts::areApart() {
  findSpans(/*IsTrimmed=*/false);
  bool IsClear = !spansOverlap();
  findSpans(/*IsTrimmed=*/true);
  if (IsClear || spansOverlap() || has(WeftHasOutputs))
    return IsClear;
  findExactSpans();
  return !spansOverlap();
}

void Parts::joinBlocks(int64_t Begin, int64_t End) const {
  const WeftFamily &Own = Loop.Families[Joined];
  int64_t Origin = roundDown(Loop.Spans[Joined].Begin, Own.Base, WeftJoinBytes);
  for (; Begin < End; ++Begin)
    for (int64_t Part = 0; Part < Count; ++Part) {
      const WeftWindow &W = window(Part, Joined);
      int64_t From = std::max(W.Begin, Origin + Begin * JoinedAtOnce);
      int64_t To = std::min(W.End, Origin + (Begin + 1) * JoinedAtOnce);
      if (From < To)
        Own.Join(Own.Context, From, From + W.Shift, To - From);
    }
}

void Parts::join() {
  for (Joined = 0; Joined < Loop.FamilyCount; ++Joined) {
    int64_t Span =
        Hull{Loop.Spans[Joined].Begin, Loop.Spans[Joined].End}.size();
    if (!Loop.Families[Joined].Join || Span == 0)
      continue;
    int64_t Bytes = 0;
    for (int64_t Part = 0; Part < Count; ++Part)
      Bytes += window(Part, Joined).End - window(Part, Joined).Begin;
    weft_rt_parallel_for(
        [](void *Self, int64_t Begin, int64_t End, int64_t) {
          static_cast<const Parts *>(Self)->joinBlocks(Begin, End);
        },
        this, (Span + WeftJoinBytes) / JoinedAtOnce + 1, 1,
        int64_t(double(Bytes) * CyclesPerByte), Loop.MaxWorkers, 0);
  }
}

int64_t weft_rt_run_parts(const WeftParts *Loop) {
  if (Loop->Count <= 0)
    return 1;
  // No more than is needed, as the caller may have a small stack.
  void *Samples =
      __builtin_alloca((MostParts + 1) * Loop->FamilyCount * sizeof(Hull));
  Parts All(*Loop, static_cast<Hull *>(Samples));
  if (!All.prepare()) {
    *Loop->Hit = 1;
    return 0;
  }
  All.run();
  if (*Loop->Hit == 0 && All.areApart())
    All.join();
  else
    *Loop->Hit = 1;
  return 1;
}

static void fill(const WeftWindow &W, int64_t Begin, int64_t End) {
  std::fill_n(reinterpret_cast<int64_t *>(at(Begin + W.Shift)),
              (End - Begin) / int64_t(sizeof W.Identity), +W.Identity);
}

int64_t weft_rt_widen(WeftWindow *Window, int64_t Begin, int64_t End) {
  WeftWindow &W = *Window;
  if (Begin < W.Least || End > W.Most || End <= Begin)
    return 0;
  Begin = roundDown(Begin, W.Least, GrowthBytes);
  End = roundDown(End + GrowthBytes - 1, W.Least, GrowthBytes);
  if (W.Begin == W.End)
    W.Begin = W.End = Begin;
  if (Begin < W.Begin)
    fill(W, Begin, std::exchange(W.Begin, Begin));
  if (End > W.End)
    fill(W, std::exchange(W.End, End), End);
  return 1;
}
