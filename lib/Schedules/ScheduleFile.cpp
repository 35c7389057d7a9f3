//===- ScheduleFile.cpp - Schedules as text -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Schedules/ScheduleFile.h"

#include "weft/Support/TextFile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <array>

using namespace llvm;
using namespace weft;

static constexpr StringLiteral Magic = "weft-schedule";
static constexpr size_t MaxFileBytes = 64 << 20, MaxSteps = 1000;
static constexpr int MaxSize = 1 << 20;

namespace {
enum class Operands : uint8_t { None, Tasklets, Loops };

struct StepForm {
  StringLiteral Name;
  Operands Kind;
  unsigned FewestGroups, MostGroups, FewestSizes, MostSizes;
  StringLiteral Example;
};
} // namespace

static constexpr std::array<StepForm, 16> Forms = {{
    {"block", Operands::Loops, 1, 1, 1, 1, "T0:i2 T1:i1 by 64"},
    {"distribute", Operands::Tasklets, 2, UINT_MAX, 0, 0, "T0 | T1 T2"},
    {"interchange", Operands::Loops, 1, 1, 0, 0, "T0:i1 T1:i1"},
    {"tile", Operands::Loops, 1, 1, 1, 1, "T0:i1 by 64"},
    {"skew", Operands::Loops, 2, 2, 1, 1, "T0:i1 | T0:i0 by 2"},
    {"contract", Operands::Tasklets, 1, 1, 0, 3, "T1 by 2040 128 256"},
    {"fuse-into", Operands::Tasklets, 2, 2, 0, 0, "T1 | T0"},
    {"reduce", Operands::Tasklets, 1, 1, 0, 0, "T0 T1"},
    {"vectorize", Operands::Loops, 1, 1, 1, 1, "T0:i1 by 8"},
    {"unroll-and-jam", Operands::Loops, 1, 1, 1, 1, "T0:i0 by 4"},
    {"parallelize", Operands::Tasklets, 1, 1, 0, 0, "T0:i0"},
    {"collapse", Operands::Loops, 1, 1, 0, 0, "T0:i0"},
    {"take-turns", Operands::Loops, 1, 1, 0, 0, "T0:i0"},
    {"time-tile", Operands::Loops, 1, 1, 2, 8, "T0:i0 T1:i0 by 16 32 512"},
    {"require-threads", Operands::None, 0, 0, 0, 0, ""},
    {"search", Operands::None, 0, 0, 1, 1, "by 3"},
}};

std::string ScheduleStep::str() const {
  std::string Text = Name;
  for (const std::vector<StepOperand> &Group : Groups) {
    Text += &Group == Groups.data() ? "" : " |";
    for (const StepOperand &Own : Group) {
      Text += " T" + utostr(Own.Tasklet);
      if (Own.Dim)
        Text += (Own.Sign < 0 ? ":-i" : ":i") + utostr(*Own.Dim);
      if (Own.TileSize > 1)
        Text += "/" + itostr(Own.TileSize);
    }
  }
  Text += Sizes.empty() ? "" : " by";
  for (int Size : Sizes)
    Text += " " + itostr(Size);
  return Text;
}

std::string RegionSchedule::str() const {
  std::string Text;
  for (const std::string &Comment : Comments)
    Text += Comment + "\n";
  Text += "region " + Key + "\n";
  if (!Function.empty())
    Text += "  function " + Function + "\n";
  if (SourceLine != 0)
    Text += "  line " + utostr(SourceLine) + "\n";
  if (!Machine.empty())
    Text += "  machine " + Machine + "\n";
  if (!Loops.empty())
    Text += "  loops " + join(Loops, " ") + "\n";
  for (const ScheduleStep &Step : Steps)
    Text += "  " + Step.str() + "\n";
  return Text + "end\n";
}

static std::string quoted(StringRef Word) {
  std::string Text;
  raw_string_ostream OS(Text);
  printEscapedString(Word.take_front(40), OS);
  return "'" + Text + "'";
}

