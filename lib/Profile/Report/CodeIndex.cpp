//===- CodeIndex.cpp - The function, loop and nest at an address ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeIndex.h"

using namespace llvm;
using namespace weft::profile;

const SourceLoop &CodeIndex::sourceOf(const MachineLoop &L) {
  return Sources.try_emplace(&L, L).first->second;
}

const Verdicts &CodeIndex::verdictsOf(Binary &File) {
  return Notes.try_emplace(&File, File).first->second;
}

const LoopForest *CodeIndex::functionAt(const Location &Where) {
  std::optional<Symbol> Own =
      Where.isReadable() ? Where.File->functionAt(Where.Address) : std::nullopt;
  if (!Own)
    return nullptr;
  if (auto It = FunctionOf.find({Where.File, Own->Range.Begin});
      It != FunctionOf.end())
    return It->second;
  const LoopForest &New = Functions.emplace_back(*Where.File, *Own, Cpu);
  for (const Symbol &Part : New.Parts)
    FunctionOf.try_emplace({Where.File, Part.Range.Begin}, &New);
  return &New;
}

void CodeIndex::findNest(Place &P) {
  const Verdicts &Known = verdictsOf(P.Function->File);
  const Symbol &Function = P.Function->Parts.front();
  P.Nest = Known.generatorOf(Function);
  // LTO renames a function whose name another file has too.
  P.IsGenerated = P.Nest || Function.Name.contains(".weft");
  if (P.Nest || !P.Loop || Known.empty())
    return;
  auto [It, IsNew] = NestOf.try_emplace(P.Loop);
  if (IsNew) {
    ArrayRef<SourceFrame> Frames = sourceOf(*P.Loop).Frames;
    It->second = Frames.empty() ? Known.nestSomewhereIn(Function)
                                : Known.nestAround(Frames);
  }
  P.Nest = It->second;
}

Place CodeIndex::placeOf(const Location &Where) {
  Place P;
  P.Function = functionAt(Where);
  if (!P.Function)
    return P;
  P.Block = P.Function->blockAt(Where.Address);
  P.Loop = P.Block ? P.Function->innermostAt(*P.Block) : nullptr;
  findNest(P);
  return P;
}

Place CodeIndex::placeOf(const MachineLoop &L) {
  Place P{&L.Function, L.header(), &L};
  findNest(P);
  return P;
}
