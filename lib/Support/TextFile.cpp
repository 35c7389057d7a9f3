//===- TextFile.cpp - Reading text within limits --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Support/TextFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace weft;

static Error cannotRead(Error Why) {
  return createStringError("cannot read it: " + toString(std::move(Why)));
}

static Expected<std::string> readBytes(StringRef Path, size_t MaxBytes) {
  Expected<sys::fs::file_t> File = sys::fs::openNativeFileForRead(Path);
  if (!File)
    return cannotRead(File.takeError());
  scope_exit Close([&] { std::ignore = sys::fs::closeFile(*File); });
  sys::fs::file_status Status;
  bool IsTooLarge =
      !sys::fs::status(*File, Status) && Status.getSize() > MaxBytes;

  constexpr size_t Step = 1U << 16U;
  std::string Bytes;
  for (size_t Read = Step; Read > 0 && !IsTooLarge;) {
    size_t Old = Bytes.size();
    Bytes.resize(Old + Step);
    if (Error E =
            sys::fs::readNativeFile(*File, {&Bytes[Old], Step}).moveInto(Read))
      return cannotRead(std::move(E));
    Bytes.resize(Old + Read);
    IsTooLarge = Bytes.size() > MaxBytes;
  }
  if (IsTooLarge)
    return createStringError("it is larger than the limit of " +
                             Twine(MaxBytes >> 20U) + " MiB");
  return Bytes;
}

Expected<std::string> weft::readTextFile(StringRef Path, size_t MaxBytes) {
  Expected<std::string> Text = readBytes(Path, MaxBytes);
  if (!Text)
    return Text;
  if (ArrayRef Bytes(Text->data(), Text->size());
      hasUTF16ByteOrderMark(Bytes)) {
    std::string Converted;
    if (!convertUTF16ToUTF8String(Bytes, Converted))
      return createStringError("it starts as UTF-16, but is not valid UTF-16");
    return Converted;
  }
  if (StringRef Mark = "\xEF\xBB\xBF"; StringRef(*Text).starts_with(Mark))
    Text->erase(0, Mark.size());
  return Text;
}

std::optional<size_t> weft::findDeepNesting(StringRef Text, unsigned Limit,
                                            Syntax Kind) {
  unsigned Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (InString) {
      // IR writes a quote as \22.
      At += C == '\\' && Kind == Syntax::Json;
      InString = C != '"';
    } else if (C == '"') {
      InString = true;
    } else if (C == ';' && Kind == Syntax::Ir) {
      At = std::min(Text.find('\n', At), Text.size());
    } else if (C == ')' || C == ']' || C == '}' || C == '>') {
      Depth -= Depth != 0;
    } else if ((C == '(' || C == '[' || C == '{' || C == '<') &&
               ++Depth > Limit) {
      return Text.take_front(At).count('\n') + 1;
    }
  }
  return std::nullopt;
}
