//===- TileInTime.cpp - Tile a sweep through time -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (t...)                      for (wave...)
//     map (i...)               =>     map (tile of the wave)
//       b[i] = f(a[i - 1],              for (t in the tile)
//                a[i + 1]);               map (i in the tile)
//     map (i...)                            ...
//       a[i] = f(b[i - 1], b[i + 1]);
//
// Where data flows both ways, the tiles are diamonds, all of which can start at
// once. Where a step needs its own results, they are parallelograms, and a wave
// is a diagonal of them. Further axes are cut into parallelograms too.
//
//===----------------------------------------------------------------------===//

#include "SweepAxes.h"
#include "weft/Analysis/MachineModel.h"
#include "weft/Analysis/Sizes.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

/// A temporary that outlives an innermost iteration would need a copy for each
/// step.
static bool canBeTiled(const Region &R, const Scope &Time) {
  bool IsPlain = Time.K == Scope::Loop && Time.Place.Lanes == 1 &&
                 all_of(R.Root->loopsAround(Time), [](const Scope *Outer) {
                   return Outer->Place == Placement() &&
                          !Outer->Rows.begin()->second.isTile();
                 });
  Time.forEach([&](const Scope &S) {
    IsPlain &= S.K != Scope::Library && S.K != Scope::Reduce &&
               !(S.Task && S.Task->Opaque);
  });
  return IsPlain && all_of(Time.tasklets(), [&](const Tasklet *T) {
           const Row &Own = Time.Rows.at(T->Id);
           return !Own.isTile() && Own.Skew == 0 &&
                  all_of(T->Memlets, [&](const Memlet *M) {
                    unsigned Depth = M->Data->PrivateDepth;
                    return Depth <= Own.Dim || Depth == T->depth();
                  });
         });
}

/// Tasklets with the same plane get the same row.
static Band tilesOf(const SweepAxis &Axis, int Size,
                    function_ref<isl::aff(unsigned Id)> Tile) {
  Band Rows;
  for (const auto &[Id, Plane] : Axis.Forward.Of) {
    auto Same =
        find_if(Axis.Forward.Of, [&, &Plane = Plane](const auto &Other) {
          return Other.second.get() == Plane.get();
        });
    Row &Own = Rows[Id] = Row{Axis.Dims.at(Id)};
    Own.TileSize = Size;
    Own.Slanted = Same->first == Id ? Tile(Id) : Rows.at(Same->first).Slanted;
  }
  return Rows;
}

static isl::aff divided(const isl::aff &A, int Size) {
  return A.scale_down(Size).floor();
}

Error Schedule::tileInTime(Slot &S, ArrayRef<int> Sizes, bool OnThreads) {
  if (!canBeTiled(R, *S) || Sizes.size() < 2 ||
      any_of(Sizes, [](int Size) { return Size < 2; }))
    return illegal("time-tile", *S);
  DependenceSet Live = Deps.liveAt(*S);
  std::vector<SweepAxis> Axes = findSweepAxes(R, *S, Live);
  if (Axes.size() < Sizes.size() - 1 ||
      (Axes.front().Backward &&
       Axes.front().Forward.Slope + Axes.front().Backward->Slope == 0))
    return createStringError("it has fewer axes than sizes along which data "
                             "flows, and only so far in a step");

  // A diamond's height follows from its width.
  const SweepAxis &Main = Axes.front();
  int Height = Sizes[0], Width = Sizes[1];
  auto Across = [&](unsigned Id) {
    return divided(Main.Forward.Of.at(Id), Width);
  };
  auto Wave = [&](unsigned Id) {
    isl::aff Own = Across(Id);
    return Own.add(
        Main.Backward
            ? divided(Main.Backward->Of.at(Id), Width)
            : divided(S->Rows.at(Id).on(isl::pw_aff(Own).get_space().domain()),
                      Height));
  };
  std::vector<Band> Bands = {tilesOf(Main, Width, Wave),
                             tilesOf(Main, Width, Across)};
  for (size_t N : seq<size_t>(2, Sizes.size()))
    Bands.push_back(tilesOf(Axes[N - 1], Sizes[N], [&](unsigned Id) {
      return divided(Axes[N - 1].Forward.Of.at(Id), Sizes[N]);
    }));

  record("time-tile", *S,
         " by " + join(map_range(Sizes, [](int Size) { return itostr(Size); }),
                       " "));
  S->forEach([](const Scope &Inner) {
    Placement &Place = const_cast<Scope &>(Inner).Place;
    Place.Threads = Place.Collapse = false;
  });
  for (Band &Rows : reverse(Bands))
    S = Scope::loop(std::move(Rows), std::move(S));
  S->StepsPerTile = Height;
  S->body().IsMap = true;
  R.Estimate.NeedsManySweeps |= Main.Backward.has_value();
  return OnThreads ? parallelize(S->body()) : Error::success();
}

