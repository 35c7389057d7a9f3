//===- Text.cpp - Text files, names and errors about them -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Text.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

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

Expected<std::string> fp64::readTextFile(StringRef Path, size_t MaxBytes) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return errorAt(Path, 0, "cannot read it: " + File.getError().message());
  StringRef Text = (*File)->getBuffer();
  if (Text.size() > MaxBytes)
    return errorAt(Path, 0,
                   "it is larger than the limit of " + Twine(MaxBytes >> 20U) +
                       " MiB");
  ArrayRef<char> Bytes(Text.data(), Text.size());
  if (!hasUTF16ByteOrderMark(Bytes))
    return withoutByteOrderMark(Text).str();
  std::string Converted;
  if (!convertUTF16ToUTF8String(Bytes, Converted))
    return errorAt(Path, 1, "it starts as UTF-16, but is not valid UTF-16");
  return Converted;
}

Error fp64::checkNesting(StringRef File, StringRef Text, unsigned Limit,
                         bool IsIr) {
  unsigned Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (InString) {
      // IR writes a quote as \22.
      At += C == '\\' && !IsIr;
      InString = C != '"';
    } else if (C == '"') {
      InString = true;
    } else if (C == ';' && IsIr) {
      At = std::min(Text.find('\n', At), Text.size());
    } else if (C == ')' || C == ']' || C == '}' || C == '>') {
      Depth -= Depth != 0;
    } else if ((C == '(' || C == '[' || C == '{' || C == '<') &&
               ++Depth > Limit) {
      return errorAt(File, Text.take_front(At).count('\n') + 1,
                     "brackets nest deeper than the limit of " + Twine(Limit));
    }
  }
  return Error::success();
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
