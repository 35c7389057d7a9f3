//===- SweepAxes.cpp - The slopes at which a sweep's data flows -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An instance's position is the subscript that it writes. Its plane is
// position + slope * time + shift, with one shift for each loop in the step.
// Each dependence bounds the difference of two shifts, so they are the lengths
// of longest paths.
//
//===----------------------------------------------------------------------===//

#include "SweepAxes.h"

using namespace llvm;
using namespace weft;

/// Past this, a tile would be all edge.
static constexpr int MaxSlope = 16;

namespace {
/// The range of the distance that a dependence covers along an axis.
struct Reach {
  unsigned Source, Sink;
  bool CrossesSteps;
  std::optional<int64_t> Least, Most;
};

class AxisFinder {
public:
  AxisFinder(Region &R, const Scope &Time, const DependenceSet &Live)
      : R(R), Time(Time), Live(Live), All(Time.tasklets()) {}

  std::vector<SweepAxis> run();

private:
  const Memlet *outputOf(const Tasklet &T) const;
  bool findPositions(unsigned FromRight, SweepAxis &Axis);
  void findReaches();
  std::optional<Planes> solve(int Sign, int Slope) const;
  std::optional<Planes> solve(int Sign) const;

  Region &R;
  const Scope &Time;
  const DependenceSet &Live;
  Group All;
  std::map<unsigned, isl::aff> Positions;
  std::vector<Reach> Reaches;
};
} // namespace

/// The write that places \p T: the first to the user's memory in its loop. A
/// single update of a boundary has its own.
const Memlet *AxisFinder::outputOf(const Tasklet &T) const {
  if (!T.write().Data->isTemporary() && T.depth() == Time.Rows.at(T.Id).Dim + 1)
    return &T.write();
  for (const Tasklet *Other : All)
    if (Other->Loops == T.Loops && !Other->write().Data->isTemporary())
      return &Other->write();
  return nullptr;
}

bool AxisFinder::findPositions(unsigned FromRight, SweepAxis &Axis) {
  for (const Tasklet *T : All) {
    const Memlet *Output = outputOf(*T);
    if (!Output || FromRight >= Output->Subscripts.size())
      return false;
    const Polynomial &P = Output->Subscripts.rbegin()[FromRight];
    if (P.hasPiecewise())
      return false;
    Positions[T->Id] = R.toAffine(P, T->depth()).as_aff();
    unsigned &Dim = Axis.Dims[T->Id] = Time.Rows.at(T->Id).Dim;
    for (unsigned Inner : seq(Dim, T->depth()))
      if (R.dependsOn(P, Inner))
        Dim = Inner;
  }
  return true;
}

void AxisFinder::findReaches() {
  Reaches.clear();
  for (bool CrossesSteps : {false, true})
    for (const Dependence *D :
         (CrossesSteps ? Live.carriedBy(Time.Rows) : Live.within(Time.Rows))
             .Edges) {
      isl::set Distances =
          D->Pairs.apply_domain(isl::map::from_aff(Positions[D->Source.Id]))
              .apply_range(isl::map::from_aff(Positions[D->Sink.Id]))
              .deltas();
      auto UnitOf = [&](const Tasklet &T) { return outputOf(T)->Owner->Id; };
      Reaches.push_back({UnitOf(D->Source), UnitOf(D->Sink), CrossesSteps,
                         asInteger(Distances.dim_min_val(0)),
                         asInteger(Distances.dim_max_val(0))});
    }
}

std::optional<Planes> AxisFinder::solve(int Sign, int Slope) const {
  std::map<unsigned, int64_t> Shifts;
  for (size_t Round = 0;; ++Round) {
    bool Changed = false;
    for (const Reach &Own : Reaches) {
      const std::optional<int64_t> &Worst = Sign > 0 ? Own.Least : Own.Most;
      if (!Worst)
        return std::nullopt;
      int64_t Needed =
          Shifts[Own.Source] - Sign * *Worst - (Own.CrossesSteps ? Slope : 0);
      Changed |= Needed > Shifts[Own.Sink];
      Shifts[Own.Sink] = std::max(Shifts[Own.Sink], Needed);
    }
    if (!Changed)
      break;
    if (Round > All.size())
      return std::nullopt;
  }

  Planes Found{Slope, {}};
  std::map<unsigned, isl::aff> ByUnit;
  for (const Tasklet *T : All) {
    unsigned Unit = outputOf(*T)->Owner->Id;
    auto [It, IsNew] = ByUnit.try_emplace(Unit);
    if (IsNew) {
      const isl::aff &Position = Positions.at(T->Id);
      It->second = Time.Rows.at(T->Id)
                       .on(isl::pw_aff(Position).get_space().domain())
                       .scale(Slope)
                       .add(Position.scale(Sign))
                       .add_constant(Shifts[Unit]);
    }
    Found.Of[T->Id] = It->second;
  }
  return Found;
}

std::optional<Planes> AxisFinder::solve(int Sign) const {
  for (int Slope : seq_inclusive(0, MaxSlope))
    if (std::optional<Planes> Found = solve(Sign, Slope))
      return Found;
  return std::nullopt;
}

std::vector<SweepAxis> AxisFinder::run() {
  const Tasklet &Deepest = **max_element(
      All, [](auto *A, auto *B) { return A->depth() < B->depth(); });
  const Memlet *Output = outputOf(Deepest);
  std::vector<SweepAxis> Axes;
  if (!Output)
    return Axes;
  unsigned TimeDim = Time.Rows.at(Deepest.Id).Dim;
  for (unsigned FromRight : reverse(seq<unsigned>(Output->Subscripts.size()))) {
    if (none_of(seq(TimeDim + 1, Deepest.depth()), [&](unsigned Dim) {
          return R.dependsOn(Output->Subscripts.rbegin()[FromRight], Dim);
        }))
      continue;
    SweepAxis Axis;
    if (!findPositions(FromRight, Axis))
      break;
    findReaches();
    std::optional<Planes> Up = solve(1), Down = solve(-1);
    if (!Up && !Down)
      break;
    if (!Up)
      std::swap(Up, Down);
    Axis.Forward = std::move(*Up);
    Axis.Backward = std::move(Down);
    Axes.push_back(std::move(Axis));
  }
  return Axes;
}

std::vector<SweepAxis> weft::findSweepAxes(Region &R, const Scope &Time,
                                           const DependenceSet &Live) {
  return AxisFinder(R, Time, Live).run();
}
