//===- TextReports.cpp - Findings for people and for GitHub ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reports.h"
#include "SourceText.h"
#include "Text.h"
#include "weft/Fp64/Message.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

namespace {
class Summary {
public:
  void add(const Finding &F) {
    Instructions += F.instructions();
    ++(F.hasLine() ? Lines : Functions);
  }
  void print(const Report &R, raw_ostream &OS) const;

private:
  uint64_t Instructions = 0, Lines = 0, Functions = 0;
};
} // namespace

void Summary::print(const Report &R, raw_ostream &OS) const {
  StringRef New = R.Known != 0 ? "new " : "";
  if (Instructions == 0)
    OS << "No " << New << "FP64 instructions";
  else
    OS << countOf(Instructions, (New + "FP64 instruction").str());
  if (Lines != 0)
    OS << " on " << countOf(Lines, "line");
  if (Functions != 0)
    OS << (Lines ? " and" : "") << " in " << countOf(Functions, "function");
  OS << " (" << countOf(R.Units, "unit") << " read";
  if (uint64_t Allowed = R.Found.allowedInstructions())
    OS << "; " << countOf(Allowed, "instruction") << " allowed";
  if (R.Known != 0)
    OS << "; " << countOf(R.Known, "finding") << " in the baseline";
  OS << ").\n";
  if (R.Gone != 0)
    OS << "The baseline has " << countOf(R.Gone, "finding")
       << " that did not occur; --write-baseline updates it.\n";
  if (Functions != 0 && Lines == 0)
    OS << "For source lines, compile with -lineinfo (nvcc) or "
          "-gline-tables-only (clang, Weft).\n";
}

void fp64::printText(const Report &R, raw_ostream &OS) {
  Summary Totals;
  SourceText Source;
  for (size_t Number = 0; Number < R.Found.size(); ++Number) {
    Finding F = R.Found[Number];
    Totals.add(F);
    OS << (F.hasLine() ? F.At.str() : printable(F.FirstInput)) << ": "
       << headline(F) << '\n';
    if (std::string Code = Source.lineOf(F).str(); !Code.empty()) {
      std::replace(Code.begin(), Code.end(), '\t', ' ');
      OS << "  | " << printable(Code) << '\n';
    }
    for (const std::string &Line : explanation(F))
      OS << "  " << Line << '\n';
    for (const std::string &Line : whereabouts(F))
      OS << "  " << Line << '\n';
  }
  Totals.print(R, OS);
}

/// A workflow command's message must not end its line, and a property must not
/// end the list of them either.
static void printEscaped(StringRef Text, bool IsProperty, raw_ostream &OS) {
  for (char C : Text)
    if (StringRef(IsProperty ? "%\r\n:," : "%\r\n").contains(C))
      OS << '%' << toHex(StringRef(&C, 1));
    else
      OS << C;
}

void fp64::printGitHub(const Report &R, raw_ostream &OS) {
  Summary Totals;
  for (size_t Number = 0; Number < R.Found.size(); ++Number) {
    Finding F = R.Found[Number];
    Totals.add(F);
    OS << "::warning ";
    if (F.hasLine()) {
      OS << "file=";
      printEscaped(F.At.File, /*IsProperty=*/true, OS);
      OS << ",line=" << F.At.Line << ',';
    }
    OS << "title=FP64 in GPU code::";
    std::vector<std::string> Lines = {headline(F)};
    append_range(Lines, explanation(F));
    append_range(Lines, whereabouts(F));
    printEscaped(join(Lines, "\n"), /*IsProperty=*/false, OS);
    OS << '\n';
  }
  Totals.print(R, OS);
}
