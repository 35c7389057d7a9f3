//===- Operations.cpp - Floating-point operations a second ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Operations.h"

using namespace llvm;
using namespace weft::profile;

/// With fewer, the time is off by more than a third.
static constexpr uint64_t MinSamples = 10;

static std::vector<const Block *> arithmeticOf(const MachineLoop &L) {
  std::vector<const Block *> Blocks;
  for (unsigned Index : L.Blocks)
    if (const Block &B = L.Function.Blocks[Index]; B.flops() > 0)
      Blocks.push_back(&B);
  return Blocks;
}

Operations::Operations(const std::map<Location, double> &Retired,
                       CodeIndex &Code) {
  for (auto [Where, Instructions] : Retired)
    if (Place P = Code.placeOf(Where); P.Block) {
      const Block &B = P.Function->Blocks[*P.Block];
      Runs[&B] += Instructions / B.Code.size();
    }
  if (Retired.empty())
    WhyAbsent = "no hardware counters; --count runs the program again to count";
}

void Operations::watch(const Attribution &Time, BlockCounter &Counter) {
  for (const auto &[L, Own] : Time.Loops)
    if (Own.WithoutCalls.Samples >= MinSamples)
      for (const Block *B : arithmeticOf(*L))
        Counter.watch(L->Function, *B);
}

void Operations::useCounts(const Attribution &Time,
                           const BlockCounter &Counter) {
  Runs.clear();
  WhyAbsent.clear();
  IsCounted = true;
  for (const MachineLoop *L : make_first_range(Time.Loops))
    for (const Block *B : arithmeticOf(*L))
      if (std::optional<uint64_t> Count = Counter.countOf(*B))
        Runs[B] = *Count;
}

void Operations::noteFailure(const std::string &Why) {
  if (!WhyAbsent.empty())
    WhyAbsent = Why;
}

Figure Operations::rateOf(const MachineLoop &L, const LoopTime &Time) const {
  std::vector<const Block *> Blocks = arithmeticOf(L);
  if (Blocks.empty())
    return Figure::of(0);
  if (!WhyAbsent.empty())
    return Figure::absent(WhyAbsent);
  if (Time.WithoutCalls.Samples < MinSamples)
    return Figure::absent("too few samples to time the loop");
  double Flops = 0;
  for (const Block *B : Blocks)
    if (auto It = Runs.find(B); It != Runs.end())
      Flops += It->second * B->flops();
    else if (IsCounted)
      return Figure::absent("a counter could not be put into its code");
  if (IsCounted && Flops == 0)
    return Figure::absent("the second run did not reach its arithmetic");
  double Rate = 1e-9 * Flops / Time.WithoutCalls.wallSeconds();
  return IsCounted ? Figure::of(Rate) : Figure::estimate(Rate);
}
