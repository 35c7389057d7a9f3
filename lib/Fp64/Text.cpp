//===- Text.cpp - Text files, names and errors about them -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Text.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/JSON.h"

#include <cstdlib>

using namespace llvm;
using namespace weft;

Error fp64::errorAt(StringRef File, uint64_t Line, const Twine &Message) {
  // LLVM's own messages may have several lines.
  std::string Text = Message.str();
  return createStringError(
      printable(File) + (Line ? ":" + utostr(Line) : "") + ": " +
      printable(join(split(StringRef(Text).trim(), '\n'), "; ")));
}

Expected<std::string> fp64::readOwnFile(StringRef Path, size_t MaxBytes) {
  Expected<std::string> Text = readTextFile(Path, MaxBytes);
  if (!Text)
    return errorAt(Path, 0, toString(Text.takeError()));
  return Text;
}

Error fp64::checkNesting(StringRef File, StringRef Text, unsigned Limit,
                         Syntax Kind) {
  std::optional<size_t> Line = findDeepNesting(Text, Limit, Kind);
  return Line
             ? errorAt(File, *Line,
                       "brackets nest deeper than the limit of " + Twine(Limit))
             : Error::success();
}

std::string fp64::printable(StringRef Text) {
  std::string Result;
  for (unsigned char C : Text)
    if (C < ' ' || C == '\x7F')
      Result += "\\x" + utohexstr(C, /*LowerCase=*/false, /*Width=*/2);
    else
      Result += C;
  return json::isUTF8(Result) ? Result : json::fixUTF8(Result);
}

std::string fp64::excerpt(StringRef Text) {
  constexpr size_t Length = 40;
  return printable(Text.take_front(Length)) +
         (Text.size() > Length ? "..." : "");
}

/// The demangler is recursive, so very long names are left as they are.
static bool mayDemangle(StringRef Symbol) {
  constexpr size_t MaxLength = 4096;
  return Symbol.starts_with("_Z") && Symbol.size() <= MaxLength;
}

std::string fp64::readableName(StringRef Symbol) {
  return mayDemangle(Symbol) ? demangle(Symbol) : Symbol.str();
}

std::string fp64::plainName(StringRef Symbol) {
  std::string Mangled = Symbol.str();
  ItaniumPartialDemangler Parts;
  if (!mayDemangle(Symbol) || Parts.partialDemangle(Mangled.c_str()) ||
      !Parts.isFunction())
    return Mangled;
  auto Take = [](char *Owned) {
    std::string Text = Owned ? Owned : "";
    std::free(Owned);
    return Text;
  };
  std::string Scope = Take(Parts.getFunctionDeclContextName(nullptr, nullptr));
  return (Scope.empty() ? "" : Scope + "::") +
         Take(Parts.getFunctionBaseName(nullptr, nullptr));
}
