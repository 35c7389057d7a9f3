//===- Cycles.cpp - A static bound on an iteration's time -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// llvm::mca simulates the same models, but only for real instructions, of which
// a loop cannot have a quarter.
//
//===----------------------------------------------------------------------===//

#include "Cycles.h"

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <map>

using namespace llvm;
using namespace weft::profile;

static double throughputBound(ArrayRef<Issue> Body, unsigned IssueWidth) {
  double MicroOps = 0, Busiest = 0;
  std::map<unsigned, double> Busy;
  for (const Issue &I : Body) {
    MicroOps += I.Share * I.Timing->MicroOps;
    for (auto [Resource, Cycles] : I.Timing->Pressure)
      Busiest = std::max(Busiest, Busy[Resource] += I.Share * Cycles);
  }
  return std::max(MicroOps / IssueWidth, Busiest);
}

/// Runs the loop on endless resources. What each register gains in the later
/// iterations is the length of the chain that it hangs on.
static double latencyBound(ArrayRef<Issue> Body) {
  constexpr unsigned Iterations = 48;
  std::array<double, RegisterCount> Ready = {};
  std::map<const void *, double> Stored;
  auto Latest = [&](RegisterSet Registers) {
    double Time = 0;
    for (; Registers != 0; Registers &= Registers - 1)
      Time = std::max(Time, Ready[countr_zero(Registers)]);
    return Time;
  };
  auto Run = [&] {
    double Last = 0;
    for (unsigned Count = 0; Count < Iterations; ++Count)
      for (const Issue &I : Body) {
        double Start =
            std::max({Latest(I.Reads) - I.Share * I.Timing->ReadAdvance,
                      Latest(I.AddressReads), I.Loads ? Stored[I.Loads] : 0});
        double Done = Start + I.Share * I.Timing->Latency;
        for (RegisterSet Left = I.Writes; Left != 0; Left &= Left - 1)
          Ready[countr_zero(Left)] = Done;
        if (I.Stores)
          Stored[I.Stores] = Done;
        Last = std::max(Last, Done);
      }
    return Last;
  };
  double Warm = Run();
  return (Run() - Warm) / Iterations;
}

double weft::profile::cyclesPerIteration(ArrayRef<Issue> Body,
                                         unsigned IssueWidth) {
  return std::max(throughputBound(Body, IssueWidth), latencyBound(Body));
}