/// As large as the cache allows, with rows long enough for the prefetcher.
static SmallVector<int> diamondSizes(ArrayRef<SweepAxis> Axes,
                                     const Group &Body,
                                     const MachineModel &Machine) {
  SmallPtrSet<const Container *, 4> Arrays;
  uint64_t Bytes = 0;
  for (const Tasklet *T : Body)
    for (const Memlet *M : T->Memlets)
      if (M->Subscripts.size() >= Axes.size() && !M->Data->isTemporary() &&
          Arrays.insert(M->Data).second)
        Bytes += M->Data->ElementBytes;
  auto Fitting = [&](unsigned Level, int Others) {
    return int(bit_floor(std::clamp<uint64_t>(
        Machine.CacheBytes[Level] / 2 / std::max<uint64_t>(Bytes, 1) / Others,
        256, 4096)));
  };
  int Slope = Axes.front().Forward.Slope + Axes.front().Backward->Slope;
  int Width = Axes.size() == 1   ? 2 * Fitting(0, 1)
              : Axes.size() == 2 ? std::max(32, 8 * Slope)
                                 : std::max(16, 4 * Slope);
  SmallVector<int> Sizes = {2 * Width / Slope, Width};
  if (Axes.size() > 1)
    Sizes.push_back(Axes.size() == 2 ? Fitting(1, Width) : 8);
  return Sizes;
}

std::optional<TimeTiles>
weft::chooseTimeTiles(const Schedule &S, const Scope &Time, const Sizes &Guess,
                      const MachineModel &Machine, int Small) {
  if (Time.K != Scope::Loop || Time.IsMap || !canBeTiled(S.R, Time))
    return std::nullopt;
  Group Body = Time.tasklets();
  const Tasklet &Deepest = **max_element(
      Body, [](auto *A, auto *B) { return A->depth() < B->depth(); });
  unsigned TimeDim = Time.Rows.at(Deepest.Id).Dim;
  if (TimeDim + 1 == Deepest.depth() ||
      (!Small && Guess.trips(Deepest, TimeDim) < FewestTiledSteps))
    return std::nullopt;
  S.R.TriedRestructuring = true;
  std::vector<SweepAxis> Axes = findSweepAxes(S.R, Time, S.Deps.liveAt(Time));
  if (Axes.empty())
    return std::nullopt;

  // With no flow along the axis it is a map already. Where each step has data
  // of its own and threads, there is nothing to gain.
  const SweepAxis &Main = Axes.front();
  bool HasThreads = false;
  Time.forEach([&](const Scope &Inner) { HasThreads |= Inner.Place.Threads; });
  bool Revisits = any_of(Body, [&](const Tasklet *T) {
    return T->depth() == Deepest.depth() && !T->write().Data->isTemporary() &&
           T->write().Offset.coefficient({Symbol::Iterator, TimeDim}).isZero();
  });
  if (Main.Backward ? Main.Forward.Slope + Main.Backward->Slope <= 0 ||
                          (!Revisits && !Small)
                    : HasThreads && !Small)
    return std::nullopt;

  // Parallelograms only have to outweigh a launch.
  bool SweepsRows = Revisits && Deepest.depth() > TimeDim + 2;
  SmallVector<int> Sizes = Main.Backward ? diamondSizes(Axes, Body, Machine)
                           : SweepsRows  ? SmallVector<int>{8, 32}
                                         : SmallVector<int>{64, 512};
  Sizes[0] = std::max(Sizes[0], 2);
  if (Small)
    fill(Sizes, Small);
  else if (Guess.trips(Deepest, Main.Dims.at(Deepest.Id)) < 2 * Sizes[1] ||
           (!Main.Backward && Guess.trips(Deepest, TimeDim) < 2 * Sizes[0]))
    return std::nullopt;
  return TimeTiles{Sizes, Main.Backward.has_value()};
}
