//===- Recording.cpp - The samples of a run -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recording.h"

using namespace llvm;
using namespace weft::profile;

/// Appends the places from the innermost out. Returns whether that is all.
static bool unwind(const AddressMap &Map, Registers State,
                   const StackCopy &Stack, SmallVectorImpl<Location> &Places) {
  // Each step moves up the stack, but need not load from it.
  while (Places.size() < StackCopy::MaxBytes / 8) {
    Location Where = Map.locate(State.pc() - !Places.empty());
    if (Where.File || Places.empty())
      Places.push_back(Where);
    if (!Where.isReadable())
      return false;
    CallFrames::Outcome Step =
        Where.File->callFrames().unwind(Where.Address, Stack, State);
    if (Step != CallFrames::Outcome::Unwound)
      return Step == CallFrames::Outcome::Outermost;
  }
  return false;
}

void Recording::add(pid_t Process, Sample New, const AddressMap &Map,
                    Registers State, ArrayRef<uint8_t> Stack) {
  Processes.insert(Process);
  ++Taken;
  auto &[Count, Seconds] = Skipped[New.Thread];
  Seconds += New.Seconds;
  if (++Count < Thinning)
    return;
  Count = 0;
  New.Seconds = std::exchange(Seconds, 0);

  SmallVector<Location, 32> Places;
  if (!unwind(Map, State, {State.sp(), Stack}, Places))
    CutShort += Thinning;
  std::optional<unsigned> Caller;
  for (const Location &Where : reverse(Places)) {
    auto [It, IsNew] = FrameIndex.try_emplace({Caller, Where}, Frames.size());
    if (IsNew)
      Frames.push_back({Where, Caller});
    Caller = It->second;
  }
  New.Stack = *Caller;
  Samples.push_back(New);
  if (Samples.size() >= MaxSamples)
    thin();
}

void Recording::thin() {
  Thinning *= 2;
  std::map<pid_t, double> Dropped;
  size_t Kept = 0;
  for (Sample S : Samples) {
    auto [It, IsDropped] = Dropped.try_emplace(S.Thread, S.Seconds);
    if (IsDropped)
      continue;
    S.Seconds += It->second;
    Dropped.erase(It);
    Samples[Kept++] = S;
  }
  Samples.resize(Kept);
  for (auto [Thread, Seconds] : Dropped)
    Skipped[Thread].second += Seconds;
}
