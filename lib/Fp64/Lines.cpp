//===- Lines.cpp - The lines of a large text ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lines.h"
#include "Text.h"

#include "llvm/Support/Alignment.h"

#include <sys/mman.h>

using namespace llvm;
using namespace weft::fp64;

/// Compilers write all of an array's initialiser on one line.
static constexpr size_t MaxLineBytes = 128U << 20U;

/// Lets go of the whole pages in \p Read, and returns what is left of it. The
/// kernel reads them again if they are touched.
static StringRef release(StringRef Read) {
  const Align Chunk(1U << 21U);
  if (Read.size() < 2 * Chunk.value())
    return Read;
  Read = Read.drop_front(offsetToAlignedAddr(Read.data(), Chunk));
  size_t Size = alignDown(Read.size(), Chunk.value());
  madvise(const_cast<char *>(Read.data()), Size, MADV_DONTNEED);
  return Read.drop_front(Size);
}

Error Lines::errorAt(uint64_t Line, const Twine &Message) const {
  return fp64::errorAt(In.Name.name(), Line, Message);
}

Error Lines::forEach(function_ref<Error(StringRef)> Visit) {
  // NVRTC's output ends in a zero byte.
  StringRef Rest = withoutByteOrderMark(In.Bytes).rtrim('\0');
  const char *Held = Rest.data();
  while (!Rest.empty()) {
    ++Number;
    StringRef Line =
        Rest.take_front(Rest.take_front(MaxLineBytes + 1).find('\n'));
    if (Line.size() > MaxLineBytes)
      return error("the line is longer than the limit of " +
                   Twine(MaxLineBytes >> 20U) + " MiB");
    Rest = Rest.substr(Line.size() + 1);
    while (!Line.empty() && Line.back() == '\r')
      Line = Line.drop_back();
    if (Error E = Visit(Line))
      return E;
    if (In.IsMapped)
      Held = release({Held, size_t(Line.end() - Held)}).data();
  }
  return Error::success();
}
