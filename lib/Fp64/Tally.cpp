//===- Tally.cpp - The FP64 instructions that were read -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/Tally.h"

using namespace llvm;
using namespace weft::fp64;

// The first row of these tables stands for NoId.
Tally::Tally() : Files(1), Callers(1), Operations(1) {}

void Tally::beginFunction(StringRef Symbol) {
  CurrentSymbol = Symbol;
  IsFunctionListed = false;
  Recent.clear();
}

Id Tally::unnamedFile() {
  Files.emplace_back();
  return Files.size() - 1;
}

Id Tally::file(StringRef Path) {
  auto [It, IsNew] = FileIds.try_emplace(Path, Files.size());
  if (IsNew)
    Files.push_back(Path.str());
  return It->second;
}

Id Tally::caller(const Frame &Site) {
  if (Site.Line == 0)
    return Site.Caller;
  auto [It, IsNew] = CallerIds.try_emplace({Site.File, Site.Line, Site.Caller},
                                           Callers.size());
  if (!IsNew)
    return It->second;
  for (Id Outer = Site.Caller; Outer != NoId; Outer = Callers[Outer].Caller)
    if (Callers[Outer].File == Site.File && Callers[Outer].Line == Site.Line)
      return It->second = Outer;
  Callers.push_back(Site);
  return It->second;
}

unsigned Tally::depthOf(Id Caller) const {
  unsigned Depth = 0;
  for (; Caller != NoId; Caller = Callers[Caller].Caller)
    ++Depth;
  return Depth;
}

Id Tally::operation(StringRef Opcode, bool IsMove, const Cause &Why) {
  auto [It, IsNew] = OperationIds.try_emplace(
      Why.Problem.empty() ? Opcode : Opcode.str() + '\n' + Why.Problem,
      Operations.size());
  if (IsNew)
    Operations.push_back({Opcode.str(), IsMove, Why});
  return It->second;
}

void Tally::count(const Frame &At, Id Operation) {
  if (!IsFunctionListed)
    Functions.push_back({CurrentSymbol.copy(Symbols), Id(Units.size() - 1)});
  IsFunctionListed = true;

  // One huge function would otherwise need a huge index.
  constexpr unsigned MaxRecent = 1U << 16U;
  if (Recent.size() == MaxRecent)
    Recent.clear();
  Record *&Same = Recent[{At.File, At.Line, At.Caller, Operation}];
  if (!Same)
    Same = &Records.emplace_back(
        Record{At, Id(Functions.size() - 1), Operation, 0});
  ++Same->Count;
}
