//===- AllowList.cpp - The FP64 audit's allow-lists -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "weft/Fp64/AllowList.h"

using namespace llvm;
using namespace weft::fp64;

void weft::test::fuzz(std::string_view Input) {
  AllowList Allowed;
  std::string Path = asFile(Input);
  if (Error E = Allowed.read(Path))
    return require(StringRef(toString(std::move(E))).starts_with(Path),
                   "an error names the file");
  Allowed.allowsFile("/usr/include/crt/math.h");
  Allowed.allowsFunction("_ZN2ns5scaleIfEEvPT_");
  require(!Allowed.allowsLine("src/kernels/a.cu", 0), "lines count from 1");
}
