//===- Csv.cpp - A profile for spreadsheets -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Formats.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace weft::profile;

namespace {
/// One record of RFC 4180, which ends with this object.
class Record {
public:
  explicit Record(raw_ostream &OS) : OS(OS) {}
  ~Record() { OS << "\r\n"; }

  Record &text(StringRef Text) {
    OS << Comma;
    if (Text.empty())
      return *this;
    // A spreadsheet would take these for the start of a formula.
    bool IsFormula = StringRef("=+-@").contains(*Text.ltrim().str().c_str()) ||
                     Text.front() == '\t' || Text.front() == '\r';
    OS << (IsFormula ? "\"'" : "\"");
    for (char C : json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text))
      C == '"' ? OS << "\"\"" : OS << C;
    OS << '"';
    return *this;
  }

  Record &number(std::optional<double> Value) {
    OS << Comma;
    if (Value)
      OS << format("%.9g", *Value);
    return *this;
  }

  Record &names(ArrayRef<StringRef> Names) {
    for (StringRef Name : Names)
      OS << Comma << Name;
    return *this;
  }

  /// Lines go apart from the file, since a spreadsheet reads 3-7 as a date.
  Record &source(const std::optional<SourceRange> &Range) {
    return Range ? text(Range->File)
                       .number(Range->FirstLine)
                       .number(Range->LastLine)
                 : text("").text("").text("");
  }

private:
  raw_ostream &OS;
  ListSeparator Comma{","};
};
} // namespace

static void writeVerdict(const Nest &Own, Record &Out) {
  std::vector<std::string> Texts, Fixes;
  for (const Remark &R : Own.Remarks) {
    Texts.push_back(R.Outcome + ": " + R.Text);
    if (!R.Fix.empty())
      Fixes.push_back(R.Fix);
  }
  Out.text(join(Texts, "; ")).text(join(Fixes, "; "));
  if (Own.Counts)
    Out.number(Own.Counts->Passed).number(Own.Counts->Failed);
  else
    Out.text("").text("");
}

static void writeLoop(const Profile &P, const LoopRow &Row, raw_ostream &OS) {
  Record Out(OS);
  Out.number(Row.Id).source(Row.Source).text(Row.Function).text(Row.Module);
  Out.text(LevelNames[size_t(Row.Nesting)]);
  std::vector<std::string> Estimates, Absent;
  for (const ColumnInfo &C : Columns) {
    const Figure &F = Row.Values[C.Which];
    Out.number(F.Value);
    if (F.IsEstimate)
      Estimates.push_back(C.Key.str());
    if (!F.Value)
      Absent.push_back((C.Key + ": " + F.WhyAbsent).str());
  }
  Out.text(P.outcomeOf(Row));
  const Nest *Own = P.nestOf(Row);
  writeVerdict(Own ? *Own : Nest(), Out);
  Out.text(join(Estimates, " ")).text(join(Absent, "; "));
}

static void writeComparison(const Report &R, raw_ostream &OS) {
  Record(OS).names({"file", "first_line", "last_line", "function",
                    "seconds_before", "seconds_after", "speedup"});
  for (const ComparedLoop &Loop : R.Compared->Loops)
    if (Loop.Percent >= R.Threshold)
      Record(OS)
          .source(Loop.Source)
          .text(Loop.Function)
          .number(Loop.Before)
          .number(Loop.After)
          .number(Loop.speedup());
}

void weft::profile::writeCsv(const Report &R, raw_ostream &OS) {
  if (R.Compared)
    return writeComparison(R, OS);
  std::vector<StringRef> Head = {
      "id", "file", "first_line", "last_line", "function", "module", "level"};
  for (const ColumnInfo &C : Columns)
    Head.push_back(C.Key);
  Record(OS).names(Head).names({"weft", "weft_remarks", "weft_fix",
                                "guard_passed", "guard_failed", "estimates",
                                "absent"});
  for (const LoopRow &Row : R.Data.Loops)
    if (R.shows(Row))
      writeLoop(R.Data, Row, OS);
}
