//===- Baseline.cpp - The FP64 audit's baselines --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "Fp64/Baseline.h"

using namespace llvm;
using namespace weft::fp64;

static std::optional<std::string> rewrite(std::string_view Input) {
  std::optional<Baseline> Known =
      expectedToOptional(Baseline::read(weft::test::asFile(Input)));
  if (!Known)
    return std::nullopt;
  std::string Text;
  raw_string_ostream OS(Text);
  Known->print(OS);
  return Text;
}

void weft::test::fuzz(std::string_view Input) {
  if (std::optional<std::string> Text = rewrite(Input))
    require(rewrite(*Text) == Text, "a written baseline reads back");
}
