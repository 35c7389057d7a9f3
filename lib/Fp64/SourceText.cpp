//===- SourceText.cpp - The text of the lines that findings are on --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SourceText.h"
#include "Text.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace weft::fp64;

static constexpr size_t MaxBytes = 16U << 20U;

StringRef SourceText::lineOf(const Finding &F) {
  if (!F.hasLine())
    return "";
  if (F.At.File != Path) {
    Path = F.At.File;
    Text.clear();
    for (StringRef Candidate : {F.At.File, F.RecordedPath})
      if (Text.empty() && sys::fs::is_regular_file(Candidate))
        Text =
            expectedToOptional(readTextFile(Candidate, MaxBytes)).value_or("");
    auto Parts = split(Text, '\n');
    Lines.assign(Parts.begin(), Parts.end());
  }
  return F.At.Line <= Lines.size() ? Lines[F.At.Line - 1].trim() : "";
}
