//===- Baseline.cpp - Findings that are known already ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Baseline.h"
#include "SourceText.h"
#include "Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

#include <list>

using namespace llvm;
using namespace weft::fp64;

using Entry = Baseline::Entry;

static constexpr StringLiteral FormatName = "weft-fp64-baseline";
static constexpr int64_t FormatVersion = 1;
static constexpr size_t MaxBytes = 64U << 20U;
static constexpr unsigned MaxNesting = 16;

static StringRef dropComment(StringRef Line) {
  char Quote = 0;
  for (size_t At = 0; At < Line.size(); ++At) {
    if (!Quote && Line.substr(At).starts_with("//"))
      return Line.take_front(At);
    if (Line[At] == '\\')
      ++At;
    else if (Quote ? Line[At] == Quote : Line[At] == '"' || Line[At] == '\'')
      Quote = Quote ? '\0' : Line[At];
  }
  return Line;
}

/// A line's code, without its comment and with single blanks.
static std::string codeOf(StringRef Line) {
  SmallVector<StringRef> Words;
  SplitString(dropComment(Line), Words);
  return printable(join(Words, " "));
}

Baseline::Baseline(const Findings &Found) {
  SourceText Source;
  for (size_t Number = 0; Number < Found.size(); ++Number) {
    Finding F = Found[Number];
    Entry &New = Entries.emplace_back();
    New.File = printable(F.At.File);
    New.Function = printable(F.Symbols.front());
    New.Text = codeOf(Source.lineOf(F));
    New.Line = F.At.Line;
    for (const auto &[Unit, Opcodes] : F.Units)
      for (const auto &[Opcode, Count] : Opcodes) {
        uint64_t &Most = New.Opcodes[printable(Opcode)];
        Most = std::max(Most, Count);
      }
  }
}

void Baseline::print(raw_ostream &OS) const {
  // An entry a line suits diffs and merges.
  OS << "{\n  \"format\": \"" << FormatName
     << "\",\n  \"version\": " << FormatVersion << ",\n  \"findings\": [";
  ListSeparator Comma(",");
  for (const Entry &E : Entries) {
    OS << Comma << "\n    ";
    json::OStream J(OS);
    J.object([&] {
      J.attribute("file", E.File);
      J.attribute("line", E.Line);
      J.attribute("text", E.Text);
      J.attribute("function", E.Function);
      J.attributeObject("opcodes", [&] {
        for (const auto &[Opcode, Count] : E.Opcodes)
          J.attribute(Opcode, Count);
      });
    });
  }
  OS << "\n  ]\n}\n";
}

namespace weft::fp64 {
static bool fromJSON(const json::Value &V, Entry &E, json::Path Where) {
  json::ObjectMapper Fields(V, Where);
  return Fields && Fields.map("file", E.File) && Fields.map("line", E.Line) &&
         Fields.map("text", E.Text) && Fields.map("function", E.Function) &&
         Fields.map("opcodes", E.Opcodes);
}
} // namespace weft::fp64

/// LLVM's messages are of the form "[LINE:COLUMN, byte=OFFSET]: CAUSE".
static Error syntaxError(StringRef Path, Error E) {
  std::string Message = toString(std::move(E));
  uint64_t Line = 0;
  StringRef(Message).drop_front().split(':').first.getAsInteger(10, Line);
  return errorAt(Path, Line,
                 "the baseline is not valid JSON: " +
                     StringRef(Message).split("]: ").second);
}

