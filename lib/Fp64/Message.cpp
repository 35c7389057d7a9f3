//===- Message.cpp - A finding in words -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/Message.h"
#include "Text.h"

#include <climits>

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

std::string fp64::countOf(uint64_t Count, StringRef Noun) {
  return utostr(Count) + " " + Noun.str() + (Count == 1 ? "" : "s");
}

std::string fp64::headline(const Finding &F) {
  std::string Text = countOf(F.instructions(), "FP64 instruction");
  if (!F.hasLine())
    Text +=
        " with no source line in " + printable(readableName(F.Symbols.front()));
  StringRef Separator = ": ";
  for (const auto &[Opcode, Count] : F.Opcodes) {
    Text += Separator.str() + utostr(Count) + " \u00D7 " + printable(Opcode);
    Separator = ", ";
  }
  return Text;
}

std::vector<std::string> fp64::explanation(const Finding &F) {
  std::vector<std::string> Lines;
  Lines.reserve(F.Causes.size() + F.Through.size() + F.InlinedAt.size());
  for (const Cause &Why : F.Causes)
    Lines.push_back(printable(Why.Problem + "; " + Why.Fix));
  for (auto It = F.Through.begin(); It != F.Through.end();) {
    auto End = F.Through.upper_bound({It->File, UINT_MAX});
    size_t Others = std::distance(It, End) - 1;
    Lines.push_back("through " + It->str() +
                    (Others ? " and " + countOf(Others, "other line") : ""));
    It = End;
  }
  for (const std::vector<SourceLine> &Chain : F.InlinedAt) {
    std::string Line;
    for (const SourceLine &Call : Chain)
      Line += (Line.empty() ? "inlined at " : ", from ") + Call.str();
    Lines.push_back(std::move(Line));
  }
  return Lines;
}

std::vector<std::string> fp64::whereabouts(const Finding &F) {
  std::vector<std::string> Lines;
  if (F.hasLine()) {
    // A template's line may be in thousands.
    constexpr size_t MaxNamed = 4;
    std::string Line = F.Symbols.size() == 1 ? "function: " : "functions: ";
    for (size_t N = 0; N < std::min(MaxNamed, F.Symbols.size()); ++N)
      Line += (N ? "; " : "") + printable(readableName(F.Symbols[N]));
    if (F.Symbols.size() > MaxNamed)
      Line += "; and " + utostr(F.Symbols.size() - MaxNamed) + " more";
    Lines.push_back(std::move(Line));
  }
  std::string Line = F.Units.size() == 1 ? "unit: " : "units: ";
  ListSeparator Comma;
  for (const auto &[Name, Opcodes] : F.Units)
    Line += StringRef(Comma).str() + printable(Name);
  Lines.push_back(std::move(Line));
  return Lines;
}
