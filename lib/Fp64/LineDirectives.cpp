//===- LineDirectives.cpp - .file and .loc in assembly --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LineDirectives.h"
#include "Text.h"
#include "weft/Fp64/Paths.h"

using namespace llvm;
using namespace weft::fp64;

static bool consumeNumber(StringRef &Rest, uint32_t &Number) {
  skipBlanks(Rest);
  // The largest values are DenseMap's own.
  return !Rest.consumeInteger(10, Number) && Number <= INT32_MAX;
}

static bool consumeWord(StringRef &Rest, StringRef Word) {
  skipBlanks(Rest);
  return Rest.consume_front(Word);
}

static std::optional<std::string> consumeString(StringRef &Rest) {
  if (!consumeWord(Rest, "\""))
    return std::nullopt;
  std::string Value;
  while (!Rest.consume_front("\"")) {
    if (Rest.empty())
      return std::nullopt;
    uint8_t Byte = Rest.front();
    size_t Length = 1;
    if (Rest.starts_with("\\\\") || Rest.starts_with("\\\"")) {
      Byte = Rest[1];
      Length = 2;
    } else if (Byte == '\\' && Rest.size() > 3 &&
               !Rest.substr(1, 3).getAsInteger(8, Byte)) {
      Length = 4;
    }
    Value += char(Byte);
    Rest = Rest.drop_front(Length);
  }
  return Value;
}

LineDirectives::File &LineDirectives::file(uint32_t Number) {
  File &F = Files[Number];
  if (F.Slot == NoId) {
    F.Slot = Counted.unnamedFile();
    F.FirstUse = Text.number();
  }
  return F;
}

Error LineDirectives::readFile(StringRef &Rest) {
  uint32_t Number = 0;
  // Without a number, it names the module and is not for .loc.
  bool IsNumbered = consumeNumber(Rest, Number);
  std::optional<std::string> Path = consumeString(Rest);
  if (!Path)
    return Text.error("malformed .file: expected a number and a quoted path");
  if (std::optional<std::string> Name = consumeString(Rest)) {
    if (IsNumbered && Number == 0)
      Base = *Path;
    Path = joinPath(*Path, *Name);
  }
  if (IsNumbered)
    file(Number).Path = std::move(Path);
  // A time stamp, a size or a checksum.
  Rest = "";
  return Error::success();
}

Expected<Id> LineDirectives::callerAt(const Frame &Site) {
  Id Caller = Counted.caller(Site);
  if (Counted.depthOf(Caller) > MaxInlineDepth)
    return Text.error("calls are inlined deeper than the limit of " +
                      Twine(MaxInlineDepth));
  return Caller;
}

Error LineDirectives::readInlinedAt(StringRef &Rest) {
  if (consumeWord(Rest, "function_name"))
    Rest = Rest.split(',').second;
  Position At;
  auto &[Number, Line, Column] = At;
  if (!consumeWord(Rest, "inlined_at") || !consumeNumber(Rest, Number) ||
      !consumeNumber(Rest, Line) || !consumeNumber(Rest, Column))
    return Text.error("malformed .loc: expected 'function_name LABEL, "
                      "inlined_at FILE LINE COLUMN'");
  return callerAt({file(Number).Slot, Line, Inlined.lookup(At)})
      .moveInto(Current.Caller);
}

Error LineDirectives::readLoc(StringRef &Rest) {
  Position At;
  auto &[Number, Line, Column] = At;
  if (!consumeNumber(Rest, Number) || !consumeNumber(Rest, Line))
    return Text.error("malformed .loc: expected a file's number and a line");
  consumeNumber(Rest, Column);
  CurrentFile = &file(Number);
  Frame Last = std::exchange(Current, {CurrentFile->Slot, Line, NoId});
  Chain = "";
  if (OwnFile == NoId)
    OwnFile = Current.File;
  if (!consumeWord(Rest, ",")) {
    // After a line 0, nvcc goes on in an inlined function without saying so.
    if (Current.File != OwnFile && Current.File == Last.File &&
        (Line == 0 || Last.Line == 0))
      Current.Caller = Last.Caller;
    else
      Inlined.erase(At);
    return Error::success();
  }
  if (Error E = readInlinedAt(Rest))
    return E;
  Inlined[At] = Current.Caller;
  return Error::success();
}

/// Splits "PATH:LINE" or "PATH:LINE:COLUMN". The line is 0 for anything else.
static std::pair<StringRef, uint32_t> splitPosition(StringRef Text) {
  uint32_t Line = 0;
  for (int Numbers = 0; Numbers < 2; ++Numbers) {
    auto [Before, Last] = Text.rsplit(':');
    if (Last.getAsInteger(10, Line))
      break;
    Text = Before;
  }
  return {Text, Line};
}

void LineDirectives::readComment(StringRef Comment) {
  auto [Own, Calls] = Comment.split(" @[ ");
  Chain = Calls;
  if (CurrentFile->Alias.empty())
    CurrentFile->Alias = splitPosition(Own.trim()).first;
}

Error LineDirectives::readChain() {
  SmallVector<StringRef> Calls;
  std::exchange(Chain, "").rtrim(" \t]").split(Calls, " @[ ",
                                               MaxInlineDepth + 1);
  Current.Caller = NoId;
  for (StringRef Call : reverse(Calls)) {
    auto [Alias, Line] = splitPosition(Call);
    Id &Slot = AliasSlots[Alias];
    if (Slot == NoId)
      Slot = Counted.unnamedFile();
    if (Error E =
            callerAt({Slot, Line, Current.Caller}).moveInto(Current.Caller))
      return E;
  }
  return Error::success();
}

void LineDirectives::beginFunction() {
  Current = {};
  OwnFile = NoId;
  Chain = "";
  Inlined.clear();
}

Error LineDirectives::count(Id Operation) {
  if (Error E = Chain.empty() ? Error::success() : readChain())
    return E;
  Counted.count(Current, Operation);
  return Error::success();
}

Error LineDirectives::finish() {
  StringMap<std::string> PathOfAlias;
  for (auto &[Number, F] : Files) {
    if (!F.Path)
      return Text.errorAt(F.FirstUse,
                          ".loc refers to file " + Twine(Number) +
                              ", which no .file names; is the file truncated?");
    std::string Path = Number == 0 ? *F.Path : joinPath(Base, *F.Path);
    if (StringRef Directory = Path;
        Base.empty() && !F.Alias.empty() && Directory.consume_back(F.Alias))
      Base = Directory;
    Counted.nameFile(F.Slot, Path);
    PathOfAlias.try_emplace(F.Alias, Path);
  }
  for (const auto &[Alias, Slot] : AliasSlots) {
    auto Known = PathOfAlias.find(Alias);
    Counted.nameFile(Slot, Known != PathOfAlias.end() ? Known->second
                                                      : joinPath(Base, Alias));
  }
  Files.clear();
  Base.clear();
  AliasSlots.clear();
  beginFunction();
  return Error::success();
}