static std::optional<StepOperand> parseOperand(StringRef Word) {
  StepOperand Own;
  if (!Word.consume_front("T") || Word.consumeInteger(10, Own.Tasklet))
    return std::nullopt;
  if (Word.consume_front(":")) {
    Own.Sign = Word.consume_front("-") ? -1 : 1;
    if (!Word.consume_front("i") || Word.consumeInteger(10, Own.Dim.emplace()))
      return std::nullopt;
    if (Word.consume_front("/") &&
        (Word.consumeInteger(10, Own.TileSize) || Own.TileSize < 2))
      return std::nullopt;
  }
  return Word.empty() ? std::optional(Own) : std::nullopt;
}

static Expected<ScheduleStep> parseStep(ArrayRef<StringRef> Words) {
  const auto *Form = find_if(
      Forms, [&](const StepForm &Own) { return Own.Name == Words.front(); });
  if (Form == Forms.end())
    return createStringError(
        "unknown step " + quoted(Words.front()) + "; the steps are " +
        join(map_range(Forms, [](const StepForm &Own) { return Own.Name; }),
             ", "));
  auto Malformed = [&](const Twine &Why) {
    return createStringError(
        Why + "; write it like '" +
        StringRef((Form->Name + " " + Form->Example).str()).rtrim() + "'");
  };

  ScheduleStep Step{Form->Name.str()};
  const auto *By = find(Words, "by");
  for (StringRef Word : make_range(Words.begin() + 1, By)) {
    if (Step.Groups.empty() || Word == "|")
      Step.Groups.emplace_back();
    if (Word == "|")
      continue;
    std::optional<StepOperand> Own = parseOperand(Word);
    if (!Own || (Form->Kind == Operands::Loops && !Own->Dim))
      return Malformed(quoted(Word) + " is not a " +
                       (Form->Kind == Operands::Loops ? "loop" : "tasklet"));
    Step.Groups.back().push_back(*Own);
  }
  for (StringRef Word : make_range(std::min(By + 1, Words.end()), Words.end()))
    if (int &Size = Step.Sizes.emplace_back();
        Word.getAsInteger(10, Size) || Size < -MaxSize || Size > MaxSize)
      return Malformed(quoted(Word) + " is not a size of at most " +
                       Twine(MaxSize));
  if (Step.Groups.size() < Form->FewestGroups ||
      Step.Groups.size() > Form->MostGroups ||
      any_of(Step.Groups, [](const auto &Group) { return Group.empty(); }))
    return Malformed("the step has the wrong operands");
  if (Step.Sizes.size() < Form->FewestSizes ||
      Step.Sizes.size() > Form->MostSizes)
    return Malformed("the step has the wrong number of sizes");
  return Step;
}

/// Applies one line between "region" and "end".
static Error parseMember(ArrayRef<StringRef> Words, unsigned Line,
                         RegionSchedule &Entry) {
  StringRef Name = Words.front();
  if (is_contained({"function", "machine", "line"}, Name) && Words.size() != 2)
    return createStringError("'" + Name + "' takes one word");
  if (Name == "function" || Name == "machine") {
    (Name == "function" ? Entry.Function : Entry.Machine) = Words[1];
  } else if (Name == "line") {
    if (Words[1].getAsInteger(10, Entry.SourceLine))
      return createStringError(quoted(Words[1]) + " is not a line number");
  } else if (Name == "loops") {
    Entry.Loops.assign(Words.begin() + 1, Words.end());
  } else if (Entry.Steps.size() == MaxSteps) {
    return createStringError("a region has more than " + Twine(MaxSteps) +
                             " steps");
  } else {
    if (Error E = parseStep(Words).moveInto(Entry.Steps.emplace_back()))
      return E;
    Entry.Steps.back().Line = Line;
  }
  return Error::success();
}