Expected<Baseline> Baseline::read(StringRef Path) {
  Expected<std::string> Text = readOwnFile(Path, MaxBytes);
  if (!Text)
    return Text.takeError();
  if (Error E = checkNesting(Path, *Text, MaxNesting, Syntax::Json))
    return E;
  Expected<json::Value> Parsed = json::parse(*Text);
  if (!Parsed)
    return syntaxError(Path, Parsed.takeError());

  const json::Object *Top = Parsed->getAsObject();
  if (!Top || Top->getString("format") != FormatName)
    return errorAt(Path, 1,
                   "this is not a baseline; make one with --write-baseline");
  if (Top->getInteger("version") != FormatVersion)
    return errorAt(Path, 0,
                   "this Weft reads only baselines of version " +
                       Twine(FormatVersion) +
                       "; update Weft, or write the baseline again");
  Baseline Known;
  json::Path::Root Where("baseline");
  if (!json::ObjectMapper(*Parsed, Where).map("findings", Known.Entries))
    return errorAt(Path, 0, printable(toString(Where.getError())));
  return Known;
}

Error Baseline::checkReplaceable(StringRef Path) {
  if (!sys::fs::is_regular_file(Path))
    return Error::success();
  Expected<std::string> Text = readOwnFile(Path, MaxBytes);
  if (!Text)
    return Text.takeError();
  if (Text->empty() || StringRef(*Text).contains(FormatName))
    return Error::success();
  return errorAt(Path, 0, "it exists and is not a baseline, so it is kept");
}

namespace {
/// What an entry and a finding must share, besides the file.
enum Likeness : uint8_t {
  SameText = 1,
  SameFunction = 2,
  SameLine = 4,
  SameCounts = 8
};
} // namespace

static std::string keyOf(const Entry &E, unsigned Shared) {
  std::string Key = E.File + '\n';
  if (Shared & SameText)
    copy_if(E.Text, std::back_inserter(Key), [](char C) { return C != ' '; });
  if (Shared & SameFunction)
    Key += '\n' + E.Function;
  if (Shared & SameLine)
    Key += '\n' + utostr(E.Line);
  if (Shared & SameCounts)
    for (const auto &[Opcode, Count] : E.Opcodes)
      Key += '\n' + Opcode + ' ' + utostr(Count);
  return Key;
}

static bool excuses(const Entry &Old, const Entry &New, unsigned Shared) {
  if (Shared & SameText)
    return true;
  // Where both have a text, it has the last word.
  if (!Old.Text.empty() && !New.Text.empty())
    return false;
  return all_of(New.Opcodes, [&](const auto &Now) {
    auto Then = Old.Opcodes.find(Now.first);
    return Then != Old.Opcodes.end() && Now.second <= Then->second;
  });
}

size_t Baseline::subtractFrom(Findings &Found) const {
  const std::vector<Entry> Current = Baseline(Found).Entries;
  std::vector<bool> IsUsed(Entries.size()), IsKnown(Current.size());
  // The closest pairs go first, so that of two like lines the new one is left.
  for (unsigned Shared : std::initializer_list<unsigned>{
           SameText | SameFunction | SameLine, SameText | SameFunction,
           SameText, SameCounts | SameFunction | SameLine,
           SameCounts | SameFunction, SameFunction, SameLine}) {
    auto TakesPart = [&](const Entry &E) {
      return !((Shared & SameText) && E.Text.empty()) &&
             !(Shared == SameLine && E.Line == 0);
    };
    StringMap<std::list<size_t>> Unused;
    for (size_t Old = 0; Old < Entries.size(); ++Old)
      if (!IsUsed[Old] && TakesPart(Entries[Old]))
        Unused[keyOf(Entries[Old], Shared)].push_back(Old);
    for (size_t New = 0; New < Current.size(); ++New) {
      if (IsKnown[New] || !TakesPart(Current[New]))
        continue;
      std::list<size_t> &Alike = Unused[keyOf(Current[New], Shared)];
      auto Match = find_if(Alike, [&](size_t Old) {
        return excuses(Entries[Old], Current[New], Shared);
      });
      if (Match != Alike.end()) {
        IsUsed[*Match] = IsKnown[New] = true;
        Alike.erase(Match);
      }
    }
  }
  Found.eraseIf([&](size_t Number) { return IsKnown[Number]; });
  return count(IsKnown, true);
}
