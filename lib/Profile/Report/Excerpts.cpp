//===- Excerpts.cpp - The source lines around the loops -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Excerpts.h"

#include "Binary/Binary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace weft::profile;

static constexpr unsigned ContextLines = 3, MaxLinesOfALoop = 500;

namespace {
struct Wanted {
  std::set<unsigned> Lines;
  /// When the oldest module that has code from the file was written.
  int64_t Built = INT64_MAX;

  void add(const SourceRange &Range) {
    unsigned Count =
        std::min(Range.LastLine - Range.FirstLine, MaxLinesOfALoop);
    for (unsigned Offset = 0; Offset <= Count + 2 * ContextLines; ++Offset)
      Lines.insert(Range.FirstLine - ContextLines + Offset);
  }
};
} // namespace

static SourceFile readExcerpt(const std::string &Path, const Wanted &Parts) {
  std::optional<int64_t> Edited = modificationTimeOf(Path);
  if (!Edited)
    return {Path, "the file is not where it was compiled", {}};
  if (*Edited > Parts.Built)
    return {Path, "the file is newer than the program", {}};
  auto Contents = MemoryBuffer::getFile(Path);
  if (!Contents)
    return {Path, Contents.getError().message(), {}};
  SourceFile File{Path, "", {}};
  StringRef Rest = (*Contents)->getBuffer();
  Rest.consume_front("\xEF\xBB\xBF");
  for (unsigned Number = 1; !Rest.empty(); ++Number) {
    auto [Line, After] = Rest.split('\n');
    if (Parts.Lines.count(Number))
      File.Lines.push_back({Number, Line.rtrim().str()});
    Rest = After;
  }
  return File;
}

void weft::profile::addExcerpts(Profile &P) {
  std::map<std::string, Wanted> Files;
  for (const LoopRow &Row : P.Loops) {
    if (!Row.Source)
      continue;
    Wanted &Parts = Files[Row.Source->File];
    Parts.Built = std::min(Parts.Built,
                           modificationTimeOf(Row.Module).value_or(INT64_MAX));
    Parts.add(*Row.Source);
    // Weft's loops stand for their whole nest.
    if (const Nest *Own = Row.IsGenerated ? P.nestOf(Row) : nullptr;
        Own && Own->Source && Own->Source->contains(*Row.Source))
      Parts.add(*Own->Source);
  }
  for (const auto &[Path, Parts] : Files)
    P.Sources.push_back(readExcerpt(Path, Parts));
}