static Error checkHeader(ArrayRef<StringRef> Words) {
  unsigned Version = 0;
  if (Words.size() != 2 || Words[0] != Magic ||
      Words[1].getAsInteger(10, Version))
    return createStringError("expected '" + Magic + " " +
                             Twine(ScheduleFile::Version) +
                             "'; is this a schedule file in UTF-8?");
  if (Version != ScheduleFile::Version)
    return createStringError("the format has version " + Twine(Version) +
                             ", and this Weft reads version " +
                             Twine(ScheduleFile::Version));
  return Error::success();
}

Expected<ScheduleFile> ScheduleFile::parse(StringRef Text, StringRef Path) {
  ScheduleFile File;
  std::vector<std::string> Comments;
  bool HasHeader = false, IsOpen = false;
  auto Apply = [&](ArrayRef<StringRef> Words, unsigned Line) -> Error {
    // Files may be joined end to end.
    if (!std::exchange(HasHeader, true) || (!IsOpen && Words[0] == Magic))
      return checkHeader(Words);
    if (IsOpen && Words[0] == "end" && Words.size() == 1) {
      IsOpen = false;
      return Error::success();
    }
    if (IsOpen)
      return Words[0] == "region"
                 ? createStringError("the region above has no 'end'")
                 : parseMember(Words, Line, File.Regions.back());
    if (Words.size() != 2 || Words[0] != "region" ||
        !all_of(Words[1], isHexDigit))
      return createStringError("expected 'region' and a key in hexadecimal");
    IsOpen = true;
    File.Regions.emplace_back().Key = Words[1].lower();
    File.Regions.back().Comments = std::exchange(Comments, {});
    return Error::success();
  };

  unsigned Line = 0;
  auto At = [&](const Twine &Message) {
    return createStringError(Path + ":" + Twine(std::max(Line, 1U)) + ": " +
                             Message);
  };
  while (!Text.empty()) {
    StringRef Own =
        Text.take_until([](char C) { return C == '\n' || C == '\r'; });
    Text = Text.drop_front(Own.size());
    Text = Text.drop_front(Text.starts_with("\r\n") ? 2 : !Text.empty());
    ++Line;
    Own.consume_front("\xEF\xBB\xBF");
    if (size_t Hash = Own.find('#'); Hash != StringRef::npos)
      (IsOpen ? File.Regions.back().Comments : Comments)
          .push_back(Own.drop_front(Hash).rtrim().str());
    SmallVector<StringRef> Words;
    SplitString(Own.split('#').first, Words);
    if (Error E = Words.empty() ? Error::success() : Apply(Words, Line))
      return At(toString(std::move(E)));
  }
  if (!HasHeader)
    return At("the file is empty");
  if (IsOpen)
    return At("the last region has no 'end'; was the file cut short?");
  File.LastComments = std::move(Comments);
  return File;
}

Expected<ScheduleFile> ScheduleFile::read(StringRef Path) {
  Expected<std::string> Text = readTextFile(Path, MaxFileBytes);
  if (!Text)
    return createStringError(Path + ": " + toString(Text.takeError()));
  return parse(*Text, Path);
}

Error ScheduleFile::write(StringRef Path) const {
  return writeToOutput(Path, [&](raw_ostream &OS) {
    OS << Magic << ' ' << Version << '\n';
    for (const RegionSchedule &Entry : Regions)
      OS << '\n' << Entry.str();
    for (const std::string &Comment : LastComments)
      OS << Comment << '\n';
    return Error::success();
  });
}

const RegionSchedule *ScheduleFile::find(const RegionSchedule &Wanted) const {
  const RegionSchedule *Best = nullptr;
  auto Closeness = [&](const RegionSchedule &Entry) {
    return std::pair(!Entry.Function.empty(),
                     Entry.SourceLine == Wanted.SourceLine);
  };
  for (const RegionSchedule &Entry : Regions)
    if (Entry.Key == Wanted.Key &&
        (Entry.Function.empty() || Entry.Function == Wanted.Function) &&
        (Entry.Machine.empty() || Entry.Machine == Wanted.Machine) &&
        (!Best || Closeness(Entry) > Closeness(*Best)))
      Best = &Entry;
  return Best;
}
