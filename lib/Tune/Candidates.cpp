//===- Candidates.cpp - The schedules to try for one region ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Candidates.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace weft;
using namespace weft::tune;

static constexpr int MaxSearches = 32;

static std::string stepsOf(const RegionSchedule &Entry) {
  std::string Text;
  for (const ScheduleStep &Step : Entry.Steps)
    Text += Step.str() + "\n";
  return Text;
}

Candidates::Candidates(const RegionSchedule &Default) { isNew(Default); }

bool Candidates::isNew(const RegionSchedule &Taken) {
  Asked.insert(stepsOf(Taken));
  return Seen.insert(stepsOf(Taken)).second;
}

/// The sizes of blocks matter most, so they come first.
std::optional<RegionSchedule> Candidates::resize(const RegionSchedule &Best) {
  for (StringRef Name : {"time-tile", "block", "contract", "tile",
                         "unroll-and-jam", "vectorize"})
    for (auto [Place, Step] : enumerate(Best.Steps))
      for (size_t N : seq(Step.Name == Name ? Step.Sizes.size() : 0))
        for (int Size : {Step.Sizes[N] * 2, Step.Sizes[N] / 2}) {
          RegionSchedule Changed = Best;
          Changed.Steps[Place].Sizes[N] = Size;
          if (Size < 2)
            Changed.Steps.erase(Changed.Steps.begin() + Place);
          if (Asked.insert(stepsOf(Changed)).second)
            return Changed;
        }
  return std::nullopt;
}

std::optional<RegionSchedule> Candidates::next(const RegionSchedule &Best) {
  ResizesNext = !ResizesNext || Searches == MaxSearches;
  if (std::optional<RegionSchedule> Changed =
          ResizesNext ? resize(Best) : std::nullopt)
    return Changed;
  if (Searches == MaxSearches)
    return std::nullopt;
  RegionSchedule Search = Best;
  Search.Steps = {{"search", {}, {++Searches}}};
  return Search;
}
