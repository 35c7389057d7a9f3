//===- AllowList.cpp - Double precision that is meant ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/AllowList.h"
#include "Text.h"
#include "weft/Fp64/Paths.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace weft::fp64;

static constexpr size_t MaxBytes = 1U << 20U;

/// A comment starts the line, or follows a blank.
static StringRef withoutComment(StringRef Line) {
  for (size_t At = 0; At < Line.size(); ++At)
    if (Line[At] == '#' && (At == 0 || isSpace(Line[At - 1])))
      return Line.take_front(At);
  return Line;
}

/// Only * and ? are special, since brackets occur in paths and in C++ names.
static std::string toGlob(StringRef Pattern) {
  std::string Glob;
  for (char C : Pattern) {
    if (StringRef("[]{}\\").contains(C))
      Glob += '\\';
    Glob += C;
  }
  return Glob;
}

Error AllowList::add(StringRef Line) {
  if (Line.consume_front("version:"))
    return Line.trim() == "1"
               ? Error::success()
               : createStringError("this Weft reads allow-lists of version 1, "
                                   "not '" +
                                   excerpt(Line.trim()) + "'");
  Entry New;
  std::vector<Entry> *List = &Files;
  if (Line.consume_front("function:")) {
    List = &Functions;
  } else if (size_t Colon = Line.rfind(':');
             Colon != StringRef::npos &&
             !(Colon == 1 && isAbsolutePath(Line))) {
    StringRef Range = Line.drop_front(Colon + 1);
    auto [First, Last] = Range.split('-');
    if (First.trim().getAsInteger(10, New.First) ||
        (Range.contains('-') ? Last : First)
            .trim()
            .getAsInteger(10, New.Last) ||
        New.First == 0 || New.Last < New.First ||
        Line.slice(2, Colon).contains(':'))
      return createStringError(
          "'" + excerpt(Line) +
          "' is not PATH, PATH:LINE, PATH:FIRST-LAST or function:NAME");
    Line = Line.take_front(Colon);
    List = &Lines;
  }
  Line = Line.trim();
  if (Line.empty())
    return createStringError("the entry names no file or function");

  New.Text = std::make_unique<std::string>(
      toGlob(List == &Functions ? Line.str() : normalizePath(Line)));
  if (Error E = GlobPattern::create(*New.Text).moveInto(New.Pattern))
    return E;
  List->push_back(std::move(New));
  return Error::success();
}

Error AllowList::read(StringRef Path) {
  Expected<std::string> Text = readOwnFile(Path, MaxBytes);
  if (!Text)
    return Text.takeError();
  StringRef Rest = *Text;
  for (uint64_t Number = 1; !Rest.empty(); ++Number) {
    StringRef Line = Rest.take_front(Rest.find_first_of("\r\n"));
    Rest = Rest.drop_front(Line.size());
    Rest.consume_front("\r");
    Rest.consume_front("\n");
    if (any_of(Line, isControl))
      return errorAt(Path, Number, "an allow-list is text, and this is not");
    Line = withoutComment(Line).trim();
    if (Error E = Line.empty() ? Error::success() : add(Line))
      return errorAt(Path, Number, toString(std::move(E)));
  }
  return Error::success();
}

/// A pattern may match any run of whole components, so that it can name a
/// folder, and need not know where the checkout is.
bool AllowList::matchesPath(const Entry &E, StringRef File) {
  // An absolute entry must also match a path that was made relative.
  if (isAbsolutePath(*E.Text) && !isAbsolutePath(File))
    return matchesPath(E, makeAbsolute(File));
  for (StringRef Tail = File; !Tail.empty(); Tail = Tail.split('/').second)
    for (StringRef Run = Tail; !Run.empty();
         Run = Run.take_front(Run.contains('/') ? Run.rfind('/') : 0))
      if (E.Pattern.match(Run))
        return true;
  return false;
}

bool AllowList::allowsLine(StringRef File, unsigned Line) const {
  return any_of(Lines, [&](const Entry &E) {
    return E.First <= Line && Line <= E.Last && matchesPath(E, File);
  });
}

bool AllowList::allowsFile(StringRef File) const {
  return any_of(Files, [&](const Entry &E) { return matchesPath(E, File); });
}

bool AllowList::allowsFunction(StringRef Symbol) const {
  if (Functions.empty())
    return false;
  std::string Full = readableName(Symbol), Short = plainName(Symbol);
  return any_of(Functions, [&](const Entry &E) {
    return E.Pattern.match(Symbol) || E.Pattern.match(Full) ||
           E.Pattern.match(Short);
  });
}
