//===- Attribution.cpp - Adds up the samples, loop by loop ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Attribution.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace weft::profile;

void Tally::add(const Recording::Sample &S) {
  Seconds += S.Seconds;
  ++Samples;
  ByThread[S.Thread] += S.Seconds;
  Covered += std::clamp(S.EndSeconds - CoveredUntil, 0.0, S.Seconds);
  CoveredUntil = std::max(CoveredUntil, S.EndSeconds);
}

double Tally::busiestThreadSeconds() const {
  double Most = 0;
  for (double Own : make_second_range(ByThread))
    Most = std::max(Most, Own);
  return Most;
}

double Tally::wallSeconds() const {
  // A thread's samples may overlap a little, since the timer jitters.
  return std::max(Covered, busiestThreadSeconds());
}

Attribution::Attribution(Recording &Run, CodeIndex &Code) {
  std::vector<Place> Places;
  Places.reserve(Run.Frames.size());
  for (const Recording::Frame &F : Run.Frames)
    Places.push_back(Code.placeOf(F.Where));
  stable_sort(Run.Samples, [](const auto &A, const auto &B) {
    return A.EndSeconds - A.Seconds < B.EndSeconds - B.Seconds;
  });

  for (const Recording::Sample &S : Run.Samples) {
    Total.add(S);
    SecondsAt[Run.Frames[S.Stack].Where] += S.Seconds;
    const MachineLoop *Innermost = Places[S.Stack].Loop;
    if (Innermost)
      Loops[Innermost].ExclusiveSeconds += S.Seconds;
    for (const MachineLoop *L = Innermost; L; L = L->Parent)
      Loops[L].WithoutCalls.add(S);

    // Recursion puts a loop on the stack many times.
    SmallSetVector<const MachineLoop *, 16> Around;
    const Place *Nearest = nullptr;
    for (std::optional<unsigned> F = S.Stack; F; F = Run.Frames[*F].Caller) {
      for (const MachineLoop *L = Places[*F].Loop; L; L = L->Parent)
        Around.insert(L);
      if (!Nearest && Places[*F].Nest)
        Nearest = &Places[*F];
    }
    for (const MachineLoop *L : Around)
      Loops[L].Inclusive.add(S);
    if (Nearest) {
      NestTime &Time = Nests[Nearest->Nest];
      Time.Seconds += S.Seconds;
      Time.GeneratedSeconds += Nearest->IsGenerated ? S.Seconds : 0;
    }
  }
}
