//===- Findings.cpp - FP64 instructions by source line --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/Findings.h"
#include "Text.h"
#include "weft/Fp64/AllowList.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <numeric>

using namespace llvm;
using namespace weft::fp64;

std::string SourceLine::str() const {
  return printable(File) + ":" + utostr(Line);
}

uint64_t Finding::instructions() const {
  uint64_t Total = 0;
  for (const auto &[Opcode, Count] : Opcodes)
    Total += Count;
  return Total;
}

/// For each of \p Count names, how many different ones come before it.
static std::vector<uint32_t> ranksOf(size_t Count,
                                     function_ref<StringRef(Id)> NameOf) {
  std::vector<Id> Order(Count);
  std::iota(Order.begin(), Order.end(), 0);
  std::sort(Order.begin(), Order.end(),
            [&](Id A, Id B) { return NameOf(A) < NameOf(B); });
  std::vector<uint32_t> Ranks(Count);
  for (size_t I = 1; I < Count; ++I)
    Ranks[Order[I]] =
        Ranks[Order[I - 1]] + (NameOf(Order[I]) != NameOf(Order[I - 1]));
  return Ranks;
}

void Findings::mapFiles(const PathMap &Paths, const AllowList &Allowed) {
  for (const std::string &Recorded : Counted.files()) {
    std::string Path = Paths.apply(Recorded);
    Files.push_back(
        {Path, 0, isLibraryPath(Recorded), Allowed.allowsFile(Path)});
  }
  std::vector<uint32_t> Ranks =
      ranksOf(Files.size(), [&](Id F) -> StringRef { return Files[F].Path; });
  for (size_t F = 0; F < Files.size(); ++F)
    Files[F].Rank = Ranks[F];
  for (const Unit &U : Counted.units()) {
    std::string Path = Paths.apply(U.Path);
    Units.emplace_back(Path, Path + U.Part);
  }
}

/// Callers always have a line.
const Frame *Findings::innermost(const Frame *At) const {
  return At->Line != 0 ? At : &Counted.callers()[At->Caller];
}

const Frame &Findings::reported(const Frame &At) const {
  for (const Frame *F = innermost(&At); F->Line != 0;
       F = &Counted.callers()[F->Caller])
    if (!Files[F->File].IsLibrary)
      return *F;
  return *innermost(&At);
}

bool Findings::isAllowed(const Frame &At, const AllowList &Allowed) const {
  const Frame *Own = &reported(At);
  bool IsCall = false;
  for (const Frame *F = innermost(&At); F->Line != 0;
       F = &Counted.callers()[F->Caller]) {
    // Allowing all of a file must not hide what is inlined into it.
    const File &In = Files[F->File];
    if ((In.IsAllowed && !IsCall) || Allowed.allowsLine(In.Path, F->Line))
      return true;
    IsCall |= F == Own;
  }
  return false;
}

void Findings::sortIntoGroups() {
  auto Key = [](const Entry &E) { return std::pair(E.Rank, E.Line); };
  std::sort(Entries.begin(), Entries.end(), [](const Entry &A, const Entry &B) {
    return std::tie(A.Rank, A.Line, A.Record) <
           std::tie(B.Rank, B.Line, B.Record);
  });
  for (uint32_t I = 0; I < Entries.size(); ++I) {
    if (I == 0 || Key(Entries[I]) != Key(Entries[I - 1]))
      Groups.emplace_back(I, I);
    ++Groups.back().second;
  }
}

Findings::Findings(const Tally &Counted, const PathMap &Paths,
                   const AllowList &Allowed, bool CountMoves)
    : Counted(Counted) {
  mapFiles(Paths, Allowed);
  const std::deque<Tally::Function> &Functions = Counted.functions();
  std::vector<uint32_t> SymbolRanks =
      ranksOf(Functions.size(), [&](Id F) { return Functions[F].Symbol; });
  std::vector<bool> IsFunctionAllowed;
  IsFunctionAllowed.reserve(Functions.size());
  for (const Tally::Function &F : Functions)
    IsFunctionAllowed.push_back(Allowed.allowsFunction(F.Symbol));

  Entries.reserve(Counted.records().size());
  for (Id Number = 0; Number < Counted.records().size(); ++Number) {
    const Tally::Record &R = Counted.records()[Number];
    if (!CountMoves && Counted.operations()[R.Operation].IsMove)
      continue;
    if (IsFunctionAllowed[R.Function] || isAllowed(R.At, Allowed)) {
      AllowedCount += R.Count;
      continue;
    }
    const Frame &At = reported(R.At);
    uint32_t Rank = At.Line != 0 ? Files[At.File].Rank
                                 : Files.size() + SymbolRanks[R.Function];
    Entries.push_back({Rank, At.Line, Number});
  }
  sortIntoGroups();
}

Finding Findings::operator[](size_t Number) const {
  Finding F;
  for (uint32_t I = Groups[Number].first; I < Groups[Number].second; ++I) {
    const Tally::Record &R = Counted.records()[Entries[I].Record];
    const Operation &Op = Counted.operations()[R.Operation];
    const Tally::Function &Within = Counted.functions()[R.Function];
    const auto &[Input, UnitName] = Units[Within.Unit];
    F.Opcodes[Op.Opcode] += R.Count;
    F.Units[UnitName][Op.Opcode] += R.Count;
    if (F.Symbols.empty() || F.Symbols.back() != Within.Symbol)
      F.Symbols.push_back(Within.Symbol);
    if (!Op.Why.Kind.empty())
      F.Causes.insert(Op.Why);

    const Frame &At = reported(R.At);
    if (UnitName == F.Units.begin()->first) {
      F.FirstInput = Input;
      F.RecordedPath = Counted.files()[At.File];
    }
    if (At.Line == 0)
      continue;
    F.At = lineOf(At);
    if (&At != innermost(&R.At))
      F.Through.insert(lineOf(*innermost(&R.At)));
    std::vector<SourceLine> Chain;
    for (Id C = At.Caller; C != NoId; C = Counted.callers()[C].Caller)
      if (SourceLine Call = lineOf(Counted.callers()[C]);
          Call.File != F.At.File || Call.Line != F.At.Line)
        Chain.push_back(Call);
    if (!Chain.empty())
      F.InlinedAt.insert(std::move(Chain));
  }
  sort(F.Symbols);
  F.Symbols.erase(unique(F.Symbols), F.Symbols.end());
  return F;
}

void Findings::eraseIf(function_ref<bool(size_t)> Unwanted) {
  size_t Kept = 0;
  for (size_t Number = 0; Number < Groups.size(); ++Number)
    if (!Unwanted(Number))
      Groups[Kept++] = Groups[Number];
  Groups.resize(Kept);
}
