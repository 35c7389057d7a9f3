//===- Profile.cpp - Stored profiles --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "weft/Profile/Formats.h"

using namespace llvm;
using namespace weft::profile;

void weft::test::fuzz(std::string_view Input) {
  std::optional<Profile> Stored = expectedToOptional(readJson(Input));
  if (!Stored)
    return;
  Comparison Compared = compare(*Stored, *Stored);
  for (auto *Write : {writeText, writeCsv, writeHtml, writeJson}) {
    std::string Text;
    raw_string_ostream OS(Text);
    Write({*Stored, &Compared}, OS);
    if (Write == writeJson)
      require(!errorToBool(readJson(Text).takeError()),
              "a written profile reads back");
  }
}
